"""An open table: its rows of data, without the titles, totals and empty rows round them."""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from processing import limits
from processing.errors import BadInput
from processing.fairness.options import Reading
from processing.fairness.tables.cells import name_key, tidy
from processing.fairness.tables.formats import END, Scan, scan_file, too_large, too_many_rows
from processing.fairness.tables.layout import column_names, holds_units
from processing.fairness.wording import quoted, quoted_list
from processing.tools import Source
from processing.wording import counted

DATABASE = {
    "memory_limit": "700MB",  # DuckDB spills to disk past this, which leaves the rest to numpy
    "threads": min(4, os.cpu_count() or 1),  # each holds buffers of its own
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}
_TOTAL = (
    r"(?i)\s*(((grand|sub)[ -]?|.* )?totals?|sum|summe|gesamt|average|mean|合计|合計)"
    r"\s*(\(.*\d.*\))?\s*:?\s*"
)
TOTAL_COLUMNS = 4  # a row of totals says so in its first filled cell, near the left
FOOTER_ROWS = 10  # notes below a table are a few lines


class Kind(IntEnum):
    DATA = 0
    EMPTY = 1
    HEADER = 2  # the header again, where files were joined
    TOTAL = 3  # starts with a word such as Total
    SUBTOTAL = 4  # starts with Total, and has an empty cell
    REMARK = 5  # a line of text with no separator in it
    SHORT = 6
    LONG = 7
    UNITS = 8  # right below the header
    END = 9


