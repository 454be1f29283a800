"""The tables of an audit's report."""

from collections import defaultdict
from collections.abc import Sequence

from processing.fairness.findings import CAUTION, CONCERN
from processing.fairness.measures import Figures
from processing.fairness.report.blocks import Cell, Grid
from processing.fairness.report.charts import largest
from processing.fairness.wording import (
    GOAL_TERMS,
    GOALS,
    columns_name,
    group_name,
    listed,
    p_value,
    percent,
    points,
    ratio,
)

MOST_ROWS = 100
UNDEFINED = Cell("undefined", tone="quiet")
NAMES = {
    "impact_ratio": "The impact ratio",
    "calibration": "Calibration",
    **{name: f"The {name.upper()}" for name in ("tpr", "fpr", "fnr", "ppv", "auc")},
}


def _group(row: Figures, reference: list[str] | None = None) -> Cell:
    marks = ["reference"] * (row["group"] == reference) + ["small"] * row["small"]
    return Cell(group_name(row["group"]), ", ".join(marks), CAUTION if row["small"] else "")


def _rate(row: Figures, name: str) -> Cell:
    if row[name] is None:
        return UNDEFINED
    low, high = row["intervals"][name]
    if name == "auc":
        return Cell(f"{row[name]:.3f}", f"{low:.2f} to {high:.2f}")
    return Cell(f"{100 * row[name]:.2f}%", f"{100 * low:.1f} to {100 * high:.1f}")


def _ratio(value: float | None, interval: Sequence[float] = ()) -> Cell:
    if value is None:
        return UNDEFINED
    return Cell(
        ratio(value), " to ".join(f"{end:.2f}" for end in interval), CONCERN * (value < 0.8)
    )


def _comparison(row: Figures, compared: Figures) -> list[Cell]:
    if compared["impact_ratio"] is None:
        return [UNDEFINED] * 3
    below, doubt = compared["four_fifths"] == "below", "too small to judge" * row["small"]
    test = Cell("–")
    if compared["p_adjusted"] is not None:
        test = Cell(p_value(compared["p_adjusted"]), "significant" * compared["significant"])
    return [
        _ratio(compared["impact_ratio"], compared["intervals"].get("impact_ratio", ())),
        Cell("not met" if below else "met", doubt, CONCERN * below),
        test,
    ]


def _notes(rows: Sequence[Figures], names: Sequence[str], total: int) -> list[str]:
    """Why figures are undefined, and what was left out."""
    lacking = defaultdict(list)
    for row in rows:
        for name in names:
            if reason := row["undefined"].get(name):
                lacking[name, reason].append(group_name(row["group"]))
    notes = [
        f"{NAMES[name]} is undefined for {listed(groups)}: {reason}."
        for (name, reason), groups in lacking.items()
    ]
    return notes + _cut(len(rows), total)


def _cut(shown: int, total: int) -> list[str]:
    note = f"Shown: the {shown} largest of {total:,} groups. The XLSX and JSON files have all."
    return [note] * (shown < total)


def selection(table: Figures, adverse: bool) -> Grid:
    rows = largest(table["groups"], MOST_ROWS)
    rates = ["selection_rate"] + ["favourable_rate"] * adverse
    columns = [
        Cell("Group"),
        Cell("Rows"),
        Cell("Selected"),
        Cell("Selection rate", "95% interval"),
    ]
    columns += [Cell("Not selected", "the good outcome")] * adverse
    columns += [
        Cell("Impact ratio", "95% interval"),
        Cell("Four-fifths rule"),
        Cell("p-value", "adjusted"),
    ]
    body = [
        [
            _group(row, table["reference"]),
            Cell(f"{row['count']:,}"),
            Cell(f"{row['selected']:,}"),
            *(_rate(row, name) for name in rates),
            *_comparison(row, row),
        ]
        for row in rows
    ]
    notes = _notes(rows, ["impact_ratio"], len(table["groups"]))
    if rows and rows[0]["reference_small"] and rows[0]["impact_ratio"] is not None:
        notes.append(
            f"The reference, {group_name(table['reference'])}, is small, "
            "so every impact ratio is uncertain."
        )
    if table["large_reference"]:
        columns.append(Cell("Impact ratio", f"against {group_name(table['large_reference'])}"))
        for cells, row in zip(body, rows, strict=True):
            second = row.get("against_large")
            cells.append(_comparison(row, second)[0] if second else Cell("–"))
    if unknown := table["unknown"]:
        chosen = table["unknown_selected"]
        cells = [
            Cell("No group", tone="quiet"),
            Cell(f"{unknown:,}"),
            Cell(f"{chosen:,}"),
            Cell(percent(chosen / unknown)),
        ]
        body.append(cells + [Cell("–")] * (len(columns) - len(cells)))
    return Grid(columns, body, notes)


