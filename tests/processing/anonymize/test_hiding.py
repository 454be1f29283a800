import json

import av
import cv2
import numpy as np
import pytest
from scipy import signal
from skimage import data

from processing.anonymize import anonymiser, identity_check, searching
from processing.anonymize.preview import first_faces
from processing.faces.stills import faces_in
from processing.models import recognisers
from processing.tools import Verdict
from tests import videos

FEATURES = np.s_[85:145, 90:150]  # eyes to mouth, in a generated picture


def likeness(one, other):
    """The correlation of two pictures' detail: near 1 for an encode, and low for another face."""
    details = [p[..., 1] - cv2.GaussianBlur(p[..., 1] * 1.0, (0, 0), 3) for p in (one, other)]
    return np.corrcoef(*map(np.ravel, details))[0, 1]


def frames_of(result):
    return videos.decoded(result.files[0].path)


def test_research_hides_the_face_and_keeps_its_pulse_in_step(anonymize, talker):
    result = anonymize(talker)
    before, after = videos.decoded(talker.path), frames_of(result)
    assert result.verdict is Verdict.PROTECTED
    assert max(map(likeness, before[:, *FEATURES], after[:, *FEATURES])) < 0.6
    assert likeness(before[0, 200:], after[0, 200:]) > 0.9
    assert len(faces_in(after[100])) == 1
    band = signal.butter(2, (0.7, 2.5), "bandpass", fs=30, output="sos")
    old, new = (signal.sosfiltfilt(band, videos.hue_of(f, FEATURES)) for f in (before, after))
    lags = [np.corrcoef(np.roll(old, lag), new)[0, 1] for lag in (-2, 0, 2)]
    assert lags[1] == max(lags) > 0.9
    assert result.report["pulses"][0]["rate_error_bpm"] <= 1
    assert "health data" in result.report["warning"]
    assert result.private_report["readings"][0]["before"]["bpm"] == pytest.approx(72, abs=1.5)
    assert '"bpm"' not in json.dumps(result.public_report)


def test_no_pulse_is_made_where_there_was_none(anonymize, clip, talker):
    result = anonymize(clip(videos.pictures(None, 6, sway_px=0, seed=2)), no_check=True)
    hue, real = (
        videos.hue_of(f, FEATURES) for f in (frames_of(result), videos.decoded(talker.path))
    )
    assert (
        max(videos.amplitude(hue, bpm) for bpm in range(45, 180, 5))
        < videos.amplitude(real, 72) / 3
    )


def test_a_person_gets_a_plain_background_and_no_pulse(anonymize, talker):
    result = anonymize(talker, "person")
    after = frames_of(result)
    assert (result.verdict, result.report["strength"]) == (Verdict.PROTECTED, "total")
    assert np.ptp(after[:, :, :40], axis=(0, 1, 2)).max() <= 2
    assert result.report["pulses"][0]["kept"] < 0.35
    assert videos.hue_of(after).std() > 0.001  # the false beats


def test_light_for_a_person_keeps_the_colouring_and_loses_face_and_pulse(anonymize, talker):
    result = anonymize(talker, "person", strength="light")
    before, after = videos.decoded(talker.path)[50], frames_of(result)[50]
    assert result.verdict is Verdict.UNVERIFIED and "others may" in result.summary
    assert result.report["faces"][0]["matches"][0]["matched_after"] == 0
    assert result.report["pulses"][0]["verdict"] == "protected"
    assert np.abs(after[FEATURES].mean((0, 1)) - before[FEATURES].mean((0, 1))).max() < 15
    assert likeness(before[FEATURES], after[FEATURES]) < 0.7
    assert result.report["pulses"][0]["kept"] < 0.35


def test_each_run_has_a_new_warp_that_holds_through_a_return(anonymize, clip, still):
    video = clip([still] * 10 + [still * 0] * 25 + [still] * 10)
    first, second = (frames_of(anonymize(video, strength="total", no_check=True)) for _ in "12")
    same = likeness(first[5][FEATURES], first[-2][FEATURES])
    assert same > 0.95 > likeness(first[5][FEATURES], second[5][FEATURES])


