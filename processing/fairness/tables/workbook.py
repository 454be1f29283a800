"""The rows of one sheet of an Excel workbook, as text."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from processing.errors import BadFile, BadInput
from processing.fairness.tables.cells import key
from processing.fairness.tables.layout import HEAD_ROWS, named_in
from processing.fairness.tables.sheet_size import check_size
from processing.fairness.tables.sheet_xml import Unseen, find_unseen
from processing.fairness.wording import quoted, quoted_list
from processing.tools import Source

_DOTTED = re.compile(r"\d\.\d{3}")
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    RuntimeError,
    ParseError,
    ExpatError,
    EOFError,
    OSError,  # a damaged ZIP makes zipfile seek before the start
    LookupError,
    ValueError,
)


@dataclass(frozen=True)
class Sheet:
    name: str
    others: tuple[str, ...]
    rows: list[list[Any]]
    hidden_rows: int

    def texts(self) -> Iterator[list[str]]:
        return map(_texts, self.rows)

    def typed_columns(self) -> frozenset[int]:
        """The columns in which no text could pass for a number such as 1.234."""
        return frozenset(
            at
            for at in range(len(self.rows[0]))
            if not any(isinstance(row[at], str) and _DOTTED.search(row[at]) for row in self.rows)
        )


def read_sheet(source: Source, name: str | None, wanted: Sequence[str]) -> Sheet:
    """Open the sheet called `name`, or else the only one with the `wanted` columns."""
    try:
        if zipped := zipfile.is_zipfile(source.path):
            check_size(source)
        with source.path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        chosen = _named(book, name) if name else _choose(book, wanted)
        others = tuple(other for other in book.sheet_names if other != chosen)
        sheet = book.get_sheet_by_name(chosen, load_merged_cells=True)
        unseen = find_unseen(source, chosen) if zipped else Unseen()
        rows = _rows(sheet, errors=unseen.errors)
        hidden = [at for at in unseen.hidden_rows if at < len(rows) and any(_texts(rows[at]))]
        return Sheet(chosen, others, rows, len(hidden))
    except _DAMAGE as error:
        raise BadFile(
            f"{source.name} cannot be opened as an Excel workbook. It may be damaged, locked with "
            "a password or another kind of file. Save it again as XLSX or CSV."
        ) from error


def _named(book: CalamineWorkbook, name: str) -> str:
    for sheet in book.sheet_names:
        if key(sheet) == key(name):
            return sheet
    sheets = quoted_list(book.sheet_names)
    raise BadInput(f"There is no sheet {quoted(name)}. The workbook has {sheets} (--sheet).")


def _choose(book: CalamineWorkbook, wanted: Sequence[str]) -> str:
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if len(visible) < 2:
        return (visible or book.sheet_names)[0]
    matches, heights = {}, {}
    for name in visible:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        head = map(_texts, _rows(sheet, HEAD_ROWS))
        matches[name] = max((named_in(row, wanted) for row in head), default=0)
        heights[name] = sheet.height
    best = [name for name in visible if matches[name] == max(matches.values())]
    if len(best) > 1 and matches[best[0]]:
        raise BadInput(
            f"The sheets {quoted_list(best)} all have these columns. Choose one (--sheet)."
        )
    return max(best, key=heights.__getitem__)


def _rows(
    sheet: CalamineSheet, most: int | None = None, errors: dict[tuple[int, int], str] | None = None
) -> list[list[Any]]:
    if not sheet.height:
        return []
    rows = sheet.to_python(skip_empty_area=False, nrows=most)
    for (down, across), text in (errors or {}).items():
        rows[down][across] = text
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:  # a merged cell speaks for each row that it spans
            row[left : left + 1] = rows[top][left : left + 1]
    margin = sheet.start[1] if sheet.start else 0
    return [row[margin:] for row in rows] if margin else rows


def _texts(row: list[Any]) -> list[str]:
    # Excel keeps 15 digits, so a computed 0.7999999999999999 is the 0.8 that its user sees.
    return [f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in row]
