"""The CSV file of new scores, which lines up with the table by its `row` column."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from processing.csv_files import inert
from processing.fairness.tables.table import Table

BATCH = 50_000


def decided(scores: np.ndarray, threshold: float) -> np.ndarray:
    return np.where(np.isnan(scores), np.nan, scores >= threshold)


def write_scores(
    path: Path, table: Table, copied: Sequence[str], added: Mapping[str, np.ndarray]
) -> None:
    """Write each row's place among the rows of data, its `copied` cells and its `added` numbers."""
    names = list(dict.fromkeys(map(table.find, copied)))
    taken = {"row", *added}
    header = [f"{name} (original)" if name.lower() in taken else name for name in names]
    cells = "".join(f", {table.cell(name)}" for name in names)
    numbered = "SELECT row_number() OVER () place, * FROM cells WHERE kind = 0"
    table.db.execute(f"SELECT place{cells} FROM ({numbered}) WHERE kept")
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark
        writer = csv.writer(file)
        writer.writerow(["row", *map(inert, header), *added])
        for start in range(0, table.rows, BATCH):
            places, *texts = zip(*table.db.fetchmany(BATCH), strict=True)
            numbers = [
                map(_spell, values[start : start + BATCH].tolist()) for values in added.values()
            ]
            safe = [(inert(text or "") for text in column) for column in texts]
            writer.writerows(zip(places, *safe, *numbers, strict=True))


def _spell(value: float) -> str:
    return "" if value != value else repr(float(value)).removesuffix(".0")
