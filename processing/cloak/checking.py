"""Attacks a saved photo as a site and a face search would, and says what still matches."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from processing.cloak.ensemble import SAME_PERSON
from processing.cloak.survey import Target
from processing.faces.recognition import Recogniser
from processing.faces.stills import found_again
from processing.tools import Report, Verdict

SITE_QUALITY = 75  # of the JPEG that a site makes from an upload


@dataclass(frozen=True)
class Comparison:
    recogniser: Recogniser
    against: str  # "original" or "reference"
    before: float  # the cosine without the cloak, through the same JPEG
    after: float

    @property
    def matched_before(self) -> bool:
        return self.before >= self.recogniser.threshold

    @property
    def matches(self) -> bool:
        return self.after >= self.recogniser.threshold

    def report(self) -> Report:
        return {
            "recogniser": self.recogniser.name,
            "optimised_against": not self.recogniser.kept_back,
            "against": self.against,
            "threshold": round(self.recogniser.threshold, 3),
            "before": round(self.before, 3),
            "after": round(self.after, 3),
            "matched_before": self.matched_before,
            "matches": self.matches,
        }


@dataclass(frozen=True)
class Check:
    target: Target
    comparisons: list[Comparison]
    embeddings: list[np.ndarray]  # of the cloaked face, by recogniser

    @property
    def verdict(self) -> Verdict:
        if any(item.matches for item in self.comparisons):
            return Verdict.NOT_PROTECTED
        vouched = any(c.recogniser.kept_back and c.matched_before for c in self.comparisons)
        return Verdict.PROTECTED if vouched else Verdict.UNVERIFIED


def check(
    target: Target,
    posted_original: np.ndarray,
    posted_cloaked: np.ndarray,
    reference: Target | None,
    recognisers: Sequence[Recogniser],
) -> Check:
    """Compare a face, found afresh in the posted photos, with its original and the reference."""
    before, after = (_embed(rgb, target, recognisers) for rgb in (posted_original, posted_cloaked))
    galleries = {"original": target} | ({"reference": reference} if reference else {})
    comparisons = [
        Comparison(recogniser, against, float(plain @ known), float(cloaked @ known))
        for against, gallery in galleries.items()
        for recogniser, plain, cloaked, known in zip(
            recognisers, before, after, gallery.embeddings, strict=True
        )
    ]
    return Check(target, comparisons, after)


def links(checks: Sequence[Check], recognisers: Sequence[Recogniser]) -> dict[Target, list[int]]:
    """For each face, the other photos that show its person and still match it once cloaked."""
    photos = np.array([item.target.photo for item in checks])
    identities = np.array([item.target.embeddings[0] for item in checks])
    cloaked = [np.array(rows) for rows in zip(*(item.embeddings for item in checks), strict=True)]
    found = {}
    for row, item in enumerate(checks):
        same = (identities @ identities[row] > SAME_PERSON) & (photos != photos[row])
        pairs = zip(recognisers, cloaked, strict=True)
        matches = np.any([rows @ rows[row] >= judge.threshold for judge, rows in pairs], axis=0)
        found[item.target] = sorted(set(photos[same & matches].tolist()))
    return found


def _embed(rgb: np.ndarray, target: Target, recognisers: Sequence[Recogniser]) -> list[np.ndarray]:
    pose = found_again(rgb, target.canvas.face).pose
    return [recogniser.embed(rgb, [pose])[0] for recogniser in recognisers]
