"""Turns each kind of file into something that DuckDB can scan: columns c0, c1, ... of text."""

import csv
import glob
import gzip
import io
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TextIO

from duckdb import DuckDBPyConnection

from processing import limits
from processing.errors import BadFile, BadInput
from processing.fairness.options import SEPARATORS, Reading
from processing.fairness.tables import layout
from processing.fairness.wording import quoted, quoted_list
from processing.tools import Source
from processing.wording import counted

CHUNK = 2**20
USUAL_PACKING = 25  # gzip shrinks a real table some 3 to 15 times
END = "\x1e"  # a last row of our own. DuckDB lets an unclosed quote swallow the rest unremarked.
_ANY_LENGTH = re.compile(r"VARCHAR|BLOB|JSON|VARIANT|STRUCT|MAP|\[")
ENCODING_HELP = "Name its encoding, such as cp1252 or utf-16 (--encoding), or save it as CSV UTF-8."


@dataclass(frozen=True)
class Scan:
    sql: str  # also gives `extra`, a cell past the header's end; a cell that a row lacks is NULL
    header: list[str]
    header_row: int = 0  # counted from 1, as a spreadsheet does; 0 for Parquet
    head: layout.Rows = field(default_factory=list)  # the first rows below the header
    body: Path | None = None  # the rows below the header, as UTF-8
    separator: str = ","
    typed: frozenset[int] | None = None  # columns stored as numbers; None for a text file
    packed: frozenset[int] = frozenset()  # columns that may be far larger than their file
    whole: bool = True
    sheets: tuple[str, ...] = ()  # the one that was read comes first
    notes: tuple[str, ...] = ()

    def row_number(self, record: int) -> int:
        """The row, as a spreadsheet numbers it, of a record. DuckDB counts no empty lines."""
        if self.body is None:
            return record + 1
        with self.body.open(encoding="utf-8", newline="") as text:
            rows = enumerate(csv.reader(text, delimiter=self.separator), self.header_row + 1)
            try:
                return next(islice((at for at, row in rows if row), record, None))
            except (csv.Error, StopIteration):
                return self.header_row + record + 1


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def scan_file(
    db: DuckDBPyConnection,
    source: Source,
    reading: Reading,
    wanted: Sequence[str],
    scratch: Path,
    most_chars: int | None,
) -> Scan:
    """The content decides the kind of file. With `most_chars`, only its start is read."""
    if source.path.stat().st_size > limits.TABLE_BYTES:
        raise too_large(source.name)
    with source.path.open("rb") as file:
        magic = file.read(4)
    if magic == b"PAR1":
        return _scan_parquet(db, source, most_chars)
    if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        return _scan_workbook(source, reading, wanted, scratch)
    opener = gzip.open if magic.startswith(b"\x1f\x8b") else open
    try:
        if opener is gzip.open and not most_chars:
            _check_unpacked_size(source)
        with opener(source.path, "rt", encoding=reading.encoding) as text:
            assert isinstance(text, io.TextIOWrapper)
            return _scan_text(text, source, reading, wanted, scratch, most_chars)
    except LookupError as error:
        raise BadInput(
            f"{quoted(reading.encoding)} is not a text encoding (--encoding)."
        ) from error
    except UnicodeError as error:
        name = reading.encoding.upper()
        raise BadInput(f"{source.name} is not {name} text. {ENCODING_HELP}") from error
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise BadFile(f"{source.name} is a damaged or unfinished gzip file.") from error
    except csv.Error as error:
        raise BadInput(
            f"{source.name} is not a table: a cell never ends. Look for an unclosed quote."
        ) from error


def _check_unpacked_size(source: Source) -> None:
    """Measure a file that packs unusually well first, which is far quicker than copying it."""
    with source.path.open("rb") as packed, gzip.open(packed) as file:
        while file.read(4 * CHUNK) and file.tell() > USUAL_PACKING * packed.tell():
            if file.tell() > limits.TABLE_BYTES:
                raise too_large(source.name)


def too_large(name: str) -> BadInput:
    return BadFile(f"{name} holds more than {limits.TABLE_BYTES:,} bytes (AISAFE_MAX_TABLE_BYTES).")


def too_many_rows() -> BadInput:
    return BadFile(f"The table has more than {limits.TABLE_ROWS:,} rows (AISAFE_MAX_TABLE_ROWS).")


def _path(path: Path) -> str:
    return literal(glob.escape(str(path.absolute())))


