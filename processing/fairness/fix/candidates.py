"""One fix at each strength, fitted on the training rows alone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from processing import limits
from processing.errors import BadInput
from processing.fairness.fix import features
from processing.fairness.fix.examples import Examples
from processing.fairness.fix.features import Column
from processing.fairness.fix.model import Linear, Repair, ScoreColumn, blend
from processing.fairness.fix.penalties import Family
from processing.fairness.fix.repair import match_odds, match_quantiles, mixture
from processing.fairness.fix.training import train_path
from processing.fairness.gaps import sort_groups
from processing.fairness.groups import SMALL
from processing.fairness.measures import Group
from processing.fairness.options import MitigateOptions

# A blind model's scores take this many steps across their middle half. A finer ranking adds no
# accuracy, only thresholds at which groups can differ by chance.
STEPS = 16
FEWEST_OF_A_CLASS = 10  # a group with fewer has error rates too rough to match


@dataclass(frozen=True)
class Candidate:
    strength: float
    base: Linear | ScoreColumn
    repair: Repair | None
    scores: Callable[[np.ndarray], np.ndarray]  # of the rows given


def sorted_groups(examples: Examples, rows: np.ndarray, scores: np.ndarray) -> list[Group]:
    """The groups among some rows, given those rows' scores. A group may be empty."""
    groups = examples.groups.take(rows)
    return sort_groups(groups, scores, examples.label.codes[rows])[:-1]


def matchable(examples: Examples, goal: str) -> list[int]:
    """The groups with enough training rows to be matched."""
    codes, outcomes = examples.groups.codes[examples.train], examples.label.codes[examples.train]
    counts = np.bincount(2 * (codes + 1) + outcomes, minlength=2 * len(examples.groups.names) + 2)
    counts = counts[2:].reshape(-1, 2)
    fewest = FEWEST_OF_A_CLASS if goal == "eo" else 0
    found = np.flatnonzero((counts.sum(axis=1) >= SMALL) & (counts.min(axis=1) >= fewest))
    if len(found) < 2:
        each = f", {fewest} of them with each outcome" if fewest else ""
        raise BadInput(
            f"A fix needs two groups with {SMALL} training rows or more{each}. "
            "Use more rows or broader groups."
        )
    if len(found) > limits.FIX_GROUPS:
        raise BadInput(
            f"A fix can match {limits.FIX_GROUPS} groups, and here there are {len(found):,} "
            "(AISAFE_MAX_FIX_GROUPS). Use broader groups."
        )
    return found.tolist()


def _linear_path(
    examples: Examples,
    options: MitigateOptions,
    strengths: Sequence[float],
    families: Sequence[Family],
) -> Iterator[Candidate]:
    pairs = [(features.describe(column, examples.train), column) for column in examples.columns]
    described = tuple(feature for feature, _ in pairs if feature)
    columns: list[Column] = [column for feature, column in pairs if feature]
    if not described:
        raise BadInput("No column is left to learn from. Name features that vary (--feature).")
    matrix = features.design(described, columns, examples.train)
    outcomes = examples.label.codes[examples.train]
    path = train_path(matrix, outcomes, strengths, families, options.model, options.penalty)
    for strength, weights in zip(strengths, path, strict=True):
        low, high = np.quantile(matrix @ weights[:-1], [0.25, 0.75])
        linear = Linear(described, weights, float(high - low) / STEPS if options.blind else 0.0)
        yield Candidate(strength, linear, None, partial(linear.scores, columns))


def blind_candidates(
    examples: Examples, options: MitigateOptions, strengths: Sequence[float]
) -> Iterator[Candidate]:
    matched = matchable(examples, options.goal)
    codes, outcomes = examples.groups.codes[examples.train], examples.label.codes[examples.train]
    inside = np.isin(codes, matched)
    masks = [inside] if options.goal == "dp" else [inside & (outcomes == value) for value in (0, 1)]
    families = []
    for mask in masks:
        own = np.searchsorted(matched, codes[mask])
        families.append(Family(np.flatnonzero(mask), own, np.bincount(own)))
    return _linear_path(examples, options, strengths, families)


def repair_candidates(
    examples: Examples, options: MitigateOptions, strengths: Sequence[float]
) -> Iterator[Candidate]:
    matched = matchable(examples, options.goal)
    base: Linear | ScoreColumn
    if examples.score:
        base, scores = (
            ScoreColumn(examples.score.name, examples.score.percent),
            examples.score.values,
        )
    else:
        plain = next(_linear_path(examples, options, [0.0], []))
        base, scores = plain.base, plain.scores(np.arange(len(examples.label.codes)))
    groups = sorted_groups(examples, examples.train, scores[examples.train])
    groups = [groups[at] for at in matched]
    maps = match_quantiles(groups) if options.goal == "dp" else match_odds(groups)
    repair = Repair(
        examples.groups.by,
        options.bands,
        options.no_group,
        {group.name: own for group, own in zip(groups, maps, strict=True)},
        mixture(groups, maps),
    )
    repaired = repair.scores(scores, examples.groups, options.seed)

    def blended(strength: float, rows: np.ndarray) -> np.ndarray:
        return blend(scores[rows], repaired[rows], strength)

    for strength in strengths:
        yield Candidate(strength, base, repair, partial(blended, strength))