def test_small_and_sideways_faces_and_one_that_enters_are_hidden_in_every_frame(
    anonymize, clip, still
):
    def scene(index):
        picture = np.full((360, 640, 3), 90, np.uint8)
        picture[:240, :240] = np.rot90(still)
        picture[280:360, 20:100] = cv2.resize(still, (80, 80), interpolation=cv2.INTER_AREA)
        if shown := min(max(index - 10, 0) * 12, 240):
            picture[60:300, -shown:] = still[:, :shown]
        return picture

    video = clip(map(scene, range(40)))
    before, after = videos.decoded(video.path), frames_of(anonymize(video, no_check=True))
    for index, pair in enumerate(zip(before, after, strict=True)):
        left = 640 - min(max(index - 10, 0) * 12, 240) + 90
        parts = [np.s_[90:150, 85:145], np.s_[308:328, 50:70]]
        parts += [np.s_[145:205, left : left + 60]] * (left < 600)
        assert all(likeness(*(picture[part] for picture in pair)) < 0.7 for part in parts), index


def test_frames_in_which_a_face_is_half_hidden_are_covered_and_listed(anonymize, clip, still):
    hidden = still.copy()
    hidden[:, :135] = np.random.default_rng(1).integers(0, 255, (240, 135, 3))
    hidden[:105] = 30
    video = clip([still] * 60 + [hidden] * 20 + [still] * 10)
    result = anonymize(video, no_check=True)
    cheek = np.s_[110:160, 138:160]
    assert all(likeness(f[cheek], hidden[cheek]) < 0.5 for f in frames_of(result)[60:80])
    runs = result.report["doubtful_frames"]
    assert runs and all(60 <= first <= last < 80 for first, last in runs)


@pytest.mark.parametrize("strength", ["strong", "total"])
def test_a_face_can_be_left_alone_but_not_whoever_takes_its_place(anonymize, clip, still, strength):
    pair, next_shot = np.hstack([still, still[:, ::-1]]), np.hstack([still[:, ::-1]] * 2) // 2
    video = clip([pair] * 12 + [next_shot] * 12)
    assert [face["face"] for face in first_faces([video])["faces"]][:2] == [1, 2]
    result = anonymize(video, strength=strength, leave=[1, 2], no_check=True)
    after = frames_of(result)
    assert likeness(pair[FEATURES], after[5][FEATURES]) > 0.9
    assert max(likeness(next_shot[FEATURES], frame[FEATURES]) for frame in after[12:]) < 0.6


def test_someone_who_fades_in_over_a_face_that_is_left_alone_is_hidden(anonymize, clip, still):
    other = cv2.resize(data.lfw_subset()[1] * 255, (84, 92), interpolation=cv2.INTER_CUBIC)
    stranger = still.copy()
    stranger[70:162, 78:162] = other.clip(0, 255)[..., None] * (1, 0.8, 0.7)
    shares = [0] * 10 + list(np.linspace(0, 1, 12)) + [1] * 20
    video = clip(np.hstack([cv2.addWeighted(still, 1 - s, stranger, s, 0), still]) for s in shares)
    result = anonymize(video, leave=[1])
    after = frames_of(result)
    assert "did not always look like one person" in str(result.report["notes"])
    assert max(likeness(stranger[FEATURES], frame[FEATURES]) for frame in after[22:]) < 0.6


@pytest.mark.parametrize("turns", [0, 1, 2, 3])
def test_a_face_that_comes_just_before_the_end_or_a_cut_is_hidden(anonymize, clip, still, turns):
    alone = np.hstack([still, np.full_like(still, 128)])
    joined = alone.copy()
    joined[60:180, 300:420] = np.rot90(still[55:175, 60:180], turns)
    video = clip([alone] * 9 + [joined] * 3 + [alone * 0] * 2 + [alone] * 2 + [joined] * 2)
    after, part = frames_of(anonymize(video, no_check=True)), np.s_[90:150, 330:390]
    assert max(likeness(joined[part], frame[part]) for frame in after[[9, 10, 11, 16, 17]]) < 0.6