def _scan_parquet(db: DuckDBPyConnection, source: Source, most_chars: int | None) -> Scan:
    file = f"read_parquet({_path(source.path)}, hive_partitioning = false)"
    described = db.execute(f"DESCRIBE FROM {file}").fetchall()
    header = [name for name, *_ in described]
    typed = frozenset(at for at, (_, kind, *_) in enumerate(described) if kind != "VARCHAR")
    ((rows,),) = db.execute(f"SELECT count(*) FROM {file}").fetchall()
    if rows > limits.TABLE_ROWS:
        raise too_many_rows()
    most = most_chars // (8 * len(header)) if most_chars else rows  # at some 8 characters a cell
    limit = f"LIMIT {most}" if most < rows else ""
    cells = ", ".join(f"coalesce(#{at + 1}::VARCHAR, '') c{at}" for at in range(len(header)))
    packed = frozenset(at for at, (_, kind, *_) in enumerate(described) if _ANY_LENGTH.search(kind))
    sql = f"(SELECT {cells}, '' extra FROM {file} {limit})"
    return Scan(sql, header, typed=typed, packed=packed, whole=not limit)


def _scan_workbook(source: Source, reading: Reading, wanted: Sequence[str], scratch: Path) -> Scan:
    from processing.fairness.tables.workbook import read_sheet

    sheet = read_sheet(source, reading.sheet, wanted)
    rows = sheet.texts()
    head = list(islice(rows, layout.HEAD_ROWS))
    at = _header_index(head, source, reading, wanted)
    body = scratch / "body.csv"
    with body.open("w", encoding="utf-8", newline="") as text:
        writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
        writer.writerows(head[at + 1 :])
        writer.writerows(rows)
    notes = []
    if sheet.others:
        others = quoted_list(sheet.others, last="or")
        notes.append(f"The sheet {quoted(sheet.name)} was read, and not {others}.")
    if sheet.hidden_rows:
        hidden = counted(sheet.hidden_rows, "row")
        notes.append(f"Rows that the sheet hides or filters out were read too: {hidden}.")
    return Scan(
        _csv_sql(body, ",", len(head[at]), quotes=True),
        head[at],
        at + 1,
        head[at + 1 :],
        body,
        typed=sheet.typed_columns(),
        sheets=(sheet.name, *sheet.others),
        notes=tuple(notes),
    )


def _scan_text(
    text: TextIO,
    source: Source,
    reading: Reading,
    wanted: Sequence[str],
    scratch: Path,
    most_chars: int | None,
) -> Scan:
    """Copy the rows below the header as UTF-8 with plain line ends, whatever the file had."""
    start = (text.read(CHUNK) + text.readline(CHUNK)).removeprefix("\ufeff")
    if start.count("\0") > len(start) / 4:
        raise UnicodeError
    lines = io.StringIO(start).readlines()
    separator = SEPARATORS.get(reading.separator or "") or layout.find_separator(lines)
    head = layout.split_head(lines, separator)
    at = _header_index(head, source, reading, wanted)
    above = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    header = next(islice(above, at, None))

    body, chunk = scratch / "body.csv", "".join(lines[above.line_num :])
    quotes, size, ends, marks, whole = False, 0, 0, 0, True
    with body.open("w", encoding="utf-8", newline="") as copy:
        while chunk:
            quotes = quotes or '"' in chunk
            size += copy.write(chunk.replace("\ufeff", ""))  # joined files keep each one's mark
            if size > limits.TABLE_BYTES:
                raise too_large(source.name)
            # Only past twice the limit, since some lines are empty or lie within a cell.
            if (
                size > limits.TABLE_ROWS
                and (ends := ends + chunk.count("\n")) > 2 * limits.TABLE_ROWS
            ):
                raise too_many_rows()
            if most_chars:
                marks += chunk.count('"')
                if size >= most_chars and marks % 2 == 0:
                    whole = not text.read(1)
                    break
            chunk = text.read(CHUNK) + text.readline(CHUNK)
        copy.write(f"\n{END}\n")
    sql = _csv_sql(body, separator, len(header), quotes)
    return Scan(sql, header, at + 1, head[at + 1 :], body, separator, whole=whole)


def _header_index(
    head: layout.Rows, source: Source, reading: Reading, wanted: Sequence[str]
) -> int:
    if not any(cell.strip() for row in head for cell in row):
        raise BadFile(f"{source.name} is empty.")
    return layout.find_header(head, wanted, reading.header_row)


def _csv_sql(body: Path, separator: str, width: int, quotes: bool) -> str:
    columns = "".join(f"c{at}: 'VARCHAR', " for at in range(width))
    # DuckDB cannot pad short rows in parallel once a quoted cell holds a line break.
    return (
        f"read_csv({_path(body)}, auto_detect = false, header = false, hive_partitioning = false, "
        f"delim = {literal(separator)}, quote = '\"', escape = '\"', new_line = '\\n', "
        f"columns = {{{columns}extra: 'VARCHAR'}}, nullstr = chr(26), null_padding = true, "
        f"parallel = {not quotes})"
    )
