"""Asks whether a finished video still follows the original's pulse.

It does not ask whether a reader names the true rate. A decoy lands there by chance, and
failing for that would itself be a clue. Instead the cover, which we know, is taken out again,
and each reader's signal is compared with the original waveform. So a pulse that is merely
hidden under noise, and that a long video would give away, is caught.
"""

from dataclasses import dataclass

import numpy as np

from processing.pulse import spectra
from processing.pulse.readers import chrom, green, pos
from processing.pulse.reading import READABLE_PROMINENCE, Reading, peak_of, read_windows
from processing.pulse.regions import REGIONS
from processing.pulse.traces import Trace
from processing.pulse.windows import HZ, STEP_HZ, TO_LEVEL, Window
from processing.tools import Verdict

# Shares of the pulse's amplitude. A plain re-encode keeps 0.5 to 0.95, and a good edit about 0.1.
TOLERATED, TOLERATED_IN_A_REGION = 0.25, 0.55  # a share that is surely above these is a leak
VOUCHED = 0.35  # a share above this is never called protected, however unsure it is
FALSE_ALARM_RATE = 0.01
_SURE = 2.33  # standard errors: a one-sided 1%, for an edit that is right at the tolerance
_SURE_OF_A_PART = 3.1  # 0.1%, since each region and each window is tested
_LEAST_JUDGED = 0.8  # of a face's frames, for a verdict on all of them
_ABLE = 4.0  # standard errors by which a reader must see the original's pulse, to have a say
_COVER_DOUBT = 0.2  # a set rate on the true one is several times the pulse, so errors here tell
_ENCODER_KEEPS = (0.6, 1.0)  # of the cover


@dataclass(frozen=True)
class FaceCheck:
    verdict: Verdict
    reason: str
    kept: float | None  # the share of the original pulse's amplitude that is still there
    before: Reading
    after: Reading
    suspect: bool  # a leak is likely, if not sure, and worth another attempt

    @property
    def is_clean(self) -> bool:
        return self.kept is not None and self.kept <= VOUCHED


@dataclass(frozen=True)
class _Kept:
    share: float
    error: float


def check_face(trace: Trace, changes_after: np.ndarray) -> FaceCheck:
    rows = trace.rows
    cover = np.diff(rows["cover"], axis=0, prepend=rows["cover"][:1])
    originals, edits, covers = map(trace.windows, (None, changes_after, cover))
    before, after = read_windows(originals), read_windows(edits)

    def outcome(verdict: Verdict, reason: str, kept: _Kept | None = None) -> FaceCheck:
        share, suspect = None, verdict is Verdict.NOT_PROTECTED
        if kept and (suspect or kept.error < VOUCHED):
            share = round(min(kept.share, 1), 2)
            suspect = suspect or kept.share - kept.error > VOUCHED
        return FaceCheck(verdict, reason, share, before, after, suspect)

    if not originals:
        return outcome(Verdict.UNVERIFIED, "The face is in view too briefly to check.")
    views = [_views(*triple) for triple in zip(originals, edits, covers, strict=True)]
    seen, left, errors = (np.array(part) for part in zip(*views, strict=True))
    kept = _kept(seen, left, errors) if before.bpm else None
    if kept is None:
        reason = "No pulse could be read in the original, so there is nothing to compare with."
        return outcome(Verdict.UNVERIFIED, reason)
    if kept.share - _SURE * kept.error > TOLERATED:
        reason = f"{min(kept.share, 1):.0%} of the real pulse is still in the face."
        return outcome(Verdict.NOT_PROTECTED, reason, kept)
    for index, name in enumerate(REGIONS):
        local = _kept(seen[:, index], left[:, index], errors[:, index])
        if local and local.share - _SURE_OF_A_PART * local.error > TOLERATED_IN_A_REGION:
            return outcome(Verdict.NOT_PROTECTED, f"The real pulse is still in the {name}.", kept)
    for window, view in zip(originals, views, strict=True):
        local = _kept(*(part[None] for part in view))
        if local and local.share - _SURE_OF_A_PART * local.error > TOLERATED:
            reason = f"The real pulse is still there from {window.times_s[0]:.0f} s."
            return outcome(Verdict.NOT_PROTECTED, reason, kept)
    if max(kept.share, kept.error) > VOUCHED:
        reason = "The check could not tell the real pulse from noise or from a rate shown near it."
        return outcome(Verdict.UNVERIFIED, reason, kept)
    judged = sum(len(w.times_s) for w, view in zip(originals, seen, strict=True) if view.any())
    if judged < _LEAST_JUDGED * len(rows):
        reason = (
            f"The real pulse is gone wherever it could be read, but that is only "
            f"{judged / len(rows):.0%} of the time that the face is in view."
        )
        return outcome(Verdict.UNVERIFIED, reason, kept)
    return outcome(Verdict.PROTECTED, "The real pulse was readable before, and is gone.", kept)


def _views(original: Window, edit: Window, cover: Window) -> tuple[np.ndarray, ...]:
    """Return the original pulse as each reader sees it before and after, and the noise in that.

    Readers are by place (each region, the whole face, and each region minus it) and by method.
    One that could not see the pulse in the original is given a zero.
    """
    peak = peak_of(original)
    focus = (abs(HZ - HZ[peak]) < 0.3) * (original.prominence > READABLE_PROMINENCE / 4)
    probe = focus * original.pulse.conj() / (focus @ abs(original.pulse) ** 2 + 1e-30)
    alone = np.eye(len(REGIONS))
    places = np.vstack([alone, original.face_weights, alone - original.face_weights])
    before, after, added = (
        np.einsum("frc,pr->pfc", w.spectra, places) for w in (original, edit, cover)
    )
    weights = np.array(
        [[read(p * TO_LEVEL[:, None]) for read in (green, chrom, pos)] for p in before]
    )
    before, after, added = (np.einsum("pfc,pmc->pmf", s, weights) for s in (before, after, added))

    elsewhere = added * (1 - focus)
    carried = np.sum((after - before) * elsewhere.conj(), (0, 2)).real
    carried /= np.sum(abs(elsewhere) ** 2, (0, 2)) + 1e-30
    after = after - carried.clip(*_ENCODER_KEEPS)[:, None] * added

    # HZ is finer than the window resolves, so neighbouring frequencies err together.
    alike = 1 / (STEP_HZ * original.length_s * np.mean(spectra.taper(original.times_s) ** 2))

    def measure(signals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        share = signals @ probe
        residue = signals - share[..., None] * original.pulse * focus
        noise = np.mean(abs(residue[..., abs(HZ - HZ[peak]) < 0.5]) ** 2, -1)
        return share, np.sqrt(noise * np.sum(abs(probe) ** 2) * alike / 2)

    (seen, error_before), (left, error) = measure(before), measure(after)
    # How much of the cover the encoder carried is only roughly known.
    error = np.hypot(error, _COVER_DOUBT * abs(added @ probe)) + 1e-9
    return seen * (abs(seen) > _ABLE * error_before), left, error


def _kept(seen: np.ndarray, left: np.ndarray, errors: np.ndarray) -> _Kept | None:
    """Pool the readers that saw the pulse. The first axis is windows, which err independently."""
    seen, left, errors = (part.reshape(len(part), -1) for part in (seen, left, errors))
    weights = abs(seen / errors) ** 2
    if not weights.any():
        return None
    weights /= weights.sum()
    size = abs(seen) + 1e-30
    share = abs(np.sum(weights * left * seen.conj() / size**2))
    return _Kept(float(share), float(np.linalg.norm(np.sum(weights * errors / size, 1))))
