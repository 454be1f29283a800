from itertools import chain

import cv2
import numpy as np
import pytest

from processing.errors import BadInput
from processing.media.frame import Frame
from processing.pulse import edit, guard, shield
from processing.pulse.cancelling import Canceller
from processing.pulse.cover import Decoys
from processing.pulse.read import read_pulse
from processing.pulse.sample import steady
from processing.pulse.tool import EditOptions
from processing.tools import Verdict
from tests import videos

pytestmark = pytest.mark.usefixtures("repeatable")


@pytest.fixture
def run(tmp_path):
    def run(video, like=None, **options):
        return edit.edit_pulse(video, tmp_path, EditOptions(**options), like)

    return run


@pytest.fixture
def no_decoys(monkeypatch):
    """Decoys land near any rate now and then, so what cancelling leaves is measured without."""
    loud = Decoys.at
    monkeypatch.setattr(Decoys, "at", lambda self, time_s, *levels: loud(self, time_s, 0, 0))


def frames_of(result):
    return videos.decoded(result.files[0].path)


def share_left(video, result, bpm=72, area=videos.CHEEKS):
    before, after = videos.decoded(video.path), frames_of(result)
    was, now = (videos.amplitude(videos.hue_of(frames, area), bpm) for frames in (before, after))
    return now / was


@pytest.mark.parametrize("live", [False, True])
def test_a_known_pulse_is_readable_before_and_not_after(run, beating, no_decoys, live):
    assert videos.strongest_bpm(videos.hue_of(videos.decoded(beating.path))) == 72
    result = run(beating, live=live)
    assert result.verdict is Verdict.PROTECTED
    assert share_left(beating, result) < 0.25
    assert result.private_report["before"][0]["bpm"] == pytest.approx(72, abs=1.5)


def test_the_result_looks_the_same(run, beating):
    before, after = videos.decoded(beating.path), frames_of(run(beating, no_check=True))
    assert after.shape == before.shape
    assert cv2.PSNR(before, after) > 36
    flicker = after[:, *videos.CHEEKS].mean((1, 2)) - before[:, *videos.CHEEKS].mean((1, 2))
    assert 0.2 < flicker.std(0).mean() < 1


def test_a_set_rate_is_what_a_reader_finds(run, beating):
    result = run(beating, bpm=130.0)
    assert videos.strongest_bpm(videos.hue_of(frames_of(result))) == pytest.approx(130, abs=3)
    assert result.private_report["faces"][0]["after"]["bpm"] == pytest.approx(130, abs=3)


def test_setting_the_true_rate_does_not_fail_and_so_give_it_away(run, beating):
    assert run(beating, bpm=72.0).files


def test_a_reference_pulse_is_copied_and_outlasts_the_reference(run, beating, tmp_path, no_decoys):
    reference = videos.write(tmp_path / "reference.mp4", videos.pictures(110, seconds=6))
    hue = videos.hue_of(frames_of(run(beating, like=reference)))
    probe = np.hanning(180) * np.exp(1j * steady(110)(np.arange(180) / 30))
    lag = np.angle(hue[:180] @ probe / (videos.hue_of(videos.decoded(reference.path)) @ probe))
    assert abs(lag) < 2 * np.pi / 8  # an eighth of a beat, which is two frames
    assert videos.strongest_bpm(hue[150:]) == pytest.approx(110, abs=5)


def test_copying_a_videos_own_pulse_is_not_protection(run, beating, tmp_path):
    videos.ffmpeg(
        "-ss", 0.4, "-i", beating.path, "-crf", 10, "-preset", "ultrafast", tmp_path / "cut.mp4"
    )
    result = run(beating, like=videos.source(tmp_path / "cut.mp4"), no_check=True)
    assert (result.verdict, result.files) == (Verdict.NOT_PROTECTED, ())
    assert result.public_report["target_bpm"] is None


def test_a_reference_without_a_pulse_is_refused(run, beating, photo):
    with pytest.raises(BadInput, match=r"photo\.mp4 has no readable pulse"):
        run(beating, like=photo)


