"""Finds the runs of numbered frames in a data set."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from processing.anonymize.tool import USUAL_FPS
from processing.media.collection import Member
from processing.media.sequence import SUFFIXES, pack_frames
from processing.media.video_batch import unpacking
from processing.tools import Source

FEWEST_FRAMES = 10  # fewer are more likely portraits or screenshots
# Names that are times since 1970, by their digits: the ticks in a second.
_CLOCKS = {13: 10**3, 16: 10**6, 19: 10**9}


@dataclass(frozen=True)
class Frames:
    name: str
    members: Sequence[Member]  # in order
    numbers: Sequence[int]
    fps: float | None

    @property
    def clock(self) -> int | None:
        return _CLOCKS.get(len(str(self.numbers[0])))

    def source(self, scratch: Path) -> Source:
        """Return them as one video file, made in `scratch`."""
        rate = self.clock or Fraction(self.fps or USUAL_FPS).limit_denominator(1001)
        times_s = [Fraction(number - self.numbers[0]) / rate for number in self.numbers]
        with unpacking(self.name):
            pack_frames(self.members, times_s, scratch / "source", self.name)
        return Source(scratch / "source", self.name)


def frames_in(members: Sequence[Member], fps: float | None) -> list[Frames]:
    """Frames belong together when their names differ in one number: the one that varies most."""
    pictures = [member for member in members if member.path.suffix.lower() in SUFFIXES]
    sharing = Counter(pattern for picture in pictures for pattern in _readings(picture))
    sequences: defaultdict[str, dict[int, Member]] = defaultdict(dict)
    for picture in pictures:
        if readings := _readings(picture):
            pattern = max(reversed(readings), key=sharing.__getitem__)
            sequences[pattern][readings[pattern]] = picture
    return [
        Frames(name, [frames[number] for number in sorted(frames)], sorted(frames), fps)
        for name, frames in sequences.items()
        if len(frames) >= FEWEST_FRAMES
    ]


def _readings(picture: Member) -> dict[str, int]:
    """Return, for each number in its name, the name with a star for that number, and the number."""
    folder, stem, suffix = picture.path.parent, picture.path.stem, picture.path.suffix.lower()
    return {
        str(folder / f"{stem[: number.start()]}*{stem[number.end() :]}{suffix}"): int(number[0])
        for number in re.finditer(r"[0-9]{1,30}", stem)
    }
