"""What each report says, in order: findings, charts and tables, then the method and the file."""

from importlib.metadata import version
from itertools import groupby
from operator import itemgetter

from processing.fairness.measures import Figures
from processing.fairness.report import charts, grids, method
from processing.fairness.report.blocks import (
    Block,
    Cell,
    Charts,
    Document,
    Facts,
    Findings,
    Grid,
    Section,
    Text,
)
from processing.fairness.wording import (
    GOAL_TERMS,
    columns_name,
    group_name,
    listed,
    part_name,
    percent,
    points,
)
from processing.tools import Report
from processing.wording import counted

MOST_PARTS = 50


def audit_outline(report: Report) -> Document:
    sections = [_findings(report, report["rule"])]
    sections += [_table(table, report) for table in report["tables"]]
    sections += [_within(report)] if report["within"] else []
    sections += [
        _law_144(report),
        Section("Method", [Facts(method.of_audit(report))]),
        _file(report),
    ]
    subtitle = f"{report['file']['name']}, {counted(report['rows'], 'row')}"
    return Document("Fairness audit", subtitle, sections)


def _findings(report: Report, rule: str) -> Section:
    blocks: list[Block] = [Text(rule)]
    for about, found in groupby(report["findings"], itemgetter("about")):
        listing = Findings(list(found))
        blocks.append(Section(about, [listing]) if about else listing)
    if report["notes"]:
        blocks.append(Section("How the table was read", [Text(" ".join(report["notes"]))]))
    return Section("Findings", blocks)


def provenance(report: Report) -> list[tuple[str, str]]:
    file = report["file"]
    choices = [
        f"{name} = {', '.join(value) if isinstance(value, list) else value}"
        for name, value in report["options"].items()
        if value is not None and value is not False and value != []
    ]
    return [
        ("Name", file["name"]),
        ("Size", counted(file["bytes"], "byte")),
        ("SHA-256", file["sha256"]),
        ("Choices", "; ".join(choices)),
        ("Made with", f"AISafe {version('aisafe')}"),
    ]


def _file(report: Report) -> Section:
    return Section("The file", [Facts(provenance(report))])


def _table(table: Figures, report: Report) -> Section:
    title, adverse = f"By {columns_name(table['by'])}", report["adverse"]
    scored, score = report["threshold"] is not None, report["options"]["score"]
    if not table["groups"]:
        return Section(title, [Text("No row has a value in every one of these columns.")])
    blocks: list[Block] = [Charts([charts.rates(table, adverse)]), grids.selection(table, adverse)]
    if report["options"]["label"]:
        blocks.append(Section("Errors", [grids.errors(table, scored)]))
    gaps = grids.gaps(table, scored, report["small_below"])
    if not scored:
        return Section(title, [*blocks, Section("Gaps between groups", [gaps])])
    threshold, axis = report["threshold"], f"Threshold on {score}"
    curves = [
        charts.distributions(table, "Share of each group at each score", score, threshold),
        charts.selection_curves(table, "Share selected at each threshold", axis, threshold),
        *charts.gap_curves(table, axis, threshold),
        *charts.calibration(table, score),
    ]
    idea = Text(
        "A score that is fair at one threshold may not be at the next. "
        "The dashed upright marks the threshold.",
        True,
    )
    every: list[Block] = [idea, gaps, Charts(curves), charts.slider(table, report)]
    return Section(title, [*blocks, Section("Every threshold at once", every)])


def _within(report: Report) -> Section:
    within, scored = report["within"], report["threshold"] is not None
    blocks: list[Block] = [Text(method.WITHIN, quiet=True)]
    blocks += [grids.combined(table) for table in within["combined"] if table["groups"]]
    parts = charts.largest([part | {"count": part["rows"]} for part in within["parts"]], MOST_PARTS)
    for part in parts:
        inner: list[Block] = []
        for table in part["tables"]:
            inner += [
                Text(f"By {columns_name(table['by'])}"),
                grids.selection(table, report["adverse"]),
            ]
            if table["groups"] and report["options"]["label"]:
                inner.append(grids.errors(table, scored))
            if table["worst_dp"]:
                inner.append(grids.gaps(table, scored, report["small_below"]))
        title = f"{part_name(part['value'])}, {counted(part['rows'], 'row')}"
        blocks.append(Section(title, inner, folded=len(parts) > 3))
    if len(parts) < len(within["parts"]):
        blocks.append(
            Text(f"Shown: the {len(parts)} largest parts. The XLSX and JSON files have all.")
        )
    return Section(f"Within each {within['column']}", blocks)


