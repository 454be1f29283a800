"""Which figures of a table of groups are drawn, and how."""

from collections.abc import Sequence

from processing.fairness.measures import Figures
from processing.fairness.report.blocks import Cell, Chart, Grid, Slider
from processing.fairness.report.drawing import COLOURS, Bar, Series, bar_chart, line_chart
from processing.fairness.wording import group_name
from processing.tools import Report

MOST_BARS = 16
FEWEST_IN_BAND = 10  # a calibration point on fewer rows is mostly noise


def largest(rows: Sequence[Figures], most: int) -> list[Figures]:
    """The largest groups, in their own order."""
    order = sorted(range(len(rows)), key=lambda at: -rows[at]["count"])
    return [rows[at] for at in sorted(order[:most])]


def _left_out(shown: int, total: int) -> str:
    return f" Shown: the {shown} largest of {total:,} groups." if shown < total else ""


def rates(table: Figures, adverse: bool) -> Chart:
    rows = largest(table["groups"], MOST_BARS)
    reference = table["large_reference"] or table["reference"]
    best = next(row for row in table["groups"] if row["group"] == reference)
    mark = None if best["impact_ratio"] is None else 0.8 * best["favourable_rate"]
    bars = [
        Bar(
            group_name(row["group"]),
            row["favourable_rate"],
            row["intervals"]["favourable_rate"],
            row.get("against_large", row)["four_fifths"] == "below",
            row["small"],
        )
        for row in rows
    ]
    title = f"Share {'not ' * adverse}selected, which is the good outcome"
    note = "Lines show 95% intervals."
    note += f" The dashed line is four fifths of the rate of {group_name(reference)}." * bool(mark)
    note += " Red bars do not meet the four-fifths rule." * any(bar.low for bar in bars)
    return Chart(
        title, bar_chart(title, bars, mark), (), note + _left_out(len(rows), len(table["groups"]))
    )


def _curved(table: Figures) -> list[Figures]:
    """The groups that get a line each, with their counts from the sweep as `curve`."""
    rows = [table["groups"][own["index"]] | {"curve": own} for own in table["sweep"]["groups"]]
    return largest([row for row in rows if not row["small"]] or rows, len(COLOURS))


def _by_group(
    title: str, table: Figures, series: list[Series], label: str, mark: float | None
) -> Chart:
    names = [group_name(row["group"]) for row in _curved(table)]
    note = _left_out(len(names), len(table["groups"])).strip()
    return _lines(title, names, series, label, mark, note)


def _lines(
    title: str, names: list[str], series: list[Series], label: str, mark: float | None, note: str
) -> Chart:
    shares = [dict(own.points) for own in series]
    rows = [
        [Cell(f"{x:.7g}"), *(Cell(f"{own[x]:.1%}" if x in own else "") for own in shares)]
        for x in sorted({x for own in shares for x in own})
    ]
    numbers = Grid([Cell(label), *map(Cell, names)], rows)
    return Chart(title, line_chart(title, series, label, mark), names, note, numbers)


def distributions(table: Figures, title: str, label: str, threshold: float) -> Chart:
    middles = table["sweep"]["histogram_middles"]
    series = [
        Series(
            [(x, n / row["count"]) for x, n in zip(middles, row["curve"]["histogram"], strict=True)]
        )
        for row in _curved(table)
    ]
    return _by_group(title, table, series, label, threshold)


def _curve(sweep: Figures, shares: Sequence[float], level: float | None = None) -> Series:
    return Series(list(zip(sweep["thresholds"], shares, strict=True)), level=level)


def selection_curves(table: Figures, title: str, label: str, threshold: float) -> Chart:
    series = [
        _curve(table["sweep"], [count / row["count"] for count in row["curve"]["selected"]])
        for row in _curved(table)
    ]
    return _by_group(title, table, series, label, threshold)


def gap_curves(table: Figures, label: str, threshold: float) -> list[Chart]:
    names = {"dp": "Selection rates (parity)", "eo": "Error rates (equalised odds)"}
    goals = [goal for goal in names if table[f"worst_{goal}"]]
    if not goals:
        return []
    series = [
        _curve(
            table["sweep"], table["sweep"][f"{goal}_gap"], table[f"worst_{goal}"]["noise"]["rare"]
        )
        for goal in goals
    ]
    title = "Largest gap between groups at each threshold"
    note = "Chance alone passes a gap's dashed level one time in twenty."
    return [_lines(title, [names[goal] for goal in goals], series, label, threshold, note)]


def calibration(table: Figures, label: str) -> list[Chart]:
    series = [
        Series(
            [
                (band["mean_score"], band["outcome_rate"])
                for band in (row["calibration"] or {"bands": ()})["bands"]
                if band and band["count"] >= FEWEST_IN_BAND
            ]
        )
        for row in _curved(table)
    ]
    if not any(own.points for own in series):
        return []
    return [_by_group("How often the outcome followed each score", table, series, label, None)]


def slider(table: Figures, report: Report) -> Slider:
    sweep = table["sweep"]
    groups = []
    for curve in sweep["groups"]:
        row = table["groups"][curve["index"]]
        known = (
            {"positives": row["tp"] + row["fn"], "negatives": row["fp"] + row["tn"]}
            if "tp" in row
            else {}
        )
        name = group_name(row["group"]) + " (small)" * row["small"]
        groups.append({"name": name, "count": row["count"], **known, **curve})
    start = sweep["thresholds"].index(report["threshold"])
    return Slider(sweep | {"groups": groups, "start": start, "adverse": report["adverse"]})


def trade_off(report: Report) -> list[Chart]:
    gap = f"worst_{report['options']['goal']}_gap"
    curve = [point for point in report["curve"] if point[gap] is not None]
    if not curve:
        return []
    labels = {0.0: "no fix", report["strength"]: f"strength {report['strength']:g}"}
    fixes = Series(
        [(point[gap], point["accuracy"]) for point in curve],
        [labels.get(point["strength"], "") for point in curve],
    )
    title = "Accuracy against the worst gap, on held-out rows"
    series = [fixes, Series([], level=report["guess_accuracy"])]
    svg = line_chart(title, series, "Worst gap over every threshold", from_zero=False, x_share=True)
    return [Chart(title, svg, ["The fix at each strength", "Always guessing the commoner outcome"])]
