"""The lock tools' options, and the names that both their declarations and their engines need."""

from dataclasses import dataclass
from typing import Any

from processing.errors import BadInput
from processing.lock.keys import Key
from processing.tools import option

MODEL_FILE = "model.lock"
REPORT_FILE = "report.json"
SCHEMES = ("block", "light", "additive", "spatial")
NETWORKS = ("tiles", "cnn", "resnet20", "resnet32", "resnet56")
SMALLEST_PX, LARGEST_PX = 28, 224
SHRUNK_PX = 96  # for larger photos: about the most that a processor trains on in hours
SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".webp", ".heic", ".heif"),
    *(".bmp", ".gif", ".pgm", ".ppm", ".tif", ".tiff"),
)
EPOCHS, QUICK_EPOCHS = 20, 4


def _key(help: str, **handling: Any) -> Any:
    return option(label="Key", help=help, secret=True, **handling)


def _size(help: str) -> Any:
    return option(None, label="Size", help=help, minimum=SMALLEST_PX, maximum=LARGEST_PX)


def _guesses(default: int) -> Any:
    help = "How many random keys to try on the model."
    return option(default, label="Keys to guess", help=help, minimum=1, maximum=1_000_000)


@dataclass(frozen=True, repr=False)
class Keyed:
    key: str = _key("The key that the model was trained with.", apart_from=("model",))

    def __post_init__(self) -> None:
        Key.from_text(self.key)

    @property
    def secret(self) -> Key:
        return Key.from_text(self.key)


@dataclass(frozen=True, repr=False)
class TrainOptions(Keyed):
    key: str = _key(
        "The secret that makes the model work: 64 hexadecimal digits.",
        apart_from=("out",),
        make=lambda: Key.new().text(),
    )
    scheme: str | None = option(
        None,
        label="Scheme",
        help="By default 'block' for grey images, and the weaker 'light' for colour. "
        "'additive' and 'spatial' are the paper's, and weaker still.",
        choices=SCHEMES,
    )
    network: str | None = option(
        None,
        label="Network",
        help="By default 'tiles' for grey images and 'resnet20' for colour. 'cnn' and 'resnet56' "
        "are the paper's.",
        choices=NETWORKS,
    )
    epochs: int | None = option(
        None,
        label="Epochs",
        help=f"Passes over the images: by default {EPOCHS}, or {QUICK_EPOCHS} for a quick run.",
        minimum=1,
        maximum=1000,
    )
    quick: bool = option(
        False, label="Quick run", help="Train briefly, on a small network. It is less accurate."
    )
    size: int | None = _size(
        "The longer side that the model sees, in pixels. By default the images' own, "
        f"or {SHRUNK_PX} if that is over {LARGEST_PX}."
    )
    mirror: bool = option(
        False,
        label="A mirrored image is of the same class",
        help="Also train on mirrored images. Good for animals and things, wrong for writing.",
    )
    no_baseline: bool = option(
        False,
        label="Skip the unlocked comparison",
        help="Do not also train an unlocked model, which shows what the lock cost.",
    )
    guesses: int = _guesses(1_000)
    keep_unprotected: bool = option(
        False,
        label="Give me the model even if it did not lock",
        help="Deliver a model that failed its checks. Its file is still sealed.",
    )


@dataclass(frozen=True, repr=False)
class ApplyOptions(Keyed):
    scheme: str | None = option(
        None,
        label="Scheme",
        help="Without the model: its scheme. By default 'block' for grey and 'light' for colour.",
        choices=SCHEMES,
    )
    size: int | None = _size("Without the model: the size that it was trained with, if any.")

    def check_beside_model(self) -> None:
        if self.scheme or self.size:
            raise BadInput("The model says its own scheme and size. Give it, or them, not both.")


@dataclass(frozen=True, repr=False)
class PredictOptions(Keyed):
    keyed: bool = option(
        False,
        label="These images are keyed already",
        help="They came from an authorised camera, or from 'lock apply'.",
    )
    previews: bool = option(
        False,
        label="Keep pictures to compare",
        help="Put the first few pictures in the report, as the job's page shows them.",
    )


@dataclass(frozen=True, repr=False)
class AttackOptions(Keyed):
    guesses: int = _guesses(10_000)
