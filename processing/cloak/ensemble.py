"""The default method: optimise each face against every recogniser that is not kept back.

Projected gradient descent with momentum on an L2 budget. Each face moves away from its owner's
identity, and away from the other cloaked faces of that owner.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from processing.cloak import canvas, views
from processing.cloak.canvas import Canvas
from processing.cloak.surrogates import Surrogate
from processing.cloak.tool import STRENGTHS_DB
from processing.models.device import device

STEPS = 48  # three times as many gained almost nothing
MIN_VIEWS, MIN_BATCH = 3, 4  # of each face, and of all faces, in a step
BATCH_FACES = 12
FIRST_STEP, LAST_STEP = 0.6, 0.4  # as shares of the budget
MOMENTUM = 0.4
AVERAGING = 0.85  # the result is a running mean of the steps, which removes their noise
SURVIVING = 0.7  # the share of a cloak that is counted on to reach another recogniser
SAME_PERSON, PERHAPS_SAME = 0.915, 0.885  # dlib cosines: to pool identities, and to push apart
OWN_SHARE = 0.1  # of the identity to leave; the rest is the mean of the person's photos
CLEAR, MARGIN = 0.15, 0.5  # the extra push on a face that is within this margin of still matching
NEAREST = 0.15  # how much further another face may be than the nearest and still be pushed from


@dataclass(frozen=True)
class Recipe:
    psnr_db: float
    max_blur_px: float  # a faint cloak that also had to outlast a blur would fool nobody
    smoothing_px: float
    apart: float  # more unlinks more of a person's cloaked photos, and protects each one less
    colour: float = 0.6  # a tint shows more than a shadow does, and carries over less


RECIPES = {
    "low": Recipe(STRENGTHS_DB["low"], max_blur_px=0.6, smoothing_px=0.55, apart=0.4),
    "medium": Recipe(
        STRENGTHS_DB["medium"], max_blur_px=1.6, smoothing_px=0.92, apart=0.95, colour=0.45
    ),
    "high": Recipe(STRENGTHS_DB["high"], max_blur_px=2.2, smoothing_px=0.9, apart=0.8),
}


@dataclass(frozen=True)
class _Descriptor:
    """What one output of a surrogate says of every face in the job."""

    clean: Tensor
    cloaked: Tensor  # a running mean, and zero until a face's turn comes


def cloak_faces(
    canvases: Sequence[Canvas],
    identities: np.ndarray,
    surrogates: Sequence[Surrogate],
    recipe: Recipe,
    progress: Callable[[float], None],
) -> list[np.ndarray]:
    """Return the change for each canvas. `identities` are dlib's unit vectors for them."""
    descriptors = [
        [_Descriptor(clean, torch.zeros_like(clean)) for clean in item.describe_clean(canvases)]
        for item in surrogates
    ]
    changes: dict[int, np.ndarray] = {}
    begun = torch.zeros(len(canvases), dtype=torch.bool, device=device())
    for batch in _batches(identities):
        likeness = torch.from_numpy(identities[batch] @ identities.T).to(device())
        begun[batch] = True
        rivals = (likeness > PERHAPS_SAME) & begun
        rivals[range(len(batch)), batch] = False
        goals = [
            _Goal(surrogate, outputs, batch, likeness > SAME_PERSON, rivals)
            for surrogate, outputs in zip(surrogates, descriptors, strict=True)
        ]
        for step, result in enumerate(_descend([canvases[i] for i in batch], goals, recipe), 1):
            progress((len(changes) + len(batch) * step / STEPS) / len(canvases))
            last = result
        changes |= zip(batch, last.permute(0, 2, 3, 1).cpu().numpy(), strict=True)
    return [changes[index] for index in range(len(canvases))]


def _batches(identities: np.ndarray) -> Iterator[list[int]]:
    """Keep one person's faces together, so that they can give way to each other."""
    waiting = np.arange(len(identities))
    batch: list[int] = []
    while len(waiting):
        alike = waiting[identities[waiting] @ identities[waiting[0]] > PERHAPS_SAME][:BATCH_FACES]
        if len(batch) + len(alike) > BATCH_FACES:
            yield batch
            batch = []
        batch += alike.tolist()
        waiting = np.setdiff1d(waiting, alike)
    yield batch


