"""What became of one photo."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from processing.cloak.checking import Check
from processing.cloak.survey import Survey, Target
from processing.tools import Report, Verdict
from processing.verdicts import worst


@dataclass(frozen=True)
class Outcome:
    survey: Survey
    checks: list[Check] = field(default_factory=list)
    psnr_db: dict[int, float | None] = field(default_factory=dict)  # by face; None if unchanged
    file: str | None = None  # None when nothing is delivered
    size_bytes: int | None = None

    @property
    def verdict(self) -> Verdict:
        verdict = worst([check.verdict for check in self.checks])
        return worst([verdict, Verdict.UNVERIFIED]) if self.survey.too_small else verdict

    @property
    def still_matches(self) -> bool:
        return any(check.verdict is Verdict.NOT_PROTECTED for check in self.checks)

    @property
    def reason(self) -> str:
        found = self.survey
        if not found.faces:
            return found.error or "No face was found."
        small = f"{_faces(found.too_small)}: too small to cloak, and left unchanged."
        if not self.checks:
            return small if found.too_small else "None of its faces was chosen."
        left = len(found.faces) - len(found.targets) - len(found.too_small)
        notes = [self._finding(), *[small] * bool(found.too_small)]
        return " ".join(notes + [f"{left} of its faces left alone, as you chose."] * bool(left))

    def _finding(self) -> str:
        comparisons = [item for check in self.checks for item in check.comparisons]
        if self.still_matches:
            names = sorted({item.recogniser.name for item in comparisons if item.matches})
            failed = [c.target.number for c in self.checks if c.verdict is Verdict.NOT_PROTECTED]
            return f"{_faces(failed)}: still matched by {' and '.join(names)}."
        if not any(item.recogniser.kept_back for item in comparisons):
            return "No longer matched, but checked only by what it was optimised against."
        if any(check.verdict is Verdict.UNVERIFIED for check in self.checks):
            return "No longer matched, but no kept-back recogniser could read the original."
        return "No longer matched by any recogniser here."

    def report(self, links: Mapping[Target, list[int]]) -> Report:
        found = self.survey
        faces: list[Report] = [
            {
                "face": number,
                "box": [
                    round(face.box.x - face.box.size / 2),
                    round(face.box.y - face.box.size / 2),
                ]
                + [round(face.box.size)] * 2,
                "cloaked": False,
            }
            for number, face in enumerate(found.faces, 1)
        ]
        for check in self.checks:
            faces[check.target.number - 1] |= {
                "cloaked": True,
                "verdict": str(check.verdict),
                "psnr_db": self.psnr_db[check.target.number],
                "checks": [comparison.report() for comparison in check.comparisons],
                "linked_to_photos": links.get(check.target, []),
            }
        return {
            "photo": found.number,
            "name": found.source.name,
            "verdict": str(self.verdict),
            "reason": self.reason,
            "still_matches": self.still_matches,
            "file": self.file,
            "bytes_before": found.source.path.stat().st_size,
            "bytes_after": self.size_bytes,
            "faces": faces,
        }


def _faces(numbers: Sequence[int]) -> str:
    return f"Face{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"
