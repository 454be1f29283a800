"""Ordinary files go through a filter, and ffmpeg then says whether they play as they did."""

import re

import cv2
import numpy as np
import pytest

from processing import limits
from processing.errors import BadInput
from processing.media import filtering
from processing.media.frame import Frame
from processing.media.miniature import Miniature
from processing.media.painting import Nudge, Painter
from processing.media.reader import VideoReader
from tests import videos
from tests.videos import ffmpeg, probe, source

BEEP = "-f lavfi -i aevalsrc=sin(3000*t)*gte(t\\,0.5):d=1:s=44100"
X264 = "-c:v libx264 -preset ultrafast -crf 12"
HLG = "-colorspace bt2020nc -color_primaries bt2020 -color_trc arib-std-b67"
KINDS = {
    "ntsc.mp4": f"{BEEP} -vf fps=30000/1001 {X264} -c:a aac",
    "variable-rate.mp4": f"-vf select=lt(t\\,0.4)+not(mod(n\\,3)) -fps_mode vfr {X264}",
    "slow.mp4": f"-r 10 {X264}",
    "fast.mp4": f"-r 120 {X264}",
    "wide-pixels.mp4": f"-vf setsar=4/3 {X264}",
    "444.mp4": f"-pix_fmt yuv444p {X264}",
    "709.mp4": f"-vf scale=out_color_matrix=bt709 -colorspace bt709 {X264}",
    "full-range.mp4": f"-pix_fmt yuvj420p {X264}",
    "full-range-422.avi": "-c:v mjpeg -q:v 2 -pix_fmt yuvj422p",
    "hdr.mov": f"-pix_fmt yuv420p10le {HLG} {X264}",
    "rgb.mov": "-c:v png",
    "grey.mkv": "-pix_fmt gray -c:v ffv1",
    "no-duration.webm": "-c:v libvpx -b:v 3M -deadline realtime -live 1",
    "pcm.avi": f"{BEEP} {X264} -c:a pcm_u8",
    "out-of-order.avi": f"{BEEP} -c:v mpeg4 -bf 2 -q:v 2 -c:a mp3",
    "windows.wmv": f"{BEEP} -c:v wmv2 -q:v 2 -c:a wmav2",
    "two-tracks.mkv": f"{BEEP} -map 0 -map 1 -map 1 {X264} -c:a:0 libvorbis -c:a:1 libopus",
    "surround.mkv": f"{BEEP} {X264} -ac 6 -c:a ac3",
    "late-start.ts": f"{BEEP} {X264} -c:a aac",
}


class Unchanged:
    """Goes through the miniature and the painter, and notes how far ahead it was shown."""

    def __init__(self, look_ahead_s=0.2):
        self.look_ahead_s, self.observed, self.ahead_s = look_ahead_s, [], []

    def observe(self, frame):
        self.observed.append(frame.time_s)

    def apply(self, frame):
        assert frame.time_s == self.observed[len(self.ahead_s)]
        self.ahead_s.append(self.observed[-1] - frame.time_s)
        small = Miniature(frame)
        return Painter().add(frame, np.zeros_like(small.rgb), small.shrink)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    frames = (picture[:160] for picture in videos.pictures(seconds=1, sway_px=30))
    return videos.write(tmp_path_factory.mktemp("video") / "original.mp4", frames).path


@pytest.fixture
def made(original, tmp_path):
    def made(name, flags):
        ffmpeg("-i", original, *flags.split(), tmp_path / name)
        return tmp_path / name

    return made


def copied(path, video_filter=None):
    target = path.with_name("copy.mp4")
    filtering.filter_video(source(path), target, video_filter or Unchanged(), lambda share: None)
    return target


def shown(path):
    """Every picture as a player shows it: upright, in RGB, and small."""
    flags = [
        "-fps_mode",
        "passthrough",
        "-vf",
        "scale=48:48:flags=area+accurate_rnd+full_chroma_int",
    ]
    raw = ffmpeg("-i", path, "-map", "0:v:0", *flags, "-f", "rawvideo", "-pix_fmt", "rgb24", "-")
    return np.frombuffer(raw, np.uint8).reshape(-1, 48, 48, 3).astype(int)