def test_each_face_takes_its_own_setting(run, tmp_path):
    pairs = map(np.hstack, zip(videos.pictures(60), videos.pictures(90), strict=True))
    result = run(videos.write(tmp_path / "two.mp4", pairs), bpm=120.0, face=("2=160", "7=remove"))
    after = read_pulse(videos.source(result.files[0].path)).private_report["faces"]
    assert [face["bpm"] for face in after] == pytest.approx([120, 160], abs=3)
    assert all(face["kept"] < 0.35 for face in result.report["faces"])
    assert "There is no face 7" in result.report["notes"][-1]


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda rgb: cv2.convertScaleAbs(rgb * [0.42, 0.34, 0.3]), id="dark skin"),
        pytest.param(lambda rgb: np.ascontiguousarray(np.rot90(rgb)), id="lying sideways"),
        pytest.param(lambda rgb: np.dstack([rgb[..., 1]] * 3), id="black and white"),
        pytest.param(lambda rgb: np.pad(rgb, ((100, 140), (450, 170), (0, 0))), id="far away"),
    ],
)
def test_other_faces_are_protected_too(run, tmp_path, no_decoys, change):
    result = run(videos.write(tmp_path / "face.mp4", map(change, videos.pictures(seed=3))))
    assert result.verdict is Verdict.PROTECTED
    assert len(result.report["faces"]) == 1


def test_everyone_in_a_call_is_cancelled_by_their_own_pulse(run, tmp_path, no_decoys):
    rates = (58, 72, 90, 110)
    tiles = zip(*(videos.pictures(bpm, 8, seed=bpm) for bpm in rates), strict=True)
    grids = (np.vstack([np.hstack(four[:2]), np.hstack(four[2:])]) for four in tiles)
    video = videos.write(tmp_path / "call.mp4", grids)
    result = run(video, no_check=True)
    assert len(result.report["faces"]) == 4
    for bpm, (top, left) in zip(rates, np.ndindex(2, 2), strict=True):
        cheeks = np.s_[240 * top + 100 : 240 * top + 135, 240 * left + 95 : 240 * left + 145]
        assert share_left(video, result, bpm, cheeks) < 0.3


def with_hand(bpm, seconds=10, seed=0):
    for face in videos.pictures(bpm, seconds, seed=seed, sway_px=0):
        hand = cv2.resize(face[110:130, 92:108], (80, 100))  # a cheek's skin, and so its pulse
        yield np.vstack([face, np.pad(hand, ((110, 30), (80, 80), (0, 0)))])


def hand_at(left):
    return np.s_[365:435, left + 95 : left + 145]


@pytest.mark.parametrize("rates", [(66, 100), (80, 80)], ids=["two rates", "one rate"])
def test_each_persons_hand_is_cancelled_by_their_own_pulse(run, tmp_path, no_decoys, rates):
    people = [with_hand(bpm, seed=seed) for seed, bpm in enumerate(rates)]
    video = videos.write(tmp_path / "two.mp4", map(np.hstack, zip(*people, strict=True)))
    result = run(video, no_check=True)
    for bpm, left in zip(rates, (0, 240), strict=True):
        assert share_left(video, result, bpm, hand_at(left)) < 0.4  # the encoder alone leaves 0.7


def test_the_hand_of_someone_who_comes_in_the_last_seconds_is_cancelled(run, tmp_path, no_decoys):
    def placed(pictures, left):
        return (np.pad(rgb, ((0, 0), (left, 240 - left), (0, 0))) for rgb in pictures)

    shots = chain(placed(with_hand(66, 2), 0), placed(with_hand(100, 4.5), 240))
    video = videos.write(tmp_path / "late.mp4", shots)
    was, now = (
        videos.amplitude(videos.hue_of(frames[60:], hand_at(240)), 100)
        for frames in (videos.decoded(video.path), frames_of(run(video, no_check=True)))
    )
    assert now / was < 0.5


