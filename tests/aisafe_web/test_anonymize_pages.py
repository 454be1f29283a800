"""The anonymiser in Chromium, with the real engine."""

import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from tests import portraits, videos
from tests.accessibility import faults
from tests.aisafe_web.serving import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    root = tmp_path_factory.mktemp("anonymize")
    models = portraits.dlib_alone(root / "models")
    with Server(root / "home", OPEN_SIGNUP="1", MODELS=str(models)) as running:
        yield running


def choose(page, file):
    page.goto("/tools/anonymize/")
    page.locator("file-field[data-name=video] input").set_input_files(file)


def test_research_with_one_face_left_alone(page, person, tmp_path):
    pairs = (np.hstack([picture, picture[:, ::-1]]) for picture in videos.pictures(72, 7, seed=1))
    choose(page, videos.write(tmp_path / "two.mp4", pairs).path)
    expect(page.get_by_role("radio", name="Total")).to_be_checked()
    page.get_by_role("radio", name=re.compile("^Research")).check()
    expect(page.get_by_role("radio", name="Strong")).to_be_checked()
    expect(page.get_by_text("A pulse is health data")).to_be_visible()
    page.get_by_label("Hide face 2").uncheck()
    page.get_by_role("button", name="Start").click()

    expect(page.get_by_text("1 face was replaced and 1 left alone. Face")).to_be_visible()
    expect(page.get_by_text(re.compile("dlib ResNet: 100% before, 0% after"))).to_be_visible()
    expect(page.locator("pulse-overlay .series")).to_have_count(2)
    expect(page.get_by_text("At strong strength: Hair, ears")).to_be_visible()
    assert faults(page) == []
    page.get_by_label("Leave face 2 alone").uncheck()
    page.get_by_label("Leave face 1 alone").check()
    page.get_by_role("button", name="Run again with this choice").click()
    expect(page.get_by_label("Hide face 1")).not_to_be_checked()
    expect(page.get_by_label("Hide face 2")).to_be_checked()

    page.get_by_role("button", name="Remove two.mp4").click()
    page.locator("file-field[data-name=video] input").set_input_files(tmp_path / "two.mp4")
    expect(page.get_by_label("Hide face 1")).to_be_checked()


def test_a_data_set_gives_a_zip_and_its_old_names_apart(page, person, tmp_path):
    video = videos.write(tmp_path / "a.mp4", videos.pictures(72, 0.6, seed=1))
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        archive.write(video.path, "<b>alice.mp4")
    choose(page, tmp_path / "set.zip")
    expect(page.get_by_text("Every face in every video")).to_be_visible()
    page.get_by_role("button", name="Start").click()

    expect(page.locator(".outcome-row")).to_contain_text("<b>alice.mp4")
    assert faults(page) == []
    saved = []
    for name in (re.compile("^Download the ZIP"), "Download the old names"):
        with page.expect_download() as download:
            page.get_by_role("link", name=name).click()
        saved.append(Path(download.value.path()))
    assert zipfile.ZipFile(saved[0]).namelist() == ["video-001.mp4", "checks.csv"]
    assert b"alice" not in saved[0].read_bytes() and "alice" in saved[1].read_text()