class Table:
    """Columns of text in DuckDB. SQL sees only names of our own, and cells as parameters."""

    def __init__(self, db: duckdb.DuckDBPyConnection, scan: Scan, reading: Reading) -> None:
        self.db, self.scan, self.reading = db, scan, reading
        self.names = column_names(scan.header)
        self.notes = list(scan.notes)
        self.rows = 0

    def find(self, name: str) -> str:
        """The table's own spelling of a column's name."""
        if tidy(name) in self.names:
            return tidy(name)
        wanted = name_key(name)
        found = [
            own
            for own, cell in zip(self.names, self.scan.header, strict=True)
            if wanted and wanted in (name_key(own), name_key(cell))
        ]
        if len(found) > 1:
            raise BadInput(
                f"The header repeats {quoted(name)}. Choose {quoted_list(found, last='or')}, "
                "counting from the left, or rename a column."
            )
        if not found:
            raise BadInput(
                f"There is no column {quoted(name)}. The table has {quoted_list(self.names, 30)}."
            )
        return found[0]

    def cell(self, name: str) -> str:
        """The SQL for a column."""
        return f"c{self.names.index(self.find(name))}"

    def query(self, sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
        return self.db.execute(sql, parameters).fetchall()

    def array(self, expression: str, *parameters: Any) -> np.ndarray:
        """An expression's value for each row, in the file's order."""
        found = self.db.execute(f"SELECT {expression} v FROM data", parameters).fetchnumpy()
        return np.asarray(found["v"])

    def example(self, name: str, condition: str, *parameters: Any) -> str:
        """Words for the first cell of a column that meets a condition."""
        sql = f"SELECT record, {self.cell(name)} FROM data WHERE {condition} LIMIT 1"
        ((record, text),) = self.query(sql, *parameters)
        return f"{quoted(text)} in row {self.scan.row_number(record):,}"

    def keep(self, name: str, spellings: Sequence[str]) -> None:
        self.query(
            f"UPDATE cells SET kept = false WHERE {self.cell(name)} NOT IN (SELECT unnest(?))",
            list(spellings),
        )
        ((self.rows,),) = self.query("SELECT count(*) FROM data")

    def empty(self, name: str, spellings: Sequence[str]) -> None:
        cell = self.cell(name)
        self.query(
            f"UPDATE cells SET {cell} = '' WHERE {cell} IN (SELECT unnest(?::VARCHAR[]))",
            list(spellings),
        )

    def load(self, names: Sequence[str]) -> None:
        wanted = list(dict.fromkeys(map(self.cell, names)))
        self._check_size([f"c{at}" for at in self.scan.packed if f"c{at}" in wanted])
        cells = ", ".join(f"coalesce({cell}, '') {cell}" for cell in wanted)
        self.query(
            f"CREATE TABLE cells AS SELECT ({self._kind_sql()})::TINYINT kind, true kept, {cells} "
            f"FROM {self.scan.sql}",
            _TOTAL,
            *self.scan.header[:2],
        )
        self.query("CREATE VIEW data AS SELECT rowid record, * FROM cells WHERE kind = 0 AND kept")
        self._settle_kinds()
        ((self.rows,),) = self.query("SELECT count(*) FROM data")
        if self.rows > limits.TABLE_ROWS:
            raise too_many_rows()
        if not self.rows:
            raise BadInput("The table has a header but no rows of data.")

    def _check_size(self, cells: Sequence[str]) -> None:
        """Parquet stores a repeated cell once, so a small file can hold any amount of text."""
        if cells:
            sizes = ", ".join(f"coalesce(sum(strlen({cell})), 0)" for cell in cells)
            if sum(self.query(f"SELECT {sizes} FROM {self.scan.sql}")[0]) > limits.TABLE_BYTES:
                raise too_large("The table")

    def _kind_sql(self) -> str:
        cells = [f"c{at}" for at in range(len(self.names))]
        last = max(at for at, cell in enumerate(self.scan.header) if cell.strip())
        repeats = " AND ".join(f"{cell} = ${at}" for at, cell in enumerate(cells[:2], 2))
        filled = ", ".join(f"nullif({cell}, '')" for cell in cells[:TOTAL_COLUMNS])
        first = f"coalesce({filled})"
        # Cheap tests stand before each costly one, since nearly every row is data.
        return f"""CASE
            WHEN c0 = '{END}' THEN {Kind.END}
            WHEN extra <> '' AND trim(extra) <> '' THEN {Kind.LONG}
            WHEN (c0 IS NULL OR c0 < '!' OR c0 > '~')
                AND regexp_full_match(concat({", ".join(cells)}), '[\\s\\pZ\\pC]*')
                THEN {Kind.EMPTY}
            WHEN {repeats} THEN {Kind.HEADER}
            WHEN c{min(last, 1)} IS NULL THEN {Kind.REMARK}
            WHEN (c0 > '9' OR c0 = '') AND regexp_full_match({first}, $1) THEN CASE
                WHEN {first} ILIKE '%total%' AND '' IN ({", ".join(cells[: last + 1])})
                THEN {Kind.SUBTOTAL} ELSE {Kind.TOTAL} END
            WHEN c{last} IS NULL THEN {Kind.SHORT}
            ELSE {Kind.DATA} END"""

    def _settle_kinds(self) -> None:
        """Refuse ragged rows. Pass over totals and remarks only where they cannot be data."""
        if self.scan.head and holds_units(self.scan.head[0]):
            self.query(f"UPDATE cells SET kind = {Kind.UNITS} WHERE rowid = 0")
        found = self.query("SELECT kind, count(*), min(rowid), max(rowid) FROM cells GROUP BY kind")
        count = {kind: rows for kind, rows, _, _ in found}
        first = {kind: record for kind, _, record, _ in found}
        end = next((last for kind, _, _, last in found if kind == Kind.DATA), -1)

        def footer(kind: Kind) -> bool:
            return first[kind] > end and count[kind] <= FOOTER_ROWS

        if self.scan.typed is None and Kind.END not in count:
            row = self.scan.row_number(max((last for *_, last in found), default=0))
            raise BadInput(f"A quote that opens in row {row:,} or the next is never closed.")
        ragged = [kind for kind in (Kind.LONG, Kind.SHORT) if kind in count]
        ragged += [Kind.REMARK] if Kind.REMARK in count and not footer(Kind.REMARK) else []
        if ragged:
            row = self.scan.row_number(first[ragged[0]])
            raise _ragged(row, "more" if ragged[0] == Kind.LONG else "fewer", self.scan)
        if Kind.TOTAL in count and not footer(Kind.TOTAL):
            self.query(f"UPDATE cells SET kind = {Kind.DATA} WHERE kind = {Kind.TOTAL}")
            del count[Kind.TOTAL]
        what = {Kind.HEADER: "the header again", Kind.REMARK: "a remark below the table"}
        what[Kind.UNITS] = "units"
        for kind in sorted(count.keys() - {Kind.DATA, Kind.EMPTY, Kind.END}):
            self.notes.append(
                f"Passed over as {what.get(kind, 'totals')}: {counted(count[kind], 'row')}, "
                f"from row {self.scan.row_number(first[kind]):,}."
            )


def _ragged(row: int, more: str, scan: Scan) -> BadInput:
    return BadInput(
        f"Row {row:,} has {more} cells than the {len(scan.header)} of the header in row "
        f"{scan.header_row}. Mend that row (a cell that holds {scan.separator!r} needs quotes), "
        "or name the header's row (--header-row) or the separator (--separator)."
    )


@contextmanager
def open_table(
    source: Source,
    reading: Reading,
    wanted: Sequence[str],
    folder: Path | None,
    *,
    every_column: bool = False,
    most_chars: int | None = None,
) -> Iterator[Table]:
    """Open the table that has the `wanted` columns. A working copy lies in `folder` meanwhile."""
    with (
        tempfile.TemporaryDirectory(prefix="table-", dir=folder) as scratch,
        duckdb.connect(config={**DATABASE, "temp_directory": scratch}) as db,  # type: ignore[dict-item]
    ):
        db.execute("SET enable_progress_bar = false")
        scan = None
        try:
            scan = scan_file(db, source, reading, wanted, Path(scratch), most_chars)
            table = Table(db, scan, reading)
            for name in wanted:
                table.find(name)
            table.load(table.names if every_column else wanted)
        except duckdb.Error as error:
            raise _unreadable(source, scan, error) from None  # DuckDB's message quotes cells
        try:
            yield table
        except duckdb.OutOfMemoryException as error:
            raise _unreadable(source, scan, error) from None


def _unreadable(source: Source, scan: Scan | None, error: duckdb.Error) -> BadInput:
    if isinstance(error, duckdb.OutOfMemoryException):
        return BadInput(f"{source.name} has rows too wide to read. Save it with fewer columns.")
    if scan is None or scan.body is None:
        return BadInput(f"{source.name} is a damaged or unfinished Parquet file.")
    line = re.search(r"Line: (\d+)", str(error))
    row = scan.header_row + (int(line[1]) if line else 1)
    if "Expected Number of Columns" in str(error):
        return _ragged(row, "more", scan)
    return BadInput(
        f"Row {row:,} of {source.name} cannot be read: a quote is stray or never closed, "
        "or the row is over 2 MB long."
    )