def test_a_pulse_under_a_flickering_lamp_is_cancelled(run, tmp_path, no_decoys):
    light = 1 + np.outer(np.sin(2 * np.pi * 2 * np.arange(300) / 30), [0.008, 0.014, 0.01])
    lit = map(cv2.convertScaleAbs, map(np.multiply, videos.pictures(seed=1), light))
    video = videos.write(tmp_path / "lamp.mp4", lit)
    assert share_left(video, run(video, no_check=True)) < 0.25


@pytest.mark.parametrize("strength", [1, 1.8])
def test_nothing_is_held_back_under_a_lamp(strength):
    allowed = guard.FILE_BUDGET.times(strength).cancelling
    faint_pulse, lamp = (shield._gain(rms, allowed) for rms in (0.1, 1.3))
    assert lamp == faint_pulse > 1


def test_someone_who_comes_after_a_cut_and_a_change_of_size_is_cancelled(run, tmp_path, no_decoys):
    wall = videos.write(tmp_path / "wall.mp4", iter(np.full((30, 480, 480, 3), 200, np.uint8)))
    face = videos.write(tmp_path / "face.mp4", videos.pictures(72, 8, seed=1))
    for part, start_s in ((wall, 0), (face, 1)):  # as a call's recorder does when the link slows
        stream = part.path.with_suffix(".ts")
        videos.ffmpeg("-i", part.path, "-c", "copy", "-output_ts_offset", start_s, stream)
        with (tmp_path / "call.ts").open("ab") as whole:
            whole.write(stream.read_bytes())
    result = run(videos.source(tmp_path / "call.ts"))
    before, after = videos.decoded(face.path), frames_of(result)
    assert (result.verdict, after.shape) == (Verdict.PROTECTED, (270, 480, 480, 3))
    was, now = (videos.amplitude(videos.hue_of(f), 72) for f in (before, after[30:, ::2, ::2]))
    assert now / was < 0.3


def test_a_racing_heart_is_followed_and_cancelled(run, tmp_path, no_decoys):
    def climbing(time_s):  # from 60 to 140 a minute
        return 2 * np.pi * (time_s + time_s**2 / 18)

    frames = videos.sample_pictures(climbing, 12, side_px=videos.SIDE_PX, seed=4)
    video = videos.write(tmp_path / "climb.mp4", frames)
    probe = np.exp(1j * climbing(np.arange(360) / 30)) * np.hanning(360)
    was, now = (
        abs(videos.hue_of(frames) @ (probe - probe.mean()))
        for frames in (videos.decoded(video.path), frames_of(run(video, no_check=True)))
    )
    assert now < 0.25 * was


def test_the_pulse_in_an_arm_away_from_the_face_is_cancelled(run, tmp_path, no_decoys):
    random, arm = np.random.default_rng(5), np.s_[60:200, 300:360]

    def with_arm():
        for index, picture in enumerate(videos.pictures(seed=5)):
            wide = np.pad(picture, ((0, 0), (0, 160), (0, 0)), constant_values=30)
            flush = 0.005 * np.sin(steady(72)(index / 30 - 0.08)) * np.array([0.43, 1, 0.69])
            wide[arm] = np.array([215, 180, 155]) * (1 + flush) + random.normal(
                0.5, 2, (140, 60, 3)
            )
            yield wide

    video = videos.write(tmp_path / "arm.mp4", with_arm())
    assert share_left(video, run(video, no_check=True), area=np.s_[70:190, 305:355]) < 0.35


def test_frames_where_the_face_is_lost_are_covered_whole_and_listed(run, tmp_path):
    def blurring():
        for index, picture in enumerate(videos.pictures(seconds=14, seed=6)):
            if 90 <= index < 300:
                picture[20:190, 40:200] = picture[20:190, 40:200].mean((0, 1))
            yield picture

    video = videos.write(tmp_path / "lost.mp4", blurring())
    result = run(video, no_check=True)
    change = frames_of(result)[160:290] - videos.decoded(video.path)[160:290].astype(np.float32)
    assert change[:, 200:, :30, 1].mean((1, 2)).std() > 0.08
    ((start_s, end_s),) = result.report["faces"][0]["lost_s"]
    assert 3 <= start_s <= 5 and 10 <= end_s <= 11


