"""Carries progress from a pool child to its worker. Unlike a pipe, it survives a kill."""

import json
import time
from pathlib import Path

from processing.tools import Report

WRITE_EVERY_S = 0.1


class ProgressFile:
    def __init__(self, scratch: Path) -> None:
        self._path = scratch / "progress"
        self._next_at, self._stage = 0.0, ""
        self._interim: Report | None = None

    def write(self, share: float, stage: str, interim: Report | None = None) -> None:
        if interim is not None:
            self._interim = interim
        elif stage == self._stage and time.monotonic() < self._next_at:
            return
        self._next_at, self._stage = time.monotonic() + WRITE_EVERY_S, stage
        draft = self._path.with_suffix(".draft")
        draft.write_text(json.dumps([min(1.0, max(0.0, float(share))), stage, self._interim]))
        draft.replace(self._path)

    def read(self) -> tuple[float, str, Report | None]:
        """Return the share, the stage and the latest figures, with None for one that is NaN."""
        try:
            text = self._path.read_text()
        except FileNotFoundError:
            return 0.0, "", None
        share, stage, interim = json.loads(text, parse_constant=lambda _: None)
        return share, stage, interim
