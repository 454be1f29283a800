"""How the verdicts of faces, or of files, make one."""

from collections.abc import Iterable, Sequence

from processing.tools import Result, Verdict

_WORST_FIRST = (Verdict.NOT_PROTECTED, Verdict.UNVERIFIED, Verdict.PROTECTED)


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """With nothing to judge, nothing was protected."""
    return min(verdicts, key=_WORST_FIRST.index, default=Verdict.NOT_PROTECTED)


def in_words(verdict: str) -> str:
    return "not verified" if verdict == Verdict.UNVERIFIED else verdict.replace("_", " ")


def tally(verdicts: Sequence[str], noun: str) -> str:
    counts = (f"{verdicts.count(each)} {in_words(each)}" for each in Verdict if each in verdicts)
    return f"Of {len(verdicts)} {noun}{'s' * (len(verdicts) > 1)}: {', '.join(counts)}."


def headline(result: Result) -> str:
    """The first line on a terminal, in the words of the result's page."""
    return f"{in_words(str(result.verdict)).capitalize()}. {result.summary}"
