"""Finds the recordings in a data set: videos, and folders of numbered frames."""

import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from processing import limits
from processing.anonymize.tool import USUAL_FPS
from processing.errors import BadInput
from processing.media.collection import UNREADABLE, Member
from processing.media.sequence import SUFFIXES as FRAME_SUFFIXES
from processing.media.sequence import pack_frames
from processing.pulse.tool import SUFFIXES as VIDEO_SUFFIXES
from processing.tools import Source

FEWEST_FRAMES = 10  # fewer are more likely portraits or screenshots
# Names that are times since 1970, by their digits: the ticks in a second.
_CLOCKS = {13: 10**3, 16: 10**6, 19: 10**9}


@dataclass(frozen=True)
class Recording:
    name: str
    members: Sequence[Member]  # one video, or its frames in order
    numbers: Sequence[int] = ()  # of the frames

    @property
    def clock(self) -> int | None:
        return _CLOCKS.get(len(str(self.numbers[0]))) if self.numbers else None

    def source(self, scratch: Path, fps: float | None) -> Source:
        """Return it as one video file, made in `scratch` if it is not one already."""
        first, path = self.members[0], scratch / "source"
        try:
            if self.numbers:
                rate = self.clock or Fraction(fps or USUAL_FPS).limit_denominator(1001)
                times_s = [Fraction(number - self.numbers[0]) / rate for number in self.numbers]
                pack_frames(self.members, times_s, path, self.name)
            elif first.on_disk:
                path = first.on_disk
            elif first.size_bytes > limits.VIDEO_BYTES:
                limit = f"{limits.VIDEO_BYTES / limits.GIB:g} GiB"
                raise BadInput(f"{self.name} is over the limit of {limit}.")
            else:
                with first.open() as packed, path.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
        except UNREADABLE:
            raise BadInput(f"{self.name} is damaged in the ZIP. Pack it again.") from None
        return Source(path, self.name)


def recordings_in(members: Sequence[Member]) -> list[Recording]:
    """Frames belong together when their names differ in one number: the one that varies most."""
    found = [
        Recording(str(m.path), [m]) for m in members if m.path.suffix.lower() in VIDEO_SUFFIXES
    ]
    pictures = [member for member in members if member.path.suffix.lower() in FRAME_SUFFIXES]
    sharing = Counter(pattern for picture in pictures for pattern in _readings(picture))
    sequences: defaultdict[str, dict[int, Member]] = defaultdict(dict)
    for picture in pictures:
        if readings := _readings(picture):
            pattern = max(reversed(readings), key=sharing.__getitem__)
            sequences[pattern][readings[pattern]] = picture
    for name, frames in sequences.items():
        if len(frames) >= FEWEST_FRAMES:
            numbers = sorted(frames)
            found.append(Recording(name, [frames[number] for number in numbers], numbers))
    return found


def _readings(picture: Member) -> dict[str, int]:
    """Return, for each number in its name, the name with a star for that number, and the number."""
    folder, stem, suffix = picture.path.parent, picture.path.stem, picture.path.suffix.lower()
    return {
        str(folder / f"{stem[: number.start()]}*{stem[number.end() :]}{suffix}"): int(number[0])
        for number in re.finditer(r"[0-9]{1,30}", stem)
    }