def test_the_check_catches_a_plain_re_encode(run, beating, monkeypatch, no_decoys, tmp_path):
    monkeypatch.setattr(guard.Painter, "add", lambda self, frame, *change: frame)
    result = run(beating)
    assert (result.verdict, result.files) == (Verdict.NOT_PROTECTED, ())
    assert not list(tmp_path.iterdir())
    assert result.public_report["faces"][0]["after"] is None


def test_one_unedited_stretch_of_a_long_video_is_caught(run, tmp_path, monkeypatch, no_decoys):
    add = guard.Painter.add
    monkeypatch.setattr(
        guard.Painter, "add", lambda self, f, *rest: add(self, f, *rest) if f.time_s < 32 else f
    )
    frames = videos.sample_pictures(steady(72), 48, rate=10, side_px=videos.SIDE_PX, seed=7)
    result = run(videos.write(tmp_path / "long.mp4", frames, rate=10))
    assert result.verdict is Verdict.NOT_PROTECTED


def test_a_face_that_is_mostly_in_shots_too_short_to_check_is_unverified(run, tmp_path):
    def shots():
        for index, picture in enumerate(videos.pictures(seconds=17, seed=8)):
            yield 0 * picture if index > 240 and index % 135 > 100 else picture

    result = run(videos.write(tmp_path / "shots.mp4", shots()))
    assert result.verdict is Verdict.UNVERIFIED


def test_too_few_frames_a_second_give_no_reading(run, tmp_path):
    frames = videos.sample_pictures(steady(72), 30, rate=2, side_px=videos.SIDE_PX)
    result = run(videos.write(tmp_path / "slides.mp4", frames, rate=2))
    assert result.verdict is Verdict.UNVERIFIED
    assert result.private_report["before"][0]["bpm"] is None
    assert result.report["faces"][0]["lost_s"] == []


def test_the_check_catches_a_cover_with_nothing_cancelled(run, beating, monkeypatch):
    monkeypatch.setattr(Canceller, "pulse_at", lambda self, time_s: np.zeros(2))
    result = run(beating)
    assert result.verdict is not Verdict.PROTECTED
    assert result.report["faces"][0]["kept"] > 0.35


def test_a_leak_is_tried_again_more_strongly(run, beating, monkeypatch, no_decoys):
    whole = guard.PulseGuard.apply

    def only_when_thorough(self, frame):
        edited = whole(self, frame)
        return edited if self.plan.thorough else frame

    monkeypatch.setattr(guard.PulseGuard, "apply", only_when_thorough)
    result = run(beating)
    assert result.verdict is Verdict.PROTECTED
    assert "a stronger edit was made" in result.report["notes"][0]


def test_without_a_pulse_to_compare_with_the_verdict_is_unverified(run, photo):
    result = run(photo)
    assert result.verdict is Verdict.UNVERIFIED
    assert result.files


def test_the_papers_method_shows_its_rate_leaks_and_is_delivered_anyway(run, beating):
    result = run(beating, method="paper", bpm=130.0)
    was, now = (
        videos.amplitude(frames[:, 100:135, 95:145, 1].mean((1, 2)), 130)
        for frames in (videos.decoded(beating.path), frames_of(result))
    )
    assert now > 3 * was
    assert result.report["faces"][0]["kept"] > 0.35
    assert result.verdict is not Verdict.PROTECTED
    assert result.files


def test_the_live_filter_covers_the_very_first_frame():
    import av

    picture = av.VideoFrame.from_ndarray(next(videos.pictures()), "rgb24")
    frame = Frame.from_av(picture, 0)
    live = guard.PulseGuard(guard.Plan(), live=True)
    live.observe(frame)
    assert np.mean((live.apply(frame).planes[0] != frame.planes[0])[videos.CHEEKS]) > 0.02
