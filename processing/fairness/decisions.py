"""From a table and the user's choices to arrays: who was selected, and by what rule."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from processing.errors import BadInput
from processing.fairness.groups import read_groups
from processing.fairness.names import sounds_like
from processing.fairness.options import AuditOptions
from processing.fairness.tables.binary import read_binary
from processing.fairness.tables.categories import NONE, Categories, read_categories
from processing.fairness.tables.filters import filter_columns, keep_only
from processing.fairness.tables.numbers import read_numbers
from processing.fairness.tables.table import Table, open_table
from processing.fairness.wording import number, quoted, quoted_list
from processing.tools import Source
from processing.wording import counted

FEW = 0.02  # a threshold that leaves out no more than this share of rows is not the one meant


@dataclass(frozen=True)
class Decisions:
    """One entry for each row that is audited."""

    groups: list[Categories]
    selected: np.ndarray
    scores: np.ndarray | None = None
    threshold: float | None = None
    outcomes: np.ndarray | None = None  # 1, 0 or NONE
    within: Categories | None = None
    adverse: bool = False

    def take(self, rows: np.ndarray) -> "Decisions":
        return replace(
            self,
            groups=[column.take(rows) for column in self.groups],
            selected=self.selected[rows],
            scores=None if self.scores is None else self.scores[rows],
            outcomes=None if self.outcomes is None else self.outcomes[rows],
            within=self.within and self.within.take(rows),
        )


@dataclass(frozen=True)
class Account:
    """How the decisions were read, for the report."""

    rule: str
    notes: list[str]
    left_out: int


def read_decisions(
    source: Source, options: AuditOptions, folder: Path | None
) -> tuple[Decisions, Account]:
    check_choices(options)
    roles = [options.decision, options.score, options.label, options.within]
    wanted = [*options.group, *filter(None, roles), *filter_columns(options.only)]
    with open_table(source, options, wanted, folder) as table:
        check_roles(table, [*dict.fromkeys(map(table.find, options.group)), *filter(None, roles)])
        keep_only(table, options.only)
        groups = read_groups(table, options)
        decisions, known, rule = (_by_score if options.score else _by_decision)(table, options)
        rule += f" Being selected is the {'bad' if options.adverse else 'good'} outcome."
        decisions = replace(decisions, groups=groups, adverse=options.adverse)
        if options.label:
            label = read_binary(table, options.label, options.label_positive, "--label-positive")
            rule += f" Selection is meant to predict that {label.in_words}."
            if lacking := int((label.codes[known] == NONE).sum()):
                table.notes.append(
                    f"No true outcome in {counted(lacking, 'row')}: counted in selection rates, "
                    "but not in error rates."
                )
            decisions = replace(decisions, outcomes=label.codes)
        if options.within:
            decisions = replace(decisions, within=read_categories(table, options.within))
    for name in table.names:
        if sounds_like(name, "tally") and name not in map(table.find, wanted):
            table.notes.append(
                f"Each row counts as one person, whatever {quoted(name)} says. If a row stands "
                "for several people, these figures are wrong: give each person a row."
            )
    left_out = int((~known).sum())
    if left_out:
        what = "score" if options.score else "decision"
        table.notes.append(f"Left out for having no {what}: {counted(left_out, 'row')}.")
        decisions = decisions.take(known)
    return decisions, Account(rule, table.notes, left_out)


def check_choices(options: AuditOptions) -> None:
    if bool(options.decision) == bool(options.score):
        raise BadInput("Choose a decision column (--decision) or a score column (--score).")
    if options.score and options.threshold is None:
        raise BadInput("A score needs the threshold from which a row is selected (--threshold).")
    if options.decision and options.threshold is not None:
        raise BadInput("A threshold goes with a score (--score), not with a decision.")
    if options.score and (options.positive is not None or options.blank):
        raise BadInput(
            "--positive and --blank go with a decision, not with a score. "
            "For the true outcome there is --label-positive."
        )
    if options.label_positive is not None and not options.label:
        raise BadInput("--label-positive needs a true outcome column (--label).")


def check_roles(table: Table, names: list[str]) -> None:
    found = [table.find(name) for name in names]
    for name in found:
        if found.count(name) > 1:
            raise BadInput(f"The column {quoted(name)} is chosen for two roles. Give it one.")


def _by_decision(table: Table, options: AuditOptions) -> tuple[Decisions, np.ndarray, str]:
    column = read_binary(table, options.decision or "", options.positive, "--positive")
    known = column.codes != NONE
    rule = f"A row is selected when {column.in_words}."
    if options.blank == "no":
        known[:] = True
        rule += " An empty cell means not selected."
    elif not options.blank and not column.no and not known.all():
        raise BadInput(
            f"The column {quoted(column.name)} holds only {quoted_list(column.yes)} and empty "
            "cells. Say whether an empty cell means not selected (--blank no) or that the row "
            "is left out (--blank skip)."
        )
    return Decisions([], column.codes == 1), known, rule


def _by_score(table: Table, options: AuditOptions) -> tuple[Decisions, np.ndarray, str]:
    assert options.threshold is not None
    column, threshold = read_numbers(table, options.score or ""), options.threshold
    scores, known, words = column.values, ~np.isnan(column.values), number(threshold)
    if not known.any():
        raise BadInput(f"The column {quoted(column.name)} is empty.")
    if column.percent:
        if (options.percent or _percent_reading(scores[known], threshold)) == "fraction":
            scores, words = column.fractions, f"{words}, which is {number(100 * threshold)}"
        words += "%"
    low, high = np.nanmin(scores), np.nanmax(scores)
    if not low < threshold <= high:
        table.notes.append(
            f"The threshold selects {'no one' if threshold > high else 'everyone'}: "
            f"the scores run from {number(low)} to {number(high)}."
        )
    rule = f"A row is selected when {column.name} is at least {words}."
    return Decisions([], scores >= threshold, scores, threshold), known, rule


def _percent_reading(scores: np.ndarray, threshold: float) -> str:
    """Whether a threshold of 0.5 on percentages means 50% or 0.5%."""
    if not 0 < threshold <= 1 or scores.max() < 100 * threshold:
        return "points"
    if threshold < 1 and np.mean(scores < threshold) <= FEW:
        return "fraction"
    raise BadInput(
        f"The scores are percentages, so a threshold of {number(threshold)} could mean "
        f"{number(100 * threshold)}% (--percent fraction) or {number(threshold)}% "
        "(--percent points). Say which."
    )
