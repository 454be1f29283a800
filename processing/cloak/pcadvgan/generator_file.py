"""A trained generator as a safetensors file, which holds numbers and can run no code."""

from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from processing.cloak.pcadvgan.networks import Generator
from processing.cloak.tool import GENERATOR_BYTES
from processing.errors import BadInput
from processing.models.device import device
from processing.tools import Source

NAME = "generator.safetensors"
FORMAT, VERSION = "aisafe-pcadvgan", "1"  # raise the version when old weights would misbehave


def save(generator: Generator, path: Path) -> None:
    save_file(generator.state_dict(), path, {"format": FORMAT, "version": VERSION})


def load(source: Source) -> Generator:
    foreign = BadInput(f"{source.name} is not a generator that AISafe trained, or is damaged.")
    if source.path.stat().st_size > GENERATOR_BYTES:
        raise foreign
    generator = Generator()
    try:
        with safe_open(source.path, "pt") as file:
            facts = file.metadata() or {}
            if facts.get("format") != FORMAT:
                raise foreign
            if facts.get("version") != VERSION:
                raise BadInput(
                    f"{source.name} has format version {facts.get('version')}, and this AISafe "
                    f"reads version {VERSION}. Train a generator again."
                )
            generator.load_state_dict(file.get_tensors())
    except (SafetensorError, RuntimeError) as error:
        raise foreign from error
    if not all(weights.abs().max() < 1e4 for weights in generator.parameters()):
        raise foreign
    return generator.to(device())
