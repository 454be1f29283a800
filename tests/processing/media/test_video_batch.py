import errno
import shutil
import subprocess

import pytest

from processing.errors import BadFile
from processing.media import video_batch
from processing.tools import Source
from tests.aisafe_web.serving import AISAFE


def file(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("kept")
    return path


def given(*paths):
    return [Source(path, path.name) for path in paths]


def test_namesakes_go_by_their_paths_and_their_frames_stay_apart(tmp_path):
    clips = [file(tmp_path / subject / "vid.avi") for subject in ("s1", "s2")]
    frames = [file(tmp_path / subject / "frames/1.png") for subject in ("s1", "s2")]
    with video_batch.gathered(given(*clips, *(frame.parent for frame in frames))) as found:
        assert [video.name for video in found.videos] == [clip.as_posix() for clip in clips]
        assert [str(other.path) for other in found.others] == [f.as_posix() for f in frames]


def test_uploaded_namesakes_are_numbered_and_show_no_path(tmp_path):
    uploads = [Source(file(tmp_path / key), "vid.avi") for key in ("a1", "b2")]
    with video_batch.gathered(uploads) as found:
        assert [video.name for video in found.videos] == ["vid.avi", "vid-2.avi"]


def test_what_may_hold_a_video_is_named_and_never_only_counted(tmp_path):
    for name in ("camera.MTS", "more.zip", "note.txt"):
        file(tmp_path / "set" / name)
    (tmp_path / "empty").mkdir()
    with video_batch.gathered(given(tmp_path / "set", tmp_path / "empty")) as found:
        camera, nested, empty = found.videos
        assert camera.source(tmp_path).path == tmp_path / "set/camera.MTS"
        for refused, cause in ((nested, "set/more.zip is a ZIP inside"), (empty, "empty is empty")):
            with pytest.raises(BadFile, match=cause):
                refused.source(tmp_path)
        assert len(found.others) == 1


def test_a_full_disk_is_not_blamed_on_the_zip():
    with pytest.raises(OSError, match="No space"), video_batch.unpacking("a.mp4"):
        raise OSError(errno.ENOSPC, "No space left on device")


def test_an_input_behind_a_linked_folder_is_never_overwritten(tmp_path):
    original = file(tmp_path / "real/a.mp4")
    (tmp_path / "set").mkdir()
    (tmp_path / "set/linked").symlink_to(original.parent)
    command = [*AISAFE, "pulse", "edit", "set", "real/a.mp4", "--overwrite"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, original.read_text()) == (2, "kept")
    assert "is an input" in done.stderr


def test_a_clash_on_the_list_of_names_is_refused_before_any_work(tmp_path):
    packed = shutil.make_archive(tmp_path / "set", "zip", file(tmp_path / "set/a.mp4").parent)
    file(tmp_path / "out-names.csv")
    command = [*AISAFE, "anonymize", packed, "out.zip"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "out-names.csv exists already" in done.stderr
