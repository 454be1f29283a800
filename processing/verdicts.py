"""How the verdicts of faces, or of files, make one."""

from collections.abc import Iterable

from processing.tools import Verdict

_WORST_FIRST = (Verdict.NOT_PROTECTED, Verdict.UNVERIFIED, Verdict.PROTECTED)


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """With nothing to judge, nothing was protected."""
    return min(verdicts, key=_WORST_FIRST.index, default=Verdict.NOT_PROTECTED)
