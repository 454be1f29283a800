import json
import shutil
import subprocess
import zipfile

import numpy as np
import pytest

from processing.errors import BadFile, BadInput
from processing.pulse.batch import edit_pulses
from processing.pulse.tool import EditOptions
from processing.tools import Verdict
from tests import videos
from tests.aisafe_web.serving import AISAFE


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    """A folder with a face, a video of nobody, a text that is called a video, and a note."""
    folder = tmp_path_factory.mktemp("batch") / "set"
    folder.mkdir()
    videos.write(folder / "face.mp4", videos.pictures(seconds=0.5, seed=1))
    videos.write(folder / "sky.mp4", [np.full((120, 160, 3), (90, 150, 230), np.uint8)] * 10)
    (folder / "text.mov").write_text("not a video")
    (folder / "note.txt").write_text("72")
    return folder


def test_the_zip_holds_only_what_may_be_shared_and_the_report_names_the_rest(
    beating, given, tmp_path, repeatable
):
    (broken := tmp_path / "broken.zip").write_bytes(b"PK, and no more")
    sources = [beating, *map(videos.source, (given / "sky.mp4", given / "text.mov", broken))]
    result = edit_pulses(sources, tmp_path, EditOptions(bpm=130))

    assert (result.verdict, result.delivered_in_part) == (Verdict.NOT_PROTECTED, True)
    rows = {row["name"]: row for row in result.report["videos"]}
    assert [(name, row["file"], row["verdict"]) for name, row in rows.items()] == [
        ("beating.mp4", "beating-edited.mp4", "protected"),
        ("sky.mp4", None, "not_protected"),
        ("text.mov", None, "not_protected"),
        ("broken.zip", None, "not_protected"),
    ]
    assert "not a video" in rows["text.mov"]["summary"]
    assert "is damaged" in rows["broken.zip"]["summary"]
    (rates,) = result.private_report["videos"][0]["rates"]
    assert rates["before_bpm"] == pytest.approx(72, abs=3)
    assert "before_bpm" not in json.dumps(result.public_report)

    (packed,) = result.files
    with zipfile.ZipFile(packed.path) as archive:
        assert archive.namelist() == ["beating-edited.mp4"]
        edited = videos.decoded(archive.extract("beating-edited.mp4", tmp_path))
    assert videos.strongest_bpm(videos.hue_of(edited)) == pytest.approx(130, abs=5)


def test_the_command_takes_files_folders_and_zips_and_keeps_like_names_apart(given, tmp_path):
    packed = shutil.make_archive(tmp_path / "more", "zip", given, "face.mp4")
    command = [*AISAFE, "pulse", "edit", given / "face.mp4", given, packed, "out.zip", "--no-check"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert done.returncode == 3
    assert done.stderr == "aisafe: Of 5 videos: 3 not verified, 2 not protected.\n"
    assert "set/sky.mp4: not protected, left out. No face" in done.stdout
    assert "more.zip/face.mp4: not verified, now face-3-edited.mp4" in done.stdout
    assert "not videos were left out: 1" in done.stdout
    names = zipfile.ZipFile(tmp_path / "out.zip").namelist()
    assert names == ["face-edited.mp4", "face-2-edited.mp4", "face-3-edited.mp4"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["more.zip", "out.zip"]


def test_a_batch_with_nothing_protected_delivers_nothing(given, tmp_path):
    result = edit_pulses([videos.source(given / n) for n in ("sky.mp4", "text.mov")], tmp_path)
    assert (result.verdict, result.delivered_in_part) == (Verdict.NOT_PROTECTED, False)
    assert result.files == ()


@pytest.mark.parametrize(
    ("names", "options", "kind", "cause"),
    [
        (["."], {"format": "mp4"}, BadInput, r"3 videos, so OUT must end in \.zip"),
        (["."], {"face": ("1=65",)}, BadInput, "numbered within one video"),
        (["face.mp4"], {"format": "zip", "method": "paper"}, BadInput, "takes one video"),
        (["text.mov", "note.txt"], {}, BadFile, r"text\.mov is not a video"),
    ],
)
def test_what_a_batch_cannot_do_is_refused(given, tmp_path, names, options, kind, cause):
    sources = [videos.source(given / name) for name in names]
    with pytest.raises(kind, match=cause):
        edit_pulses(sources, tmp_path, EditOptions(**options))