def test_no_face_gives_no_file(anonymize, clip, still):
    result = anonymize(clip([still[170:, 170:]] * 10), "person")
    assert (result.verdict, result.files) == (Verdict.NOT_PROTECTED, ())
    assert "No face was found" in result.summary


def test_a_face_that_the_search_misses_is_found_by_the_check_and_hidden(
    anonymize, clip, still, monkeypatch
):
    look = searching.Searcher.look
    half_blind = lambda *given: [s for s in look(*given) if s.pose.centre.real < 240]  # noqa: E731
    monkeypatch.setattr(searching.Searcher, "look", half_blind)
    result = anonymize(clip([np.hstack([still, still])] * 20))
    assert [face["face"] for face in result.report["faces"]] == [1, 2]
    assert result.verdict is Verdict.UNVERIFIED and "missed at first" in result.summary
    assert max(likeness(still[FEATURES], f[:, 240:][FEATURES]) for f in frames_of(result)) < 0.6


@pytest.mark.parametrize("blind", [False, True])
def test_either_check_withholds_a_video_that_was_only_re_encoded(
    anonymize, clip, still, monkeypatch, blind
):
    monkeypatch.setattr(anonymiser.Anonymiser, "_painted", lambda _, frame, *__: frame)
    if blind:
        monkeypatch.setattr(identity_check.MissFinder, "look", lambda *_: [])
    result = anonymize(clip([still] * 16))
    assert (result.verdict, result.files) == (Verdict.NOT_PROTECTED, ())
    assert ("still matches" if blind else "still bare") in result.summary


def test_a_face_that_is_bare_only_between_searches_is_found(anonymize, clip, still, monkeypatch):
    painted = anonymiser.Anonymiser._painted

    def where_searched(self, frame, *faces):  # at 30 frames a second, that is every seventh
        return frame if round(frame.time_s * 30) % 7 else painted(self, frame, *faces)

    monkeypatch.setattr(anonymiser.Anonymiser, "_painted", where_searched)
    result = anonymize(clip([still] * 43))
    assert (result.verdict, result.files) == (Verdict.NOT_PROTECTED, ())


def test_without_a_recogniser_the_video_is_unverified(anonymize, clip, still, models, monkeypatch):
    (models / recognisers.LANDMARKS.file).unlink()
    monkeypatch.setattr(identity_check, "landmark_model", identity_check.landmark_model.__wrapped__)
    result = anonymize(clip([still] * 16))
    assert result.verdict is Verdict.UNVERIFIED and result.files
    assert "aisafe models fetch" in result.summary


def test_a_turned_video_keeps_its_times_and_loses_its_sound_unless_asked(
    anonymize, clip, still, tmp_path
):
    stored, phone = clip([np.rot90(still, -1)[:, 16:]] * 20).path, tmp_path / "phone.mp4"
    uneven = ("-vf", "setpts=PTS+N*N*20", "-fps_mode", "passthrough", "-enc_time_base", "1/15360")
    videos.ffmpeg("-i", stored, "-f", "lavfi", "-i", "sine=d=1", *uneven, tmp_path / "a.mp4")
    videos.ffmpeg("-i", tmp_path / "a.mp4", "-c", "copy", "-metadata:s:v", "rotate=90", phone)

    def read(path):
        with av.open(str(path)) as container:
            frames = list(container.decode(video=0))
            pictures = [np.rot90(f.to_ndarray(format="rgb24"), f.rotation // 90) for f in frames]
            return [frame.time for frame in frames], pictures[-1], len(container.streams.audio)

    times, picture, _ = read(phone)
    for keep in (False, True):
        result = anonymize(videos.source(phone), keep_audio=keep, lossless=keep, no_check=True)
        new_times, new, tracks = read(result.files[0].path)
        assert (new_times, tracks) == (times, int(keep))
        assert likeness(picture[FEATURES], new[FEATURES]) < 0.6
        assert np.array_equal(picture[200:], new[200:]) == keep