class _Goal:
    """One surrogate's loss for one batch of faces."""

    def __init__(
        self,
        surrogate: Surrogate,
        descriptors: list[_Descriptor],
        batch: list[int],
        same_person: Tensor,
        rivals: Tensor,
    ) -> None:
        self._surrogate, self._batch, self._rivals = surrogate, batch, rivals
        self._own, self._cloaked = descriptors[0].clean[batch], descriptors[0].cloaked
        self._scales = [d.clean[batch].norm(dim=1, keepdim=True) for d in descriptors]
        shares = F.normalize(same_person.float(), p=1)
        self._identities = [
            F.normalize(torch.lerp(shares @ d.clean, d.clean[batch], OWN_SHARE))
            for d in descriptors
        ]

    def loss(self, posted: Tensor, apart: float) -> Tensor:
        surrogate = self._surrogate
        crops = views.framed(posted, surrogate.framing, surrogate.side_px)
        outputs = [o.unflatten(0, (-1, len(self._batch))) for o in surrogate.describe(crops, True)]
        scaled = [output / scale for output, scale in zip(outputs, self._scales, strict=True)]
        terms = zip(surrogate.weights, scaled, self._identities, strict=True)
        likeness = sum(weight * (output * identity).sum() for weight, output, identity in terms)
        return (
            likeness / sum(surrogate.weights)
            + CLEAR * self._excess(outputs[0])
            - apart * self._distance(scaled[0])
        )

    def _excess(self, embeddings: Tensor) -> Tensor:
        """How far each view is from being safely clear of its own original."""
        origin, threshold = self._surrogate.origin, self._surrogate.threshold
        cosines = F.cosine_similarity(embeddings + origin, self._own + origin, dim=-1)
        return ((cosines - threshold) / (1 - threshold) + MARGIN).relu().sum()

    def _distance(self, embeddings: Tensor) -> Tensor:
        """How far each view is from the nearest other cloaked faces of its person."""
        # Along the identity itself, the cheapest way to part would be for one face to stay put.
        identity = self._identities[0]
        embeddings = embeddings - (embeddings * identity).sum(-1, keepdim=True) * identity
        latest = embeddings.detach().mean(0)
        self._cloaked[self._batch] = torch.lerp(self._cloaked[self._batch], latest, 0.5)
        distances = torch.cdist(embeddings, self._cloaked[None])
        nearness = (-distances.detach() / NEAREST).masked_fill(~self._rivals, -1e9).softmax(-1)
        return (distances * nearness * self._rivals).sum()


def _descend(canvases: list[Canvas], goals: list[_Goal], recipe: Recipe) -> Iterator[Tensor]:
    """Yield the best change so far after each step."""
    pictures, budgets = canvas.pictures(canvases), canvas.budgets(canvases, recipe.psnr_db)
    weights = canvas.windows(canvases) * canvas.texture_weights(pictures)
    # A small face has too few pixels to hold the canvas's finest detail.
    smoothing = canvas.each([max(recipe.smoothing_px, 0.6 * c.zoom) for c in canvases])
    colour = canvas.each([0.0 if c.is_grey else recipe.colour for c in canvases])
    repeats = max(MIN_VIEWS, MIN_BATCH // len(canvases))
    change, velocity, mean = (torch.zeros_like(pictures) for _ in range(3))
    for stride in np.linspace(FIRST_STEP, LAST_STEP, STEPS):
        change.requires_grad_()
        cloaked = (pictures + SURVIVING * change).repeat(repeats, 1, 1, 1)
        posted = views.posted(cloaked, recipe.max_blur_px)
        losses = [goal.loss(posted, recipe.apart) for goal in goals]
        (gradient,) = torch.autograd.grad(losses, change)
        smooth = canvas.blurred(gradient * weights, smoothing) * weights
        direction = torch.lerp(smooth.mean(1, keepdim=True), smooth, colour)
        velocity = MOMENTUM * velocity + direction / canvas.lengths(direction)
        change = change.detach() - float(stride) * budgets * velocity / canvas.lengths(velocity)
        change = change.clamp(-pictures, 255 - pictures)
        change *= (budgets / canvas.lengths(change)).clamp(max=1)
        mean = AVERAGING * mean + change
        yield mean * budgets / canvas.lengths(mean)
