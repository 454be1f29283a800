"""The cloak through the API and in Chromium, with the real engine."""

import io
import zipfile

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests import portraits
from tests.accessibility import faults
from tests.aisafe_web.serving import Server

TRAINING_MS = 300_000  # only keeps a failure from hanging


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    root = tmp_path_factory.mktemp("cloak")
    models = portraits.dlib_alone(root / "models")
    with Server(root / "home", OPEN_SIGNUP="1", MODELS=str(models)) as running:
        yield running


@pytest.fixture
def stubborn_recogniser(server, tmp_path):
    judge = portraits.write_coarse_recogniser(tmp_path / "Coarse.onnx")
    server.aisafe("models", "add", str(judge), "--use", "check", "--threshold", "0.5")
    yield
    for path in server.home.with_name("models").glob("Coarse.*"):
        path.unlink()


def jpeg(image, name):
    image.save(content := io.BytesIO(), "JPEG", quality=90)
    return {"name": name, "mimeType": "image/jpeg", "buffer": content.getvalue()}


def choose(page, *files):
    page.goto("/tools/cloak/")
    page.locator("file-field[data-name=photos] input").set_input_files(files)


def test_choose_faces_compare_and_download_the_rest_of_a_batch(page, person):
    photos = (portraits.couple(), portraits.landscape(), portraits.portrait())
    choose(page, *map(jpeg, photos, ("us.jpg", "view.jpg", "me.jpg")))
    expect(page.get_by_text("No face was found, so")).to_be_visible()
    page.get_by_label("Cloak face 1 of us.jpg").uncheck()
    page.get_by_role("radio", name="High").check()
    page.get_by_role("button", name="Start").click()

    expect(page.get_by_text("Of 3 photos: 2 not verified, 1 not protected.")).to_be_visible()
    expect(page.get_by_text("1 of its faces left alone")).to_be_visible()
    expect(page.get_by_text("the cloak was optimised against it")).to_be_visible()
    viewer = page.locator("cloak-viewer").first
    viewer.get_by_label("Divide").fill("20")
    expect(viewer.locator(".after")).to_have_css("clip-path", "inset(0px 0px 0px 20%)")
    after = viewer.get_by_alt_text("us.jpg, cloaked")
    after.scroll_into_view_if_needed()
    expect(after).to_have_js_property("naturalWidth", 512)
    zoomed = after.bounding_box()["width"]
    viewer.get_by_role("button", name="Whole photo").click()
    assert after.bounding_box()["width"] < zoomed / 2
    viewer.get_by_label("Difference").check()
    expect(viewer.get_by_alt_text("The change, amplified")).to_have_js_property("naturalWidth", 512)
    assert faults(page) == []
    page.set_viewport_size({"width": 360, "height": 740})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 360")

    with page.expect_download() as arriving:
        page.get_by_role("link", name="Download both").click()
    with zipfile.ZipFile(arriving.value.path()) as archive:
        assert archive.namelist() == ["us.jpg", "me.jpg"]
        assert Image.open(archive.open("us.jpg")).size == (512, 256)


def test_a_match_offers_the_next_strength_and_then_the_marked_file(
    page, person, stubborn_recogniser
):
    choose(page, jpeg(portraits.portrait(), "me.jpg"))
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("cell", name="Still matches").first).to_be_visible()
    expect(page.get_by_role("link", name="Download")).to_have_count(0)
    page.get_by_role("button", name="Try the high strength").click()
    expect(page.get_by_text("The change measures 32.")).to_be_visible()
    page.get_by_role("button", name="Take it anyway").click()
    with page.expect_download() as arriving:
        page.get_by_role("link", name="Download").click()
    assert arriving.value.suggested_filename == "me.not-protected.jpg"
    expect(page.get_by_role("heading", name="Not protected", exact=True)).to_be_visible()


def test_a_generator_stays_in_its_owners_account_and_out_of_the_downloads(page, person, api):
    photo = jpeg(portraits.portrait(), "me.jpg")

    def start_with(generator):
        choose(page, photo)
        page.get_by_role("radio", name="High").first.check()
        page.get_by_text("More settings").click()
        page.get_by_role("radio", name="PcadvGAN").check()
        page.get_by_label("Generator", exact=True).select_option(generator)
        page.get_by_role("button", name="Start").click()
        expect(page.get_by_role("heading", name="Not verified")).to_be_visible(timeout=TRAINING_MS)
        return page.request.get(page.url.replace("/jobs/", "/api/jobs/")).json()

    trained = start_with("these")
    assert [file["name"] for file in trained["files"]] == ["me.jpg"]
    assert [file["name"] for file in trained["reusable_files"]] == ["generator.safetensors"]
    later = start_with("saved")
    assert [given["input"] for given in later["inputs"]] == ["photos", "generator"]
    assert later["reusable_files"] == []

    outsider = {"upload": api.upload("me.jpg", photo["buffer"]), "method": "pcadvgan"}
    request = {"tool": "cloak", "generator": f"job:{trained['id']}", **outsider}
    assert api.call("POST", "/api/jobs/", request).status == 404