def frame_times(path):
    found = probe(path, "-select_streams", "v", "-show_entries", "frame=best_effort_timestamp_time")
    times = [frame.get("best_effort_timestamp_time") for frame in found["frames"]]
    return np.array([float(time) for time in times if time])


def beep_after_first_frame_s(path, track):
    flags = [
        "-map",
        f"0:a:{track}",
        "-af",
        "aresample=8000:first_pts=0:min_hard_comp=0.001",
        "-ac",
        1,
    ]
    sound = np.frombuffer(ffmpeg("-copyts", "-i", path, *flags, "-f", "f32le", "-"), np.float32)
    first_s = 0 if path.suffix == ".avi" else frame_times(path)[0]
    return np.argmax(abs(sound) > 0.1) / 8000 - first_s


@pytest.mark.parametrize("name", KINDS)
def test_an_ordinary_file_plays_as_it_did(made, name):
    before = made(name, KINDS[name])
    after = copied(before)
    assert np.abs(shown(after) - shown(before)).mean() < 1.6
    was, now = frame_times(before), frame_times(after)
    assert (now - now[0])[: len(was)] == pytest.approx(was - was[0], abs=0.002)

    (old, *old_sound), (new, *new_sound) = (
        probe(p, "-show_streams")["streams"] for p in (before, after)
    )
    assert (new["codec_name"], new["pix_fmt"].replace("j", "")) == ("h264", "yuv420p")
    for tag in ("width", "height", "color_transfer", "color_primaries"):
        assert new.get(tag) == old.get(tag)
    assert new.get("sample_aspect_ratio", "1:1") == old.get("sample_aspect_ratio", "1:1")
    assert [track["channels"] for track in new_sound] == [track["channels"] for track in old_sound]
    for track in range(len(old_sound)):
        assert new_sound[track]["codec_name"] in ("aac", "opus")
        was_s, now_s = (beep_after_first_frame_s(path, track) for path in (before, after))
        assert now_s == pytest.approx(was_s, abs=0.03)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_video_stays_the_same_way_up_and_is_analysed_upright(original, tmp_path, degrees):
    import av

    turned = tmp_path / "turned.mp4"
    with av.open(str(original)) as old, av.open(str(turned), "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        stream.set_display_rotation(degrees)
        for packet in (packet for packet in old.demux() if packet.size):
            packet.stream = stream
            new.mux(packet)
    assert np.abs(shown(turned) - shown(original)).mean() > 20
    assert np.abs(shown(copied(turned)) - shown(turned)).mean() < 1.6
    with VideoReader(source(turned)) as reader:
        small = cv2.resize(
            Miniature(next(reader.frames())).rgb, (48, 48), interpolation=cv2.INTER_AREA
        )
    assert np.abs(small - shown(turned)[0]).mean() < 4


def test_an_odd_size_gains_a_line_so_that_browsers_play_it(made):
    (stream,) = probe(
        copied(made("odd.mp4", f"-s 155x153 -pix_fmt yuv444p {X264}")), "-show_streams"
    )["streams"]
    assert (stream["width"], stream["height"], stream["pix_fmt"]) == (156, 154, "yuv420p")


def test_empty_packets_repeat_a_frame_and_do_not_end_the_video(made):
    stalling = made("stall.ogv", "-vf loop=15:1:5,setpts=N/30/TB -c:v libtheora -q:v 10 -g 100")
    assert frame_times(copied(stalling))[-1] == pytest.approx(44 / 30, abs=0.01)


def test_no_place_device_thumbnail_or_second_picture_comes_out(made, original):
    cover = made("cover.png", "-frames:v 1 -s 480x320")
    extras = f"-i {cover} -map 0 -map 0 -map 1 -c copy -disposition:v:2 attached_pic"
    tags = "-metadata location=+48.8584+002.2945/ -metadata artist=Someone"
    tags += " -metadata:s:v handler_name=Phone"
    tagged = made("tagged.mp4", f"{extras} {tags}")
    after = copied(tagged)
    assert len(probe(after, "-show_streams")["streams"]) == 1
    assert len(shown(after)) == 30
    for secret in (b"Someone", b"Phone", b"loci"):
        assert secret in tagged.read_bytes()
        assert secret not in after.read_bytes()


@pytest.mark.parametrize(("held_frames", "later_s"), [(100, 0.5), (9, 0.3), (2, 0.2), (1, 0.5)])
def test_the_look_ahead_is_held_or_scouted_as_memory_allows(
    made, monkeypatch, held_frames, later_s
):
    monkeypatch.setattr(filtering, "_HELD_BYTES", held_frames * 240 * 160 * 1.5)
    monkeypatch.setattr(filtering, "_MOST_HELD_BYTES", 4 * filtering._HELD_BYTES)
    monkeypatch.setattr(filtering, "_LEAST_AHEAD_S", 0.2)
    watcher = Unchanged(look_ahead_s=0.5)
    copied(made("plain.mp4", "-c copy"), watcher)
    assert watcher.observed == pytest.approx(np.arange(30) / 30)
    assert watcher.ahead_s[0] == pytest.approx(0.5, abs=0.04)
    assert watcher.ahead_s[12] == pytest.approx(later_s, abs=0.04)


@pytest.mark.parametrize("name", ["end.mp4", "end.mkv", "end.avi"])
def test_a_file_that_was_cut_off_is_refused(made, name):
    path = made(name, f"-vf loop=3:30 {X264} -g 5" + " -movflags +faststart" * name.endswith("mp4"))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(BadInput, match=f"{name} (was|is) cut off"):
        copied(path)


def test_two_files_joined_end_to_end_are_refused_and_not_squeezed(made):
    path = made("joined.ts", X264)
    path.write_bytes(2 * path.read_bytes())
    with pytest.raises(BadInput, match="start again"):
        copied(path)


def test_a_playlist_is_not_followed(original, tmp_path):
    (tmp_path / "private.mp4").write_bytes(original.read_bytes())
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile private.mp4\n")
    assert len(shown(tmp_path / "list.mp4")) == 30
    with pytest.raises(BadInput, match="not a video"):
        copied(tmp_path / "list.mp4")


@pytest.mark.parametrize("limit", ["BYTES", "PIXELS", "SECONDS"])
def test_a_video_past_a_limit_is_refused_by_the_limits_name(made, monkeypatch, limit):
    monkeypatch.setattr(
        limits, f"VIDEO_{limit}", {"BYTES": 999, "PIXELS": 30000, "SECONDS": 0.5}[limit]
    )
    with pytest.raises(BadInput, match=re.escape(f"(AISAFE_MAX_VIDEO_{limit})")):
        copied(made("big.webm", KINDS["no-duration.webm"]))


def grey_frame(luma, quarter_turns=0):
    chroma = np.full((len(luma) // 2, luma.shape[1] // 2), 128, np.uint8)
    return Frame((luma, chroma, chroma), 0, quarter_turns)


def test_a_fraction_of_a_level_is_painted_on_average():
    frame = grey_frame(np.full((256, 256), 120, np.uint8))
    change = np.full((128, 128, 3), (0.2, 0.5, -0.3), np.float32)
    painted = Painter().add(frame, change, 2)
    difference = Miniature(painted).rgb - Miniature(frame).rgb
    assert difference.mean((0, 1)) == pytest.approx([0.2, 0.5, -0.3], abs=0.07)


@pytest.mark.parametrize("quarter_turns", range(4))
def test_a_nudge_moves_the_upright_picture_by_that_much(quarter_turns):
    texture = cv2.GaussianBlur(np.random.default_rng(0).normal(128, 200, (128, 192)), (0, 0), 3)
    frame = grey_frame(texture.astype(np.uint8), quarter_turns)
    nudge = Nudge(0.3 - 0.1j, np.ones((50, 40), np.float32), (20, 4))
    moved = Painter().add(frame, np.zeros_like(Miniature(frame).rgb), 2, [nudge])
    before, after = (np.rot90(f.planes[0], quarter_turns).astype(float) for f in (frame, moved))
    inside = np.s_[8:108, 40:120]
    assert abs(before - after)[inside].sum() == abs(before - after).sum()
    before, after = before[inside], after[inside]
    slopes = np.column_stack([slope.ravel() for slope in np.gradient(before)])
    down, across = np.linalg.lstsq(slopes, (before - after).ravel())[0]
    assert (across, down) == pytest.approx((0.3, -0.1), abs=0.03)
