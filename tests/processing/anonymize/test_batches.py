import csv
import io
import json
import shutil
import subprocess
import zipfile

import av
import pytest
from PIL import Image

from processing.anonymize import batch, recordings
from processing.errors import BadInput
from processing.tools import Result, Verdict
from tests import videos
from tests.aisafe_web.serving import AISAFE


@pytest.fixture
def short_sequences(monkeypatch):
    monkeypatch.setattr(recordings, "FEWEST_FRAMES", 2)


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def frames(folder, picture, names):
    folder.mkdir(parents=True)
    for name in names:
        Image.fromarray(picture).save(folder / name)
    return videos.source(folder)


def times(path):
    with av.open(str(path)) as container:
        return [frame.time for frame in container.decode(video=0)]


def test_a_zip_gives_neutral_names_and_one_bad_video_stops_no_other(
    anonymize, clip, still, tmp_path
):
    clip([still] * 16, "set/=alice/vid.mp4")
    clip([still[170:, 170:]] * 5, "set/wall.mp4")
    (tmp_path / "set/bob.avi").write_text("not a video")
    (tmp_path / "set/=alice/ground_truth.txt").write_text("72")
    frames(tmp_path / "set/carol", still, [f"carol_{n}_cam1.JPG" for n in range(8, 24)])
    frames(tmp_path / "set/portraits", still, [f"subject{n}.jpg" for n in range(3)])
    shutil.make_archive(tmp_path / "set", "zip", tmp_path / "set")
    result = anonymize(videos.source(tmp_path / "set.zip"))

    assert (result.verdict, result.delivered_in_part) == (Verdict.NOT_PROTECTED, True)
    packed, names = result.files
    assert names.private and not packed.private
    old = {row["original"]: row for row in rows(names.path.read_text("utf-8-sig"))}
    assert old.keys() == {"'=alice/vid.mp4", "wall.mp4", "bob.avi", "carol/carol_*_cam1.jpg"}
    assert "not a video" in old["bob.avi"]["problem"]
    good = {old[name]["file"] for name in ("'=alice/vid.mp4", "carol/carol_*_cam1.jpg")}
    with zipfile.ZipFile(packed.path) as archive:
        assert set(archive.namelist()) == good | {"checks.csv"}
        checks = rows(archive.read("checks.csv").decode())
    assert {row["file"] for row in checks if row["verdict"] == "protected"} == good
    shared = packed.path.read_bytes() + json.dumps(result.public_report).encode()
    assert not any(name in shared for name in (b"alice", b"bob.avi", b"carol"))
    assert "left out: 4" in result.report["notes"][0] and "assumed" in result.report["notes"][1]


@pytest.mark.parametrize(
    ("names", "fps", "expected"),
    [
        (["9.png", "10.png", "12.png"], 25.0, [0, 0.04, 0.12]),
        (["0001.bmp", "0002.bmp", "0003.bmp"], 30000 / 1001, [0, 1001 / 30000, 2002 / 30000]),
        (["1.tif", "2.tif", "3.tif"], None, [0, 1 / 30, 2 / 30]),
        (
            [f"Image13926439936{n}000.png" for n in (42815, 76143, 99001)],
            None,
            [0, 0.033328, 0.056186],
        ),
    ],
)
@pytest.mark.usefixtures("short_sequences")
def test_frames_keep_the_times_that_their_names_give(
    anonymize, still, tmp_path, names, fps, expected
):
    result = anonymize(frames(tmp_path / "f", still, names), fps=fps, format="mp4", no_check=True)
    assert times(result.files[0].path) == pytest.approx(expected, abs=2e-6)
    assert abs(videos.decoded(result.files[0].path)[0, 200:] - still[200:] * 1.0).mean() < 4


@pytest.mark.usefixtures("short_sequences")
def test_bad_data_sets_are_refused_with_the_cause(anonymize, still, tmp_path):
    source = frames(tmp_path / "f", still, ["notes.png"])
    with pytest.raises(BadInput, match="neither a video nor"):
        anonymize(source)
    Image.fromarray(still).save(source.path / "1.png")
    Image.fromarray(still[:100]).save(source.path / "2.png")
    with pytest.raises(BadInput, match=r"2\.png differs in size"):
        anonymize(source)
    (source.path / "2.png").write_text("text")
    with pytest.raises(BadInput, match=r"2\.png is not a picture"):
        anonymize(source)
    (source.path / "more.mp4").touch()
    with pytest.raises(BadInput, match=r"must end in \.zip"):
        anonymize(source, format="mp4")
    with pytest.raises(BadInput, match="leave none alone"):
        anonymize(source, leave=[1])


def test_the_command_writes_the_old_names_beside_the_zip(clip, still, tmp_path):
    clip([still] * 5, "set/alice.mp4")
    command = [*AISAFE, "anonymize", "set", "out.zip", "--for", "research", "--no-check", "--json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout)["files"] == ["out.zip", "out-names.csv"]
    assert "video-001.mp4,alice.mp4" in (tmp_path / "out-names.csv").read_text()


def test_the_new_names_are_in_a_random_order(anonymize, tmp_path, monkeypatch):
    (folder := tmp_path / "set").mkdir()
    for number in range(20):
        (folder / f"{number:02}.mp4").touch()
    monkeypatch.setattr(batch, "anonymize_video", lambda *_: None)
    monkeypatch.setattr(batch, "result_of", lambda *_: Result("Done.", {}, (), Verdict.UNVERIFIED))
    order = [
        row["original"] for row in anonymize(videos.source(folder)).private_report["names"].values()
    ]
    assert len(order) == 20 and order != sorted(order)
