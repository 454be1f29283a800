"""What a terminal shows: the findings and the main tables."""

import textwrap
import unicodedata
from collections.abc import Iterator

from processing.fairness.report import grids
from processing.fairness.report.blocks import Cell, Grid
from processing.fairness.report.outlines import strengths
from processing.fairness.wording import columns_name, part_name
from processing.tools import Report

WIDTH = 100


def audit_text(report: Report) -> str:
    scored, lines = (
        report["threshold"] is not None,
        [*_wrap(report["rule"]), "", *_findings(report)],
    )
    parts = [("", report["tables"])]
    if within := report["within"]:
        parts += [
            (f", within {part_name(part['value'])}", part["tables"]) for part in within["parts"]
        ]
    for where, tables in parts:
        for table in tables:
            lines += ["", f"By {columns_name(table['by'])}{where}"]
            lines += _grid(grids.selection(table, report["adverse"]))
            if report["options"]["label"] and table["groups"]:
                lines += ["", *_grid(grids.errors(table, scored))]
            if not where:
                lines += ["", *_grid(grids.gaps(table, scored, report["small_below"]))]
    return "\n".join(lines)


def fix_text(report: Report) -> str:
    return "\n".join([*_findings(report), "", *_grid(strengths(report))])


def _wrap(text: str, lead: str = "") -> list[str]:
    indent = " " * len(lead)
    return textwrap.wrap(
        text, WIDTH, initial_indent=lead, subsequent_indent=indent, break_on_hyphens=False
    )


def _findings(report: Report) -> Iterator[str]:
    for finding in report["findings"]:
        text = ": ".join(filter(None, [finding["about"], finding["text"]]))
        yield from _wrap(text, f"{finding['level'].title():9}")
    for note in report["notes"]:
        yield from _wrap(note, f"{'Note':9}")


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(char) in "WF" for char in text)


def _grid(grid: Grid) -> Iterator[str]:
    def words(cell: Cell) -> str:
        return f"{cell.text} ({cell.detail})" if cell.detail else cell.text

    rows = [[cell.text for cell in grid.columns], [cell.detail for cell in grid.columns]]
    rows += [[words(cell) for cell in row] for row in grid.rows]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    for row in filter(any, rows):
        padded = (
            text + " " * (width - _width(text)) for text, width in zip(row, widths, strict=True)
        )
        yield ("  " + "  ".join(padded)).rstrip()
    for note in grid.notes:
        yield from _wrap(note, "  ")
