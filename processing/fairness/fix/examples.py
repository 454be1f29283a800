"""The rows that a fix learns from, split into training rows and held-out rows."""

from dataclasses import dataclass

import numpy as np

from processing.errors import BadInput
from processing.fairness.decisions import check_roles
from processing.fairness.fix import features
from processing.fairness.fix.columns import read_column, read_unless_identifier
from processing.fairness.fix.features import Column
from processing.fairness.groups import SMALL, Groups, intersect, read_groups, split_rows
from processing.fairness.options import MitigateOptions
from processing.fairness.tables.binary import Binary, read_binary
from processing.fairness.tables.categories import NONE
from processing.fairness.tables.filters import keep_only
from processing.fairness.tables.numbers import Numbers, read_numbers
from processing.fairness.tables.table import Table
from processing.fairness.wording import quoted, quoted_list
from processing.wording import counted

HELD_OUT = 0.3
MOST_TRAINING_ROWS = 200_000  # a linear model gains nothing from more; the rest are held out
MOST_TRAINING_CELLS = 10_000_000  # bounds the training matrix of a very wide table


@dataclass(frozen=True)
class Examples:
    groups: Groups
    label: Binary
    score: Numbers | None
    columns: list[Column]
    train: np.ndarray
    test: np.ndarray


def check_choices(options: MitigateOptions) -> None:
    if options.blind == options.repair:
        raise BadInput(
            "Choose --blind, which trains a model that needs no group to decide, or --repair, "
            "which adjusts scores by group and is unlawful for some decisions."
        )
    if options.repair and options.score and options.feature:
        raise BadInput("A repair of given scores (--score) learns from no features (--feature).")
    if options.repair and (options.model, options.penalty) != ("logistic", "histogram"):
        raise BadInput("--model and --penalty go with --blind, not with --repair.")


def read_examples(table: Table, options: MitigateOptions) -> Examples:
    roles = [*dict.fromkeys(map(table.find, options.group)), table.find(options.label)]
    roles += [table.find(options.score)] if options.score else []
    chosen = list(dict.fromkeys(map(table.find, options.feature)))
    # A repair uses the group anyway, and a blind model may learn from today's score.
    allowed = roles[-1:] if options.score else [] if options.blind else roles[:-1]
    check_roles(table, [*roles, *(name for name in chosen if name not in allowed)])
    keep_only(table, options.only)
    groups = intersect(read_groups(table, options))
    label = read_binary(table, options.label, options.label_positive, "--label-positive")
    score = read_numbers(table, options.score) if options.score else None

    ignored, identifiers = set(map(table.find, options.ignore)), []
    columns = [read_column(table, name) for name in chosen if name not in ignored]
    if not chosen and not (options.repair and score):
        for name in (name for name in table.names if name not in {*roles, *ignored}):
            if column := read_unless_identifier(table, name):
                columns.append(column)
            else:
                identifiers.append(name)
    if identifiers:
        names = quoted_list(identifiers)
        table.notes.append(
            f"Not features, since they hold IDs, names, dates or free text: {names}."
        )
    usable = label.codes != NONE
    if score:
        usable &= ~np.isnan(score.values)
    if lacking := int((~usable).sum()):
        what = "true outcome or no score" if score else "true outcome"
        table.notes.append(
            f"Neither learnt from nor tested on, having no {what}: {counted(lacking, 'row')}."
        )
    most = min(MOST_TRAINING_ROWS, MOST_TRAINING_CELLS // max(1, len(columns)))
    train, test = _split(groups, label, usable, most, options.seed)
    if len(test) < SMALL:
        raise BadInput(
            f"A fix needs about {int(SMALL / HELD_OUT)} rows or more, to test it on some that it "
            f"did not learn from. Here {int(usable.sum()):,} can be used."
        )
    rarer = [min(np.bincount(label.codes[rows], minlength=2)) for rows in (train, test)]
    if rarer[0] < features.FEWEST_ROWS or not rarer[1]:
        raise BadInput(
            f"Nearly every row has the same {quoted(label.name)}, so there is nothing to learn."
        )
    return Examples(groups, label, score, columns, train, test)


def _split(
    groups: Groups, label: Binary, usable: np.ndarray, most: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Hold out the same share of each group and outcome."""
    random = np.random.default_rng(seed)
    share = min(1 - HELD_OUT, most / max(1, usable.sum()))
    cells = np.where(usable, 2 * (groups.codes + 1) + label.codes, NONE)
    training = np.zeros(len(usable), bool)
    for rows in split_rows(cells, 2 * len(groups.names) + 2)[:-1]:
        training[random.permutation(rows)[: round(share * len(rows))]] = True
    return np.flatnonzero(training), np.flatnonzero(usable & ~training)
