"""What a model's file says about the model. Reading it needs no torch."""

from dataclasses import asdict, dataclass
from typing import Any

from processing import limits
from processing.errors import BadInput
from processing.lock import sealing
from processing.lock.keying import Shape
from processing.lock.keys import Key
from processing.lock.options import LARGEST_PX, MODEL_FILE, SCHEMES
from processing.tools import Source


@dataclass(frozen=True)
class Card:
    scheme: str
    network: str
    shape: Shape
    classes: tuple[str, ...]
    mirror: bool = False  # whether a mirrored image keeps its class
    tested_on: str = ""  # a digest of the images that were held out

    def header(self) -> dict[str, Any]:
        return asdict(self)


def read_card(source: Source, key: Key) -> tuple[Card, bytes]:
    """Open a model's file, or the folder that holds it. Also return its weights, as safetensors."""
    path = source.path / MODEL_FILE if source.path.is_dir() else source.path
    if not path.exists():
        raise BadInput(f"There is no {MODEL_FILE} at {source.name}. Choose what a training made.")
    if path.stat().st_size > limits.LOCK_MODEL_BYTES:
        raise BadInput(
            f"{source.name} is larger than the limit of {limits.LOCK_MODEL_BYTES:,} bytes "
            "(AISAFE_MAX_LOCK_MODEL_BYTES)."
        )
    header, weights = sealing.unseal(key, path.read_bytes(), source.name)
    match header:  # anyone can seal a file under a key of their own, so it is not trusted
        case {
            "scheme": str(scheme),
            "network": str(network),
            "shape": [int(height), int(width), int(channels)],
            "classes": [*classes],
            "mirror": bool(mirror),
            "tested_on": str(tested_on),
        } if scheme in SCHEMES:
            card = Card(
                scheme,
                network,
                (height, width, channels),
                tuple(map(str, classes)),
                mirror,
                tested_on,
            )
            if _is_within_limits(card):
                return card, weights
    raise BadInput(f"{source.name} does not describe a model that AISafe can use.")


def _is_within_limits(card: Card) -> bool:
    sides_fit = all(0 < side <= LARGEST_PX for side in card.shape[:2])
    return sides_fit and card.shape[2] in (1, 3) and 2 <= len(card.classes) <= limits.LOCK_CLASSES
