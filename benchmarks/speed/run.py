"""What every part is given."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.speed.inputs import Inputs
from benchmarks.speed.markdown import Targets


@dataclass(frozen=True)
class Run:
    inputs: Inputs
    scratch: Path
    rounds: int
    deface: str | None
    only: str  # inputs without this in their name are left out
    scaled_out: bool
    targets: Targets = field(default_factory=Targets)

    @property
    def long_rounds(self) -> int:
        return math.ceil(self.rounds / 3)
