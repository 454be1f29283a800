"""What calamine does not tell of an XLSX file: its error cells and hidden rows."""

import zipfile
from dataclasses import dataclass, field
from xml.etree import ElementTree

from processing.fairness.tables.sheet_size import column_number
from processing.tools import Source

CHUNK = 2**22
_MARKS = (b't="e"', b'hidden="1"', b'hidden="true"')


@dataclass(frozen=True)
class Unseen:
    errors: dict[tuple[int, int], str] = field(default_factory=dict)  # by row and column, from 0
    hidden_rows: frozenset[int] = frozenset()


def find_unseen(source: Source, sheet: str) -> Unseen:
    """A sheet's error cells, such as #DIV/0!, which calamine gives as empty; and hidden rows."""
    errors, hidden = {}, set()
    with zipfile.ZipFile(source.path) as archive:
        part = _part_of(archive, sheet)
        if not _has_marks(archive, part):  # parsing takes ten times as long as this search
            return Unseen()
        with archive.open(part) as xml:
            down = -1
            for _, row in ElementTree.iterparse(xml):
                if row.tag.rpartition("}")[2] != "row":
                    continue
                down, across = int(row.get("r", down + 2)) - 1, -1
                if row.get("hidden") in ("1", "true"):
                    hidden.add(down)
                for cell in row:
                    letters = cell.get("r", "").rstrip("0123456789")
                    across = column_number(letters) - 1 if letters else across + 1
                    if cell.get("t") == "e":
                        errors[down, across] = cell.findtext("{*}v") or "#VALUE!"
                row.clear()
    return Unseen(errors, frozenset(hidden))


def _part_of(archive: zipfile.ZipFile, name: str) -> str:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    sheet = {own.get("name"): own for own in book.iterfind(".//{*}sheet")}[name]
    link = {tag.rpartition("}")[2]: value for tag, value in sheet.items()}["id"]
    target = {own.get("Id"): own.get("Target", "") for own in links}[link]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _has_marks(archive: zipfile.ZipFile, part: str) -> bool:
    text = b""
    with archive.open(part) as xml:
        while chunk := xml.read(CHUNK):
            text = text[-max(map(len, _MARKS)) :] + chunk
            if any(mark in text for mark in _MARKS):
                return True
    return False
