"""Splits a job's progress into stages."""

from collections.abc import Callable

from processing.tools import Progress


def stage_of(progress: Progress, name: str, start: float, end: float) -> Callable[[float], None]:
    """Return what a stage calls with its own share done."""
    return lambda share: progress(start + share * (end - start), name)
