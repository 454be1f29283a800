"""Measure an XLSX file before calamine opens it.

Calamine holds the rectangle round all cells, however few, and a copy of a shared text for each
cell that names it. So a few kilobytes can ask for gigabytes.
"""

import copy
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any
from xml.etree import ElementTree
from xml.parsers import expat

from processing import limits
from processing.errors import BadFile
from processing.media.collection import open_zip
from processing.tools import Source

CHUNK = 2**22
# Nearly every program writes cells one way, which patterns measure ten times as fast as a parser.
_ODD_CELL = re.compile(rb'c(?<=[<:]c)(?=[\s/>])(?! r="[A-Z]{1,3}\d{1,9}"(?: [st]="\w*")*/?>)')
_ROW = re.compile(rb'c r="[A-Z]+(\d+)"[^>/]*>')  # of a cell that holds something
_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,3})\d+"[^>/]*>')


@dataclass
class _Size:
    rows: int = 1
    columns: int = 26
    shared_chars: int = 0


def check_size(source: Source) -> None:
    with open_zip(source) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise zipfile.BadZipFile
        parts = archive.infolist()
        room = _take(limits.TABLE_BYTES, sum(part.file_size for part in parts), source)
        texts = (part for part in parts if part.filename.lower().endswith("sharedstrings.xml"))
        lengths = [length for part in texts for length in _text_lengths(_chunks(archive, part))]
        for part in parts:  # since any part can be named as a sheet
            size = _by_patterns(_chunks(archive, part), max(lengths, default=0))
            if size is None or size.shared_chars > room:
                size = _by_parser(_chunks(archive, part), lengths, room)
            _take(room, size.shared_chars, source)
            if size.rows * size.columns > limits.SHEET_CELLS:
                raise BadFile(
                    f"A sheet of {source.name} spans {size.rows:,} rows and {size.columns:,} "
                    f"columns, and the limit is {limits.SHEET_CELLS:,} cells "
                    "(AISAFE_MAX_SHEET_CELLS). Delete any stray cells, or save the table as CSV."
                )


def _take(room: int, size_bytes: int, source: Source) -> int:
    if size_bytes > room:
        raise BadFile(
            f"{source.name} unpacks to more than {limits.TABLE_BYTES:,} bytes "
            "(AISAFE_MAX_TABLE_BYTES)."
        )
    return room - size_bytes


def _chunks(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """Calamine would read on past the size that a part declares, so ask for one byte more."""
    longer = copy.copy(part)
    longer.file_size += 1
    with archive.open(longer) as content:
        yield from iter(lambda: content.read(CHUNK), b"")
        if content.tell() != part.file_size:
            raise zipfile.BadZipFile


def _text_lengths(chunks: Iterator[bytes]) -> Iterator[int]:
    parser: Any = ElementTree.XMLPullParser()
    for chunk in chunks:
        parser.feed(chunk)
        for _, element in parser.read_events():
            if element.tag.rpartition("}")[2] == "si":
                yield sum(map(len, element.itertext()))
                element.clear()


@cache
def column_number(letters: str) -> int:
    """A is 1."""
    if len(letters) > 3:
        raise ValueError("No column has such a name.")
    return sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(letters.upper())))


def _by_patterns(chunks: Iterator[bytes], longest_text: int) -> _Size | None:
    """Give the most that a part can hold, or None for a sheet that is written another way."""
    size, is_sheet, is_odd, rest = _Size(), False, False, b""
    for chunk in chunks:
        xml = rest + chunk
        cut = xml.rfind(b"<", -200)  # so that no usual tag lies in two pieces
        xml, rest = (xml[:cut], xml[cut:]) if cut >= 0 else (xml, xml[-20:])
        is_sheet = is_sheet or b"sheetData" in xml
        is_odd = is_odd or bool(_ODD_CELL.search(xml))
        size.rows = max([size.rows, *map(int, set(_ROW.findall(xml)))])
        far = (column_number(letters.decode()) for letters in set(_FAR_COLUMN.findall(xml)))
        size.columns = max([size.columns, *far])
        size.shared_chars += xml.count(b't="s"') * longest_text
    if not is_sheet:
        return _Size()
    return None if is_odd else size


def _by_parser(chunks: Iterator[bytes], lengths: Sequence[int], room: int) -> _Size:
    size, parser = _Size(), expat.ParserCreate()
    down, across, is_shared, value = 0, 0, False, list[str]()

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal down, across, is_shared
        tag = tag.rpartition(":")[2]
        if tag == "row":
            down, across = int(attributes.get("r", down + 1)), 0
        elif tag == "c":
            letters = (address := attributes.get("r", "")).rstrip("0123456789")
            down = int(address.removeprefix(letters) or down)
            across = column_number(letters) or across + 1
            is_shared = attributes.get("t") == "s"
        elif tag in ("v", "is"):
            size.rows, size.columns = max(size.rows, down), max(size.columns, across)
        value.clear()

    def end(tag: str) -> None:
        if is_shared and value and tag.rpartition(":")[2] == "v":
            size.shared_chars += lengths[int("".join(value))]

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = value.append
    for chunk in chunks:
        parser.Parse(chunk)
        if size.shared_chars > room or size.rows * size.columns > limits.SHEET_CELLS:
            break
    return size
