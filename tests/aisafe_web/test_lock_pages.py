"""The model lock through its pages and the API, with the real engine."""

import io
import os
from contextlib import suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.accessibility import faults
from tests.aisafe_web.serving import Server
from tests.processing.lock.running import OTHER_KEY, picture

TRAINING_MS = 600_000  # only keeps a failure from hanging


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("lock") / "home", OPEN_SIGNUP="1")
    server.env["OMP_NUM_THREADS"] = "1"
    with server:
        yield server


@pytest.fixture(scope="module")
def chromium_flags():
    return ("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream")


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def start(page):
    page.get_by_role("button", name="Start").click()


def files_holding(server, key):
    secrets = (key.strip(), bytes.fromhex(key.decode()))
    found = []
    for root, _, names in os.walk(server.home.parent):  # the log is beside the home
        for name in names:
            with suppress(OSError):  # the server is still tidying up
                content = Path(root, name).read_bytes()
                found += [name for secret in secrets if secret in content]
    return found


def test_save_a_key_train_and_try_three_cameras(page, person, server):
    page.goto("/tools/lock-train/")
    expect(page.get_by_role("button", name="Save the key")).to_be_enabled()
    saved = page.get_by_label("I have the key's file")
    saved.check()
    start(page)
    expect(saved).to_be_focused()
    assert saved.evaluate("box => box.validationMessage") == "Save the key first."

    saved.uncheck()
    page.get_by_text("More settings").click()
    page.get_by_label("Keys to guess").fill("10")
    page.get_by_label("Skip the unlocked comparison").check()
    page.get_by_label("Give me the model even if").check()  # the key, and so the run, is random
    with page.expect_download() as download:
        page.get_by_role("button", name="Try a sample").click()
    key = download.value.path().read_bytes()
    expect(page.get_by_role("heading", name="Who gets what")).to_be_visible(timeout=TRAINING_MS)
    expect(page.get_by_role("row", name="Keyed, and saved as JPEG")).to_contain_text("%")
    expect(page.locator("[data-curves] .series")).to_have_count(2)
    expect(page.get_by_text("A customer who has the key has the whole model.")).to_be_visible()
    model = page.request.get(page.get_by_role("link", name="model.lock").get_attribute("href"))
    assert model.body().startswith(b"AISAFE-LOCK")
    assert faults(page) == []

    page.get_by_role("link", name="Try it on a picture").click()
    page.get_by_role("button", name="Use my webcam").click()
    page.get_by_role("button", name="Take the picture").click()
    expect(page.get_by_role("button", name="Remove webcam.png")).to_be_visible()
    picture("triangle").save(png := io.BytesIO(), "PNG")
    page.locator("[data-name=images] input").set_input_files(file("<b>.png", png.getvalue()))
    page.get_by_label("Key file").set_input_files(file("other.key", OTHER_KEY.text().encode()))
    start(page)
    expect(page.get_by_text("This is the wrong key for model.lock")).to_be_visible()

    page.get_by_role("link", name="Run again").click()
    expect(page.get_by_role("button", name="Use my webcam")).to_be_enabled()
    page.get_by_label("Key file").set_input_files(file("my.key", key))
    start(page)
    expect(page.get_by_text("Classified 2 images.")).to_be_visible()
    cameras = page.locator(".cameras").last
    expect(cameras.get_by_role("heading")).to_have_text(
        ["With the key", "With no key", "With a wrong key"]
    )
    expect(cameras.locator(".number").first).to_have_text("triangle")
    assert faults(page) == []
    assert files_holding(server, key) == []


def test_the_curves_grow_while_it_trains_and_it_can_be_cancelled(page, person):
    page.goto("/tools/lock-train/")
    expect(page.get_by_role("button", name="Save the key")).to_be_enabled()
    expect(page.get_by_role("button", name="Start")).to_be_enabled()
    page.get_by_role("radio", name="Use a key that I have").check()
    page.get_by_label("Key file").set_input_files(file("my.key", OTHER_KEY.text().encode()))
    page.get_by_text("More settings").click()
    page.get_by_label("Epochs", exact=True).fill("1000")
    page.get_by_role("button", name="Try a sample").click()
    expect(page.locator("[data-curves] .series")).to_have_count(2, timeout=TRAINING_MS)
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("You stopped this job")).to_be_visible()


def test_the_api_refuses_what_is_not_a_key_without_repeating_it(api):
    order = {"tool": "lock-train", "upload": api.upload("a.zip", b"PK"), "key": "hunter2"}
    answer = api.call("POST", "/api/jobs/", order)
    assert answer.status == 400
    assert b"64 hexadecimal digits" in answer.body and b"hunter2" not in answer.body
