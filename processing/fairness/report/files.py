"""Writes a report's files. Each writer is imported only if its format is wanted."""

import json
from collections.abc import Sequence
from pathlib import Path

from processing.tools import Report, ResultFile


def write_reports(report: Report, folder: Path, formats: Sequence[str]) -> tuple[ResultFile, ...]:
    paths = [folder / f"report.{suffix}" for suffix in formats]
    for path in paths:
        _write(report, path)
    return tuple(map(ResultFile, paths))


def _write(report: Report, path: Path) -> None:
    from processing.fairness.report.outlines import outline

    match path.suffix:
        case ".json":
            path.write_text(json.dumps(report, allow_nan=False, ensure_ascii=False), "utf-8")
        case ".html":
            from processing.fairness.report.html import page

            path.write_text(page(outline(report)), "utf-8", newline="\n")
        case ".pdf":
            from processing.fairness.report.pdf import pdf

            path.write_bytes(pdf(outline(report)))
        case ".xlsx":
            from processing.fairness.report.spreadsheet import write_workbook

            write_workbook(report, path)