def _law_144(report: Report) -> Section:
    blocks: list[Block] = [Text(method.LAW_144)]
    for kind in ("selection", "scoring"):
        inner: list[Block] = []
        for table in report["tables"]:
            if table["law_144"][kind]:
                inner += [
                    Text(f"By {columns_name(table['by'])}"),
                    grids.law_144(table, kind, report["adverse"]),
                ]
        blocks += [Section(f"{kind.title()} rates", inner, folded=True)] if inner else []
    return Section("New York City Local Law 144", blocks)


def fix_outline(report: Report) -> Document:
    after, options = report["after"], report["options"]
    rule = (
        f"The decision is 1 when the new score is at least {after['threshold']:.6g}. It predicts "
        f"that {report['predicts']}. The groups are those of {columns_name(report['by'])}."
    )
    features = [f"{feature['name']} ({feature['kind']})" for feature in report["features"]]
    learnt = [("Features", listed(features, 200))] if features else []
    sections = [
        _findings(report, rule),
        Section("Before and after", _before_and_after(report)),
        Section("Strength", [Charts(charts.trade_off(report)), strengths(report)]),
        Section("Method", [Facts([*method.of_fix(report), *learnt])]),
        _file(report),
    ]
    goal = GOAL_TERMS[options["goal"]]
    kind = "A blind model" if options["blind"] else "A repair"
    return Document("Fairness fix", f"{kind} for {goal}, from {report['file']['name']}", sections)


def _gap(value: float | None) -> Cell:
    return grids.UNDEFINED if value is None else Cell(points(value))


_MEASURES = [
    Cell("Accuracy"),
    Cell("AUC"),
    Cell("Worst gap", "selection rates"),
    Cell("Worst gap", "error rates"),
]


def _measures(figures: Figures) -> list[Cell]:
    gaps = [_gap(figures["worst_dp_gap"]), _gap(figures["worst_eo_gap"])]
    return [Cell(percent(figures["accuracy"])), Cell(f"{figures['auc']:.3f}"), *gaps]


def _before_and_after(report: Report) -> list[Block]:
    times = {"Before": report["before"], "After": report["after"]}
    rows = [
        [Cell(when), *_measures(m), Cell(percent(m["selection_rate"]))] for when, m in times.items()
    ]
    notes = [f"On {counted(report['held_out_rows'], 'held-out row')}."]
    notes += [
        f"Undefined: {reason}." for reason in dict.fromkeys(report["after"]["undefined"].values())
    ]
    drawn = [
        charts.selection_curves(
            m, f"{when}: share selected at each threshold", "Threshold", m["threshold"]
        )
        for when, m in times.items()
        if m["sweep"]
    ]

    def rates(old: Figures, new: Figures) -> list[Cell]:
        pairs = [(old[name], new[name]) for name in ("selection_rate", "tpr", "fpr")]
        return [
            grids.UNDEFINED if a is None else Cell(f"{percent(a)} → {percent(b)}") for a, b in pairs
        ]

    pairs = list(zip(report["before"]["groups"], report["after"]["groups"], strict=True))
    groups = [
        [
            Cell(group_name(new["group"]), "small" * new["small"]),
            Cell(f"{new['count']:,}"),
            *rates(old, new),
        ]
        for old, new in pairs[: grids.MOST_ROWS]
    ]
    columns = [Cell(name) for name in ("Group", "Held-out rows", "Selected", "TPR", "FPR")]
    lacking = ["An error rate is undefined where a group's held-out rows lack one of the outcomes."]
    return [
        Grid([Cell("Scores"), *_MEASURES, Cell("Selected")], rows, notes),
        Charts(drawn),
        Grid(columns, groups, lacking * any(grids.UNDEFINED in cells for cells in groups)),
    ]


def strengths(report: Report) -> Grid:
    rows = [
        [
            Cell(f"{point['strength']:g}", "chosen" * (point["strength"] == report["strength"])),
            *_measures(point),
        ]
        for point in report["curve"]
    ]
    return Grid([Cell("Strength"), *_MEASURES], rows)


def outline(report: Report) -> Document:
    return audit_outline(report) if "tables" in report else fix_outline(report)
