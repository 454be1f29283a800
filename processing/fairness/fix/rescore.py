"""`rescore`: give a new table the scores and decisions of a fitted model."""

from pathlib import Path

import numpy as np

from processing.errors import BadInput
from processing.fairness.fix.columns import read_for, read_like
from processing.fairness.fix.model import Linear, Repair, blend, read_model
from processing.fairness.fix.scores_file import decided, write_scores
from processing.fairness.groups import intersect, read_groups
from processing.fairness.options import SCORES_FILE, Grouping, RescoreOptions
from processing.fairness.provenance import fingerprint
from processing.fairness.tables.categories import NONE
from processing.fairness.tables.filters import filter_columns, keep_only
from processing.fairness.tables.table import Table, open_table
from processing.fairness.wording import group_name, listed, number
from processing.tools import Report, Source
from processing.wording import counted

FORMAT = {"format": "aisafe-rescore", "version": 1}
STRANGE = 10  # standard deviations from the training rows: another unit, not other people


def rescore_file(source: Source, fitted: Source, options: RescoreOptions, folder: Path) -> Report:
    model = read_model(fitted)
    base, repair = model.base, model.repair
    groups = repair.group if repair else ()
    wanted = [f.name for f in base.features] if isinstance(base, Linear) else [base.name]
    wanted += [*groups, *options.keep, *filter_columns(options.only)]
    with fingerprint(source) as file, open_table(source, options, wanted, folder) as table:
        keep_only(table, options.only)
        if isinstance(base, Linear):
            scores = _linear_scores(table, base)
        else:
            scores = read_like(table, base.name, base.percent).values
        if repair:
            scores = blend(scores, _repaired(table, repair, scores, options.seed), model.strength)
        added = {"score": scores, "decision": decided(scores, model.threshold)}
        write_scores(folder / SCORES_FILE, table, [*options.keep, *groups], added)
    return {
        **FORMAT,
        "rows": table.rows,
        "scored": int((~np.isnan(scores)).sum()),
        "selected": int((scores >= model.threshold).sum()),
        "rule": f"The decision is 1 when the score is at least {number(model.threshold)}. "
        f"It predicts that {model.predicts}.",
        "uses_group": repair is not None,
        "notes": table.notes,
        "file": file.result(),
    }


def _linear_scores(table: Table, linear: Linear) -> np.ndarray:
    columns = [read_for(table, feature) for feature in linear.features]
    everyone = np.arange(table.rows)
    for feature, column in zip(linear.features, columns, strict=True):
        (_, values), *_ = feature.entries(column, everyone)
        if np.median(abs(values)) > STRANGE:
            table.notes.append(
                f"Most values of {feature.name} lie far from those that the model learnt from. "
                "Check that the unit is the same."
            )
    return linear.scores(columns, everyone)


def _repaired(table: Table, repair: Repair, scores: np.ndarray, seed: int) -> np.ndarray:
    grouping = Grouping(group=repair.group, bands=repair.bands, no_group=repair.no_group)
    groups = intersect(read_groups(table, grouping))
    strange = [at for at, own in enumerate(repair.maps_for(groups)) if own is repair.others]
    if len(strange) == len(groups.names):
        raise BadInput(
            f"The table has none of the model's groups: {listed(map(group_name, repair.maps))}."
        )
    if rows := int(np.isin(groups.codes, [*strange, NONE]).sum()):
        table.notes.append(
            "Scored as one of everyone, for having no group that the model matched: "
            f"{counted(rows, 'row')}."
        )
    return repair.scores(scores, groups, seed)
