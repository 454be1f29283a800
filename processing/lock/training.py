"""Teaches a network one batch at a time: to classify keyed images, and to fail on decoys."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from processing.errors import BadInput
from processing.lock.decoys import Decoys
from processing.lock.examples import Examples
from processing.lock.keying import is_shuffle
from processing.lock.scoring import as_floats, fast
from processing.models.device import device

RATE = 3e-3
WEIGHT_DECAY = 0.05
SMOOTHING = 0.05
WARM_UP = 0.15  # of the steps, over which the rate rises; it then falls to nothing
RAMP = 0.2  # of the steps, over which the lock's terms come in, so that it first learns to see
SILENCE = 0.2  # weighs the decoys' last hidden layer: a silent one leaves a thief nothing to read
GAMMA = 0.5  # of equation 2.5. The paper uses 0.05 to 0.5.


@dataclass
class Trainer:
    network: nn.Module
    steps: int
    decoys: Decoys | None = None  # None trains an ordinary model
    rate: float = RATE
    step: int = 0

    def __post_init__(self) -> None:
        trainable = [item for item in self.network.parameters() if item.requires_grad]
        self.optimiser = torch.optim.AdamW(trainable, weight_decay=WEIGHT_DECAY, fused=True)

    def learn(self, batch: Examples, random: np.random.Generator) -> None:
        share = (self.step + 0.5) / self.steps
        rate = self.rate * max(0, min(share / WARM_UP, (1 - share) / (1 - WARM_UP)))
        self.optimiser.param_groups[0]["lr"] = rate
        self.network.train()
        self.optimiser.zero_grad()
        if self.decoys:
            loss = self._locked_loss(self.decoys, batch, min(1, share / RAMP), random)
        else:
            with fast():
                loss = _cross_entropy(self.network(as_floats(batch.images)), batch.labels)
        loss.backward()
        self.optimiser.step()
        self.step += 1

    def state(self) -> dict[str, Tensor]:
        """Return all that `restore` needs, by flat names."""
        state = {f"network/{name}": value for name, value in self.network.state_dict().items()}
        for index, moments in self.optimiser.state_dict()["state"].items():
            state |= {f"optimiser/{index}/{name}": value for name, value in moments.items()}
        return state | {"step": torch.tensor(self.step)}

    def restore(self, state: dict[str, Tensor]) -> None:
        self.network.load_state_dict(within(state, "network"))
        saved = self.optimiser.state_dict()
        for index, parameter in enumerate(self.optimiser.param_groups[0]["params"]):
            # The fused optimiser needs each moment laid out in memory as its parameter is.
            saved["state"][index] = {
                name: value if name == "step" else torch.empty_like(parameter).copy_(value)
                for name, value in within(state, f"optimiser/{index}").items()
            }
        self.optimiser.load_state_dict(saved)
        self.step = int(state["step"])

    def _locked_loss(
        self, decoys: Decoys, batch: Examples, ramp: float, random: np.random.Generator
    ) -> Tensor:
        wrong, count = decoys.drawn(batch, random), len(batch)
        images = as_floats(np.concatenate([decoys.true(batch.images), wrong.images]))
        logits, hidden = with_hidden(self.network, images)
        if is_shuffle(decoys.scheme):
            failing = -logits[count:].log_softmax(1).mean()  # least when every class is as likely
        else:  # equation 2.4, for each of the three kinds of decoy
            ramp = 1  # its gradient vanishes once the network is sure, so it cannot come in late
            labels = torch.tensor(wrong.labels, device=device())
            failing = -3 * GAMMA * F.nll_loss(logits[count:].softmax(1), labels)
        loudness = hidden[count:].abs().mean() / (hidden[:count].abs().mean() + 1e-6)
        return _cross_entropy(logits[:count], batch.labels) + ramp * (failing + SILENCE * loudness)


def with_hidden(network: nn.Module, images: Tensor) -> tuple[Tensor, Tensor]:
    """Return the logits, and what the last linear layer made them from."""
    linear = [layer for layer in network.modules() if isinstance(layer, nn.Linear)]
    if not linear:
        raise BadInput("The network must end in an nn.Linear that gives a logit for each class.")
    heard: list[Tensor] = []
    with linear[-1].register_forward_pre_hook(lambda _, given: heard.append(given[0])), fast():
        return network(images).float(), heard[-1].float()


def within(tensors: dict[str, Tensor], folder: str) -> dict[str, Tensor]:
    start = f"{folder}/"
    return {name.removeprefix(start): x for name, x in tensors.items() if name.startswith(start)}


def _cross_entropy(logits: Tensor, labels: np.ndarray) -> Tensor:
    targets = torch.tensor(labels, device=device())
    return F.cross_entropy(logits.float(), targets, label_smoothing=SMOOTHING)