def errors(table: Figures, scored: bool) -> Grid:
    rows = largest(table["groups"], MOST_ROWS)
    meanings = {
        "tpr": "found",
        "fnr": "missed",
        "fpr": "wrongly selected",
        "ppv": "right when selected",
    }
    meanings |= {"auc": "ranking"} if scored else {}
    columns = [Cell("Group"), Cell("Had the outcome", "of those known")]
    columns += [Cell(name.upper(), meaning) for name, meaning in meanings.items()]
    columns += [Cell("Calibration", "points, against all")] * scored
    body = [
        [
            _group(row),
            Cell(
                f"{row['tp'] + row['fn']:,}",
                f"of {sum(row[n] for n in ('tp', 'fn', 'fp', 'tn')):,}",
            ),
            *(_rate(row, name) for name in meanings),
            *[_calibration(row["calibration"])] * scored,
        ]
        for row in rows
    ]
    notes = _notes(rows, [*meanings, *["calibration"] * scored], len(table["groups"]))
    return Grid(
        columns,
        body,
        notes + ["AUC and calibration need a score, not just a decision."] * (not scored),
    )


def _calibration(found: Figures | None) -> Cell:
    if found is None:
        return UNDEFINED
    low, high = found["interval"]
    return Cell(f"{100 * found['gap']:+z.1f}", f"{100 * low:+z.1f} to {100 * high:+z.1f}")


def gaps(table: Figures, scored: bool, small_below: int) -> Grid:
    names = {goal: Cell(rates.capitalize(), GOAL_TERMS[goal]) for goal, rates in GOALS.items()}
    columns = [Cell("Gap in"), Cell("At this decision", "groups of any size")]
    columns += [
        Cell(
            "At the worst threshold" if scored else "At this decision",
            f"groups of {small_below} or more",
        )
    ]
    columns += [Cell("Chance alone", "typically")]
    body, notes = [], []
    for goal, name in names.items():
        here, worst = table[f"{goal}_gap"], table[f"worst_{goal}"]
        cells = [name, UNDEFINED if here is None else Cell(points(here))]
        if worst:
            place = [f"at {worst['threshold']:.6g}"] if scored else []
            place += [f"in the {worst['rate'].upper()}"] if goal == "eo" else []
            chance = Cell(
                points(worst["noise"]["typical"]), f"rarely over {100 * worst['noise']['rare']:.1f}"
            )
            cells += [Cell(points(table[f"worst_{goal}_gap"]), ", ".join(place)), chance]
        else:
            cells += [UNDEFINED] * 2
            reason = (
                table["undefined"].get(f"{goal}_gap") or table["undefined"][f"worst_{goal}_gap"]
            )
            notes.append(f"Undefined for {name.text.lower()}: {reason}.")
        body.append(cells)
    return Grid(columns, body, notes)


def law_144(table: Figures, kind: str, adverse: bool) -> Grid:
    everyone = table["law_144"][kind]
    rows = largest(everyone, MOST_ROWS)
    who = {
        "selection": "Not selected" if adverse else "Selected",
        "scoring": f"{'Below' if adverse else 'Above'} the median",
    }
    minor = any(row["under_2_percent"] for row in everyone)
    columns = [
        Cell("Category"),
        Cell("People"),
        Cell(who[kind]),
        Cell(f"{kind.title()} rate"),
        Cell("Impact ratio"),
    ]
    columns += [Cell("Impact ratio", "without categories under 2%")] * minor
    body = [
        [
            Cell(group_name(row["group"]), "under 2%" * row["under_2_percent"]),
            Cell(f"{row['count']:,}"),
            Cell(f"{row['favoured']:,}"),
            Cell(percent(row["rate"])),
            _ratio(row["impact_ratio"]),
            *[
                Cell("left out")
                if row["under_2_percent"]
                else _ratio(row["impact_ratio_without_under_2_percent"])
            ]
            * minor,
        ]
        for row in rows
    ]
    notes = [f"People in an unknown category: {table['unknown']:,}."]
    if kind == "scoring":
        notes.append(f"The median of all audited scores is {table['law_144']['median']:.6g}.")
    if any(UNDEFINED in cells for cells in body):
        notes.append("A ratio is undefined where there is one category, or every rate is zero.")
    return Grid(columns, body, [" ".join(notes + _cut(len(rows), len(everyone)))])


def combined(table: Figures) -> Grid:
    rows = largest(table["groups"], MOST_ROWS)
    against = f"against {group_name(table['reference'] or ())}"
    body = [
        [
            _group(row),
            _ratio(row["impact_ratio"]),
            UNDEFINED if row["p_value"] is None else Cell(p_value(row["p_value"])),
        ]
        for row in rows
    ]
    notes = [
        "A ratio is undefined where a group shares no part with a reference that had the "
        "good outcome."
    ]
    return Grid(
        [
            Cell(f"By {columns_name(table['by'])}"),
            Cell("Impact ratio", against),
            Cell("p-value", "not adjusted"),
        ],
        body,
        notes * any(row["impact_ratio"] is None for row in rows)
        + _cut(len(rows), len(table["groups"])),
    )
