import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve

from processing.faces.pose import Pose
from processing.pulse import paper
from processing.pulse.beats import SteadyBeat
from processing.pulse.cover import Tones
from processing.pulse.nod import Steadier
from processing.pulse.waveform import WaveformFilter

TIMES_S = np.arange(600) / 30


def test_a_set_rate_varies_from_beat_to_beat_around_its_mean():
    beat = SteadyBeat(65)
    rates_bpm = np.diff([beat.phase(second) for second in range(300)]) * 60 / (2 * np.pi)
    assert rates_bpm.mean() == pytest.approx(65, abs=0.1)
    assert 0.8 < rates_bpm.std() < 2.5


def test_no_two_covers_are_alike_and_together_they_visit_every_rate():
    def rates_bpm(tones):
        first, second = tones.at(0), tones.at(0.01)
        return np.angle(second / first) / 0.01 * 60 / (2 * np.pi)

    rates = np.concatenate([rates_bpm(Tones(9)) for _ in range(300)])
    assert len(np.unique(rates)) == len(rates)
    assert np.histogram(rates, np.arange(45, 185, 5))[0].min() > 0


@pytest.mark.parametrize(("ahead", "tolerance"), [(120, 0.25), (0, 0.4)])
def test_the_waveform_is_recovered_from_noise_with_its_quadrature(ahead, tolerance):
    truth = 0.003 * np.exp(2j * np.pi * 1.2 * TIMES_S)
    levels = truth.real + np.random.default_rng(0).normal(0, 0.001, 600) + 0.002 * TIMES_S
    wave = WaveformFilter(TIMES_S, np.diff(levels, prepend=levels[0]), unseen_rms=0.0008)
    found = [
        wave.at(TIMES_S[at], TIMES_S[: at + ahead + 1], levels[: at + ahead + 1]).sum()
        for at in range(200, 400)
    ]
    error = np.conj(found) - truth[200:400]
    assert np.sqrt(np.mean(abs(error) ** 2)) < tolerance * 0.003


@pytest.mark.parametrize(("nod", "undone"), [(0.0005, True), (0.02, False)])
def test_a_heartbeats_nod_is_undone_but_real_motion_is_left(nod, undone):
    downs = nod * np.sin(2 * np.pi * 0.9 * TIMES_S)
    poses = [Pose(100j * down, 100) for down in downs]
    steadier = Steadier()
    for time_s, before, now in zip(TIMES_S[1:], poses, poses[1:], strict=False):
        steadier.add(time_s, before, now)
    shifts = np.array([steadier.shift_at(time_s) for time_s in TIMES_S[1:]])
    if undone:
        assert -2.2 < shifts.imag @ downs[1:] / (downs @ downs) < -0.5
    else:
        assert not shifts.any()


def test_the_papers_detrending_solves_its_equation():
    signal = np.random.default_rng(0).normal(size=50).cumsum()
    second = sparse.diags([1.0, -2.0, 1.0], [0, 1, 2], (48, 50))
    trend = spsolve((sparse.eye(50) + 100 * second.T @ second).tocsc(), signal)
    assert paper.detrended(signal[:, None])[:, 0] == pytest.approx(signal - trend)


def test_the_papers_optimiser_makes_every_subregion_follow_the_target():
    random = np.random.default_rng(0)
    signals = 0.2 * np.sin(7 * TIMES_S)[:, None, None] + random.normal(0, 0.05, (600, 36, 3))
    target = np.outer(np.sin(13 * TIMES_S), np.ones(3))
    edited = signals + paper.optimise(signals, target)[:, None]
    assert min(np.corrcoef(part, target[:, 1])[0, 1] for part in edited[..., 1].T) > 0.95
