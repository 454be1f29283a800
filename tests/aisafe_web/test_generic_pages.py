"""In Chromium: the pages that a tool gets from its declaration alone."""

import hashlib
import zipfile

import pytest
from playwright.sync_api import expect

from tests.accessibility import faults
from tests.aisafe_web.serving import PART_BYTES


@pytest.fixture
def server(toy_server):
    return toy_server


@pytest.fixture
def form(page, person):
    page.get_by_role("link", name="Open Shouter").click()
    page.wait_for_function("() => customElements.get('job-form') !== undefined")
    return page


def choose(page, input_name, **texts):
    files = [
        {"name": f"{name}.txt", "mimeType": "text/plain", "buffer": text.encode()}
        for name, text in texts.items()
    ]
    page.locator(f"file-field[data-name={input_name}] input").set_input_files(files)


def download(page, name):
    with page.expect_download() as arriving:
        page.get_by_role("link", name=name).click()
    return arriving.value.path()


def start(page):
    page.get_by_role("button", name="Start").click()


def test_many_files_one_setting_one_zip_and_again_without_a_new_upload(form):
    expect(form.get_by_label("Secret")).to_have_count(0)
    choose(form, "texts", **{"<img src=x>": "one", "b": "two"})
    form.get_by_label("Words").fill("and\n more ")
    start(form)
    expect(form.get_by_role("heading", name="Protected")).to_be_visible()
    expect(form.get_by_role("heading", level=1)).to_have_text("<img src=x>.txt and 1 more")
    with zipfile.ZipFile(download(form, "Download both as a ZIP")) as archive:
        assert archive.read("1-b.txt") == b"TWO AND MORE"

    form.route("**/api/uploads/**", lambda route: route.abort())
    form.get_by_role("link", name="Run again with other settings").click()
    form.get_by_role("button", name="Remove <img src=x>.txt").click()
    form.get_by_label("Shout").uncheck()
    start(form)
    assert download(form, "Download").read_text() == "two and more"


def test_a_dropped_file_can_be_inspected_before_the_job(form):
    dropped = form.evaluate_handle(
        "() => { const d = new DataTransfer(); d.items.add(new File(['abc'], 'a.txt')); return d }"
    )
    form.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    assert form.evaluate("document.querySelector('job-form').inspect()") == {"lengths": [3]}


def test_an_upload_resumes_after_a_lost_part_and_a_reload(form, tmp_path):
    file, offsets = tmp_path / "long.txt", []
    file.write_bytes(b"a" * PART_BYTES + b"b" * 100)
    online = False

    def flaky(route):
        if route.request.method != "PATCH":
            return route.continue_()
        offsets.append(offset := int(route.request.headers["upload-offset"]))
        return route.continue_() if online or offset == 0 else route.abort()

    form.route("**/api/uploads/*", flaky)
    form.on("dialog", lambda leaving: leaving.accept())
    picker = form.locator("file-field[data-name=texts] input")
    picker.set_input_files(file)
    for _ in range(2):
        form.wait_for_event("requestfailed", lambda request: request.method == "PATCH")
    form.reload()
    online = True
    with form.expect_response(lambda response: response.request.method == "PATCH") as last:
        picker.set_input_files(file)
    expect(form.get_by_text("Ready, 8 MiB")).to_be_visible()
    assert offsets.count(0) == 1
    arrived = form.request.get(last.value.url).body()
    assert hashlib.sha256(arrived).digest() == hashlib.sha256(file.read_bytes()).digest()


def test_the_form_says_what_is_missing_or_too_large_and_a_refusal_stays_text(form):
    start(form)
    expect(form.get_by_role("alert")).to_contain_text("Texts is needed")
    choose(form, "texts", a="hi")
    choose(form, "signature", me="far too long a name")
    start(form)
    expect(form.get_by_role("alert")).to_have_text("me.txt is larger than the limit of 10 bytes.")
    form.get_by_role("button", name="Remove me.txt").click()
    form.get_by_label("Act").select_option("refuse")
    start(form)
    expect(form.locator(".outcome")).to_have_text("<b>This</b> text will not do.")
    expect(form.get_by_role("link", name="Download")).to_have_count(0)


def test_progress_outlives_the_page_and_a_job_can_be_cancelled_and_deleted(form, tmp_path):
    choose(form, "texts", a="hi")
    form.get_by_label("Act").select_option("train")
    form.get_by_label("Gate").fill(str(tmp_path / "gate"))
    start(form)
    expect(form.get_by_text("50%")).to_be_visible()
    form.get_by_role("navigation").get_by_role("link", name="My jobs").click()
    form.get_by_role("link", name="a.txt").wait_for()
    assert faults(form) == []
    form.get_by_role("link", name="a.txt").click()
    expect(form.get_by_text("Between epochs")).to_be_visible()
    heard = (
        "new Promise((hear) => document.addEventListener('job-progress', (e) => hear(e.detail)))"
    )
    assert form.evaluate(heard)["interim"] == {"epoch": 2, "loss": None}
    assert faults(form) == []
    (tmp_path / "gate.further").touch()
    expect(form.locator("[data-remaining]")).to_contain_text("left")
    form.get_by_role("button", name="Cancel").click()
    expect(form.get_by_role("heading", name="Cancelled")).to_be_visible()
    form.get_by_role("button", name="Delete", exact=True).click()
    form.get_by_role("button", name="Delete for good").click()
    expect(form.get_by_text("Nothing here yet")).to_be_visible()


def test_a_sample_runs_from_the_home_page_by_keyboard(page, person):
    focused = "document.activeElement.textContent"
    for _ in range(12):
        if "Try a sample" in page.evaluate(focused) and page.locator("a:focus").count():
            break
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert download(page, "Download").read_text() == "A SAMPLE"
