"""Which faces are left alone, and when they are not."""

from collections.abc import Collection
from dataclasses import dataclass

from processing.anonymize.placed import Placed

_AROUND_S = 1.0  # two of the check's steps, so that the next check's steps fall within


@dataclass(frozen=True)
class Stranger:
    """A moment at which a face that was left alone looked like someone else."""

    face: int
    time_s: float


@dataclass(frozen=True)
class Leaving:
    numbers: Collection[int] = ()
    strangers: Collection[Stranger] = ()

    def spares(self, face: Placed, time_s: float) -> bool:
        if face.number not in self.numbers or face.doubtful:
            return False
        near = (other for other in self.strangers if abs(other.time_s - time_s) < _AROUND_S)
        return all(other.face != face.number for other in near)
