"""Each limit at its real value, in a process that may have 1 GiB. benchmarks/ has the times."""

import os
import re
import subprocess
import sys
import tempfile
import tracemalloc
import zipfile
from pathlib import Path

import pytest

from processing.tools import Source
from tests import bombs, capped, checkout
from tests.processing.fairness.workbooks import workbook


@pytest.mark.parametrize("kind", capped.READERS)
def test_a_file_past_a_limit_is_refused_by_name_within_1_gib(kind):
    chosen = {name: bomb for name, bomb in bombs.BOMBS.items() if bomb.kind == kind}
    with tempfile.TemporaryDirectory() as folder:
        for name, bomb in chosen.items():
            bomb.write(Path(folder, name))
        said = subprocess.check_output(
            [sys.executable, "-m", "tests.capped", kind, *(Path(folder, n) for n in chosen)],
            cwd=checkout.ROOT,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each thread sets memory aside
            text=True,
        )
    lines = dict(zip(chosen, said.splitlines(), strict=True))
    assert {n: line for n, line in lines.items() if not re.search(chosen[n].refusal, line)} == {}


def test_a_zip_member_is_not_unpacked_past_the_size_that_it_declares(tmp_path):
    bombs.understated(path := tmp_path / "a.zip", {}, "a/1.txt", b"small")
    tracemalloc.start()
    try:
        assert capped.read_archive(Source(path, path.name)) == [b"small"]
        assert tracemalloc.get_traced_memory()[1] < 2**24
    finally:
        tracemalloc.stop()


def test_a_workbook_with_a_picture_and_cells_that_have_no_address_is_read(tmp_path):
    def change(parts):
        parts[bombs.SHEET] = re.sub(rb' r="\w+"', b"", parts[bombs.SHEET])
        parts["xl/media/image1.png"] = b"\x89PNG<c \0"

    bombs.rebuilt(path := tmp_path / "a.xlsx", change)
    assert capped.read_table(Source(path, path.name))["rows"] == 2


def test_one_long_note_does_not_make_a_workbook_too_large(tmp_path):
    rows = [["sex", "hired", "note"], ["f", 1, "a" * 32_000], *[["m", 0, "b"]] * 17_000]
    (path := tmp_path / "a.xlsx").write_bytes(workbook({"People": rows}))
    assert zipfile.ZipFile(path).read(bombs.SHEET).count(b't="s"') * 32_000 > 2**30
    assert capped.read_table(Source(path, path.name))["rows"] == 17_001
