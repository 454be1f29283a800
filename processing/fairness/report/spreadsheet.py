"""An audit as a workbook: every figure unrounded, one row to a group."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import xlsxwriter

from processing.fairness.report import method
from processing.fairness.report.outlines import provenance
from processing.fairness.wording import GOALS, columns_name, group_name, part_name
from processing.tools import Report

Row = dict[str, Any]
MEASURES = {
    "selection_rate": "Selection rate",
    "favourable_rate": "Favourable rate",
    "impact_ratio": "Impact ratio",
    **{name: name.upper() for name in ("tpr", "fpr", "fnr", "ppv", "auc")},
}
UNDEFINED = "undefined"


def write_workbook(report: Report, path: Path) -> None:
    about = [("Rule", report["rule"]), *(("Note", note) for note in report["notes"])]
    terms = [*method.of_audit(report), ("Local Law 144", method.LAW_144), *provenance(report)]
    findings = [(f["level"].title(), f"{f['about']}: {f['text']}") for f in report["findings"]]
    sheets: dict[str, Iterable[Row]] = {
        "Findings": ({"Kind": kind, "Finding": text} for kind, text in [*findings, *about]),
        "Groups": _groups(report),
        "Gaps": _gaps(report),
        "Like with like": _pooled(report),
        "Thresholds": _thresholds(report),
        "Calibration": _calibration(report),
        "Local Law 144": _law_144(report),
        "Method": ({"Term": term, "Meaning": text} for term, text in terms),
    }
    with path.open("wb") as file, xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            if found := list(rows):
                _write_sheet(book, name, found)


def _write_sheet(book: xlsxwriter.Workbook, name: str, rows: Sequence[Row]) -> None:
    sheet = book.add_worksheet(name)
    head = book.add_format({"bold": True, "text_wrap": True, "valign": "top", "bottom": 1})
    words = book.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
    decimals = book.add_format({"num_format": "0.0000"})
    sheet.freeze_panes(1, 0)
    for across, column in enumerate(dict.fromkeys(column for row in rows for column in row)):
        sheet.write_string(0, across, column, head)
        width = 11
        for down, row in enumerate(rows, 1):
            value = row.get(column, "")
            if value is None or isinstance(value, bool):
                value = {None: UNDEFINED, True: "yes", False: "no"}[value]
            if not isinstance(value, str):
                sheet.write_number(
                    down, across, value, decimals if isinstance(value, float) else None
                )
            elif value:
                # Never `write`, which would make a formula of =1+1 and a link of an address.
                sheet.write_string(down, across, value, words)
                width = max(width, len(value))
        sheet.set_column(across, across, min(width + 2, 110))


def _tables(report: Report) -> Iterator[tuple[Row, Row]]:
    """Each table, with the cells that say which it is."""
    parts = [("(all rows)", report["tables"])]
    if within := report["within"]:
        parts += [(part_name(part["value"]), part["tables"]) for part in within["parts"]]
    for part, tables in parts:
        for table in tables:
            yield ({"Within": part} if within else {}) | {"By": columns_name(table["by"])}, table


def _groups(report: Report) -> Iterator[Row]:
    for place, table in _tables(report):
        for group in table["groups"]:
            row = place | {"Group": group_name(group["group"]), "Rows": group["count"]}
            row |= {"Selected": group["selected"], "Small": group["small"]}
            for name, title in MEASURES.items():
                low, high = group["intervals"].get(name, ("", ""))
                row |= {title: group[name], f"{title}, 95% from": low, f"{title}, 95% to": high}
            row |= {
                "Reference": group_name(table["reference"]),
                "Reference is small": group["reference_small"],
            }
            row |= {"Four-fifths rule": group["four_fifths"], "p-value": group["p_value"]}
            row |= {"p-value, adjusted": group["p_adjusted"]}
            if large := group.get("against_large"):
                row["Large reference"] = group_name(table["large_reference"])
                row["Impact ratio against it"] = large["impact_ratio"]
            row |= {name.upper(): group[name] for name in ("tp", "fp", "fn", "tn") if name in group}
            row["Calibration gap"] = group["calibration"] and group["calibration"]["gap"]
            yield row | {"Why undefined": "; ".join(dict.fromkeys(group["undefined"].values()))}
        if table["unknown"]:
            yield place | {
                "Group": "(no group)",
                "Rows": table["unknown"],
                "Selected": table["unknown_selected"],
            }


def _gaps(report: Report) -> Iterator[Row]:
    for place, table in _tables(report):
        for goal, name in GOALS.items():
            row = place | {
                "Gap in": name.capitalize(),
                "At this decision, all groups": table[f"{goal}_gap"],
            }
            row["Worst, without small groups"] = table[f"worst_{goal}_gap"]
            if worst := table[f"worst_{goal}"]:
                row["At threshold"] = "" if worst["threshold"] is None else worst["threshold"]
                row["Chance alone, typically"] = worst["noise"]["typical"]
                row["Chance alone, one time in twenty"] = worst["noise"]["rare"]
            yield row | {"Why undefined": table["undefined"].get(f"worst_{goal}_gap", "")}


def _pooled(report: Report) -> Iterator[Row]:
    for table in report["within"]["combined"] if report["within"] else ():
        for group in table["groups"]:
            yield {
                "By": columns_name(table["by"]),
                "Group": group_name(group["group"]),
                "Rows": group["count"],
                "Reference": group_name(table["reference"]),
                "Pooled impact ratio": group["impact_ratio"],
                "p-value": group["p_value"],
            }


def _thresholds(report: Report) -> Iterator[Row]:
    titles = {"dp": "Selection rate", "tpr": "TPR", "fpr": "FPR", "eo": "Equalised-odds"}
    for table in report["tables"]:
        sweep = table["sweep"] or {"thresholds": ()}
        for at, threshold in enumerate(sweep["thresholds"]):
            gaps = {
                f"{title} gap": sweep[f"{r}_gap"] and sweep[f"{r}_gap"][at]
                for r, title in titles.items()
            }
            yield {"By": columns_name(table["by"]), "Threshold": threshold, **gaps}


def _calibration(report: Report) -> Iterator[Row]:
    for table in report["tables"]:
        for group in (group for group in table["groups"] if group["calibration"]):
            for (start, _), band in zip(
                table["calibration_bands"], group["calibration"]["bands"], strict=True
            ):
                if band:
                    yield {
                        "By": columns_name(table["by"]),
                        "Group": group_name(group["group"]),
                        "Scores from": start,
                        "Rows": band["count"],
                        "Mean score": band["mean_score"],
                        "Outcome rate": band["outcome_rate"],
                        "95% from": band["interval"][0],
                        "95% to": band["interval"][1],
                    }


def _law_144(report: Report) -> Iterator[Row]:
    for place, table in _tables(report):
        for kind in (kind for kind in ("selection", "scoring") if table["law_144"][kind]):
            start = place | {"Table": kind.title()}
            for row in table["law_144"][kind]:
                major = row["impact_ratio_without_under_2_percent"]
                yield start | {
                    "Category": group_name(row["group"]),
                    "People": row["count"],
                    "With the good outcome": row["favoured"],
                    "Rate": row["rate"],
                    "Impact ratio": row["impact_ratio"],
                    "Impact ratio without categories under 2%": "left out"
                    if row["under_2_percent"]
                    else major,
                }
            yield start | {"Category": "(unknown)", "People": table["unknown"]}
