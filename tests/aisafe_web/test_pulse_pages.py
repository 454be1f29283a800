"""In Chromium, with the real engine: from sign-up to a downloaded video."""

import json
import re
import subprocess
import zipfile

import pytest
from playwright.sync_api import expect

from tests import videos
from tests.accessibility import faults
from tests.aisafe_web.serving import AISAFE


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    from processing.pulse.sample import write_sample

    return write_sample(tmp_path_factory.mktemp("pulse") / "interview.mp4")


def aisafe(*arguments):
    return json.loads(subprocess.run([*AISAFE, *arguments, "--json"], capture_output=True).stdout)


def open_form(page, file):
    page.get_by_role("link", name="Open Pulse guard").click()
    page.locator("file-field[data-name=video] input").set_input_files(file)


def test_sign_up_upload_see_the_proof_and_download(page, person, video):
    open_form(page, video)
    expect(page.get_by_text("live filter")).to_have_count(0)
    page.get_by_label("Set a rate").check()
    page.get_by_label("Heart rate to show").fill("130")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("heading", name="Protected", exact=True)).to_be_visible()

    before, after = (int(text.split()[0]) for text in page.locator(".number").all_inner_texts())
    assert after == pytest.approx(130, abs=5)
    assert abs(before - after) > 20
    expect(page.get_by_role("img", name=re.compile("spectrum"))).to_have_count(2)
    page.get_by_text("Show as a table").first.click()
    expect(page.get_by_role("columnheader", name="Beats a minute")).to_be_visible()

    page.wait_for_function("() => [...document.querySelectorAll('video')].every(v => v.readyState)")
    page.get_by_label("Position").fill("3")
    page.wait_for_function("() => document.querySelector('[data-side=before]').currentTime === 3")
    page.get_by_role("button", name="Play").click()
    page.wait_for_function(
        "() => [...document.querySelectorAll('video')].every(v => v.currentTime > 3.2)"
    )

    expect(page.get_by_label("Sound")).to_be_hidden()
    assert faults(page) == []
    page.set_viewport_size({"width": 360, "height": 740})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 360")

    with page.expect_download() as arriving:
        page.get_by_role("link", name="Download").click()
    assert arriving.value.suggested_filename.endswith(".mp4")
    (face,) = aisafe("pulse", "read", arriving.value.path())["faces"]
    assert face["bpm"] == pytest.approx(130, abs=5)


def test_the_reader_hands_its_video_to_the_guard(page, person, video):
    page.get_by_role("link", name="Open Pulse reader").click()
    page.locator("file-field input").set_input_files(video)
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".number")).to_contain_text("beats a minute")
    assert faults(page) == []
    page.get_by_role("link", name="Protect this video").click()
    expect(page.locator(".file-name")).to_have_text("interview.mp4")
    expect(page.get_by_label("Remove the pulse")).to_be_checked()
    page.get_by_label("Copy a reference").check()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("alert")).to_contain_text("Reference video is needed")


@pytest.fixture(scope="module")
def bad_videos(video):
    contents = {"empty": b"", "text": b"not a video", "cut": video.read_bytes()[:20_000]}
    for name, content in contents.items():
        video.with_stem(name).write_bytes(content)
    blue = ["-f", "lavfi", "-i", "color=blue:160x120:duration=1", video.with_stem("faceless")]
    subprocess.run(["ffmpeg", "-loglevel", "error", *blue], check=True)
    return [video.with_stem(name) for name in (*contents, "faceless")]


def test_bad_input_reads_the_same_in_page_api_and_cli(page, person, bad_videos, tmp_path):
    for file in bad_videos:
        said = aisafe("pulse", "edit", file, tmp_path / "out.mp4")
        message = said.get("error") or said["summary"]
        page.goto("/")
        open_form(page, file)
        page.get_by_role("button", name="Start").click()
        expect(page.locator(".outcome")).to_have_text(message)
        job = page.request.get(page.url.replace("/jobs/", "/api/jobs/")).json()
        assert (job["state"], job["error"], job["files"]) == ("failed", message, [])


def test_several_videos_give_one_zip_and_run_again_with_no_upload(page, person, video, tmp_path):
    tone = ["-f", "lavfi", "-i", "sine", "-t", "0.5"]
    videos.ffmpeg("-i", video, *tone, loud := tmp_path / "<b>loud.mp4")
    (text := tmp_path / "text.mp4").write_text("not a video")
    open_form(page, [loud, text])
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("heading", name="Some files are not protected")).to_be_visible()
    first, second = page.locator(".outcome-row").all()
    expect(first).to_contain_text(re.compile(r"<b>loud\.mp4\s+Not verified"))
    expect(second).to_contain_text("text.mp4 is not a video")
    assert faults(page) == []
    with page.expect_download() as arriving:
        page.get_by_role("link", name="Download the ZIP").click()
    assert zipfile.ZipFile(arriving.value.path()).namelist() == ["b-loud-edited.mp4"]

    page.get_by_role("link", name="Run again with other settings").click()
    page.get_by_role("button", name="Remove text.mp4").click()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_label("Sound")).to_be_visible()


def test_each_person_can_be_given_their_own_setting(page, person, tmp_path):
    import numpy as np

    pairs = zip(videos.pictures(60, seconds=8), videos.pictures(90, seconds=8), strict=True)
    open_form(page, videos.write(tmp_path / "two.mp4", map(np.hstack, pairs)).path)
    page.get_by_role("button", name="Start").click()
    page.get_by_label("Next time, for face 2").select_option("Set a rate")
    page.get_by_label("Beats a minute for face 2").fill("150")
    page.get_by_role("button", name="Run again with these settings").click()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_label("Beats a minute for face 2")).to_have_value("150")
    shown = page.locator(".number").last.inner_text()
    assert int(shown.split()[0]) == pytest.approx(150, abs=5)
