"""A trained model with its key, and the file that holds it sealed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import safetensors.torch
import torch
from torch import Tensor, nn

from processing.errors import BadInput
from processing.lock import networks, sealing
from processing.lock.card import Card, read_card
from processing.lock.keying import Keying, keying
from processing.lock.keys import Key
from processing.lock.options import NETWORKS
from processing.tools import Source


@dataclass(frozen=True)
class LockedModel:
    network: nn.Module
    card: Card
    key: Key

    @cached_property
    def keyed(self) -> Keying:
        return keying(self.key, self.card.scheme, self.card.shape)

    def save(self, path: Path | str) -> None:
        write_sealed(Path(path), self.key, self.card.header(), self.network.state_dict())

    @classmethod
    def load(cls, path: Path | str | Source, key: Key, network: nn.Module | None = None) -> Self:
        """Open a model, or the folder that holds it. Give a `network` if it was one of your own."""
        source = path if isinstance(path, Source) else Source(Path(path), str(path))
        card, weights = read_card(source, key)
        if network is None and card.network not in NETWORKS:
            raise BadInput(
                f"{source.name} holds a network of your own, {card.network}. "
                "Open it in Python, with LockedModel.load(path, key, network)."
            )
        if network is None:
            network = networks.build(card.network, card.shape, len(card.classes))
        else:
            network = networks.Adopted(network)
        try:
            network.load_state_dict(safetensors.torch.load(weights))
        except (RuntimeError, safetensors.SafetensorError):
            raise BadInput(f"The weights in {source.name} do not fit the network.") from None
        return cls(network.eval(), card, key)


def write_sealed(
    path: Path, key: Key, header: dict[str, Any], tensors: Mapping[str, Tensor]
) -> None:
    """Replace `path` in one step. The weights never reach the disk unsealed."""
    plain = {
        name: tensor.detach().to("cpu", copy=True, memory_format=torch.contiguous_format)
        for name, tensor in tensors.items()
    }
    draft = path.with_name(f"{path.name}.draft")
    draft.write_bytes(sealing.seal(key, header, safetensors.torch.save(plain)))
    draft.replace(path)
