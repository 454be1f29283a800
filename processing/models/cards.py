"""What AISafe must know of an ONNX recogniser. NAME.onnx is described by NAME.recogniser.json."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from processing.errors import MissingModel
from processing.models import recognisers, store

SUFFIX, VERSION = ".recogniser.json", 1
USES = ("check", "cloak")
FRAMINGS = ("arcface", "dlib", "loose")
RANGES = {"-1..1": (127.5, 127.5), "0..1": (0.0, 255.0), "0..255": (0.0, 1.0)}  # zero and unit


@dataclass(frozen=True)
class Card:
    name: str
    file: str
    use: str  # one of USES
    threshold: float  # the cosine from which two faces match
    side_px: int = 112
    framing: str = "arcface"
    pixel_range: str = "-1..1"
    bgr: bool = False
    source: str = ""
    centre: tuple[float, ...] = ()  # the average embedding, taken off before faces are compared

    def __post_init__(self) -> None:
        if self.use not in USES or self.framing not in FRAMINGS or self.pixel_range not in RANGES:
            raise ValueError("its use, framing or pixel_range is unknown")
        if not -1 < self.threshold < 1:
            raise ValueError("its threshold is not a cosine")
        if type(self.side_px) is not int or self.side_px < 1:
            raise ValueError("its side_px is not a number of pixels")

    @property
    def path(self) -> Path:
        return store.folder() / self.file

    def prepared(self, crops: Any) -> Any:
        """Turn channels-first RGB crops, 0 to 255, into its input. They may be numpy or torch."""
        zero, unit = RANGES[self.pixel_range]
        return ((crops[:, [2, 1, 0]] if self.bgr else crops) - zero) / unit

    def describe(self) -> dict[str, Any]:
        """A row for `aisafe models list`."""
        role = "is kept back to check a cloak" if self.use == "check" else "cloaks work against"
        purpose = f"{self.name}, a recogniser that {role}, matching from {self.threshold:.3f}"
        facts = {"file": self.file, "purpose": purpose, "licence": "Under its maker's licence"}
        return facts | {"source": self.source, "present": True}

    def save(self) -> None:
        self.path.with_suffix(SUFFIX).write_text(json.dumps({"version": VERSION} | asdict(self)))


# The input and the threshold are those of OpenCV's own FaceRecognizerSF.
SFACE = Card("SFace", recognisers.SFACE.file, "check", 0.363, pixel_range="0..255")


def added() -> list[Card]:
    return [_read(path) for path in sorted(store.folder().glob(f"*{SUFFIX}"))]


def installed() -> list[Card]:
    cards = added()
    if all(card.file != SFACE.file for card in cards) and store.is_present(recognisers.SFACE):
        cards.insert(0, SFACE)
    return cards


def _read(path: Path) -> Card:
    try:
        fields = json.loads(path.read_text())
        if fields.pop("version", None) != VERSION:
            raise ValueError(f"its format's version is not {VERSION}")
        card = Card(**fields | {"centre": tuple(map(float, fields.get("centre", ())))})
        card.path.stat()
    except (ValueError, TypeError, AttributeError, OSError, OverflowError) as error:
        raise MissingModel(
            f"The recogniser of {path} cannot be used: {error}. Add it again, or delete that file."
        ) from error
    return card
