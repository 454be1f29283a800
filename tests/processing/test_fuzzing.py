"""Damaged files, made from good ones with a fixed seed, are either read or refused in one line.

AISAFE_FUZZ=20 tries twenty times as many.
"""

import gzip
import io
import json
import os
import random
import re
import zipfile
from contextlib import suppress

import pytest

from aisafe_web.live import wire
from processing.errors import UserError
from processing.fairness.fix.mitigate import mitigate_file
from processing.fairness.fix.rescore import rescore_file
from processing.fairness.options import MODEL_FILE, MitigateOptions, Reading, RescoreOptions
from processing.fairness.preview import preview
from processing.fairness.sample import write_sample
from processing.media import mp4_index
from processing.models import cards, store
from tests import bombs, capped, videos
from tests.processing.fairness.workbooks import workbook

EFFORT = int(os.environ.get("AISAFE_FUZZ", 1))
TABLE = 'Export\nsex,hired,pay,note\nf,1,"1,200.50",a\nm,0,85%,"b\nc"\nf,0,(3),\nTotal,1,,\n'
SPLINTERS = [
    *(b"\0", b"\xff" * 4, b"\x7f\xff\xff\xff", bytes(4), b'"', b",", b";", b"\t", b"\n", b"\r"),
    *(b"-", b"0", b"9" * 30, b"1e999", b"NaN", b"'", b"<", b"\x1a", b"\x1e", b"\xef\xbb\xbf"),
    *("²٣İß".encode(), b"%", b".", b" "),
]
VALUES = [None, True, -1, 0, 1e308, 1e-320, 10**400, "", "x", "\0", "\ud800", [], [[]], {}, [0, 0]]


def damaged(content, chance):
    for _ in range(chance.choice([1, 1, 2, 4])):
        at = chance.randrange(len(content) + 1)
        start = chance.randrange(len(content) + 1)
        new = chance.choice(
            [chance.choice(SPLINTERS), chance.randbytes(1), content[start:][:20], b""]
        )
        gone = chance.choice([len(new)] * 4 + [0, 0, 1, 8, len(content)])
        content = content[:at] + new + content[at + gone :]
    return content


def damaged_inside(content, chance):
    """Change a ZIP's member and keep its checksums right, so that the damage is reached."""
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(made := io.BytesIO(), "w") as new,
    ):
        target = chance.choice(
            [name for name in old.namelist() if re.search("sheet|book|Str", name)]
        )
        for name in old.namelist():
            part = old.read(name)
            if name == target:
                spot = chance.choice(list(re.finditer(rb'(?<==")[^"]*|(?<=>)[^<]+|<[^>]*>', part)))
                other = chance.choice([b"", b"e", b"s", b"-1", b"A0", b"Z9:A1", *SPLINTERS])
                part = part[: spot.start()] + other + part[spot.end() :]
            new.writestr(name, part)
    return made.getvalue()


def damaged_json(content, chance):
    """Keep it JSON, with one value changed or gone."""
    holder = data = json.loads(content)
    while True:
        key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (holder[key] and isinstance(holder[key], dict | list)) or chance.random() < 0.2:
            break
        holder = holder[key]
    holder[key] = chance.choice(VALUES)
    if chance.random() < 0.1:
        del holder[key]
    return json.dumps(data).encode()


def fuzz(read, content, path, rounds, damage=damaged):
    path.write_bytes(content)
    read(videos.source(path))  # the undamaged file is good
    faults, refusals = {}, 0
    for seed in range(rounds * EFFORT):
        path.write_bytes(damage(content, random.Random(seed)))
        try:
            read(videos.source(path))
        except UserError as error:
            refusals += 1
            str(error).encode()
        except BaseException as error:  # a panic in a Rust library is no Exception
            faults.setdefault(repr(error)[:120], seed)
    assert faults == {}
    assert refusals


def read_and_preview(source):
    with suppress(UserError):
        json.dumps(preview(source, Reading()), allow_nan=False)
    json.dumps(capped.read_table(source), allow_nan=False)


def test_text_tables(tmp_path):
    (tmp_path / "a.csv").write_text("sex,hired,note\n\x1a,1,a\nf,0,b\nm,0,c\n")
    read_and_preview(videos.source(tmp_path / "a.csv"))  # which DuckDB gives as missing cells
    fuzz(read_and_preview, TABLE.encode(), tmp_path / "a.csv", 20)
    fuzz(capped.read_table, gzip.compress(TABLE.encode(), mtime=0), tmp_path / "a.gz", 10)


@pytest.mark.parametrize("damage", [damaged, damaged_inside])
def test_workbooks(tmp_path, damage):
    def finish(sheet):
        sheet.set_row(2, None, None, {"hidden": True})
        sheet.merge_range("E2:E3", "both")
        sheet.write_formula("D3", "=1/0", None, "#DIV/0!")

    content = workbook({"People": [["sex", "hired", "a", "b"], ["f", 1], ["m", 0]]}, finish)
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(same := io.BytesIO(), "w") as new,
    ):
        for name in sorted(set(old.namelist()) - {"docProps/core.xml"}):  # which holds the time
            new.writestr(zipfile.ZipInfo(name), old.read(name), zipfile.ZIP_DEFLATED)
    fuzz(capped.read_table, same.getvalue(), tmp_path / "a.xlsx", 40, damage)


def test_parquet(tmp_path):
    bombs.parquet(path := tmp_path / "a.parquet", 5, "'f' || (range % 2)")
    fuzz(capped.read_table, path.read_bytes(), path, 15)


def test_a_fixs_model(tmp_path):
    rows = write_sample(tmp_path / "all.csv").read_text().splitlines(keepends=True)
    (table := tmp_path / "few.csv").write_text("".join(rows[:800]))
    options = MitigateOptions(group=("sex",), label="succeeded", goal="dp", repair=True)
    mitigate_file(videos.source(table), options, tmp_path)

    def score(model):
        rescore_file(videos.source(table), model, RescoreOptions(), tmp_path)

    fuzz(score, (tmp_path / MODEL_FILE).read_bytes(), tmp_path / "m.json", 25, damaged_json)


@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIF"])
def test_photos(tmp_path, kind):
    exif = b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"  # turned
    fuzz(capped.read_photo, bombs.still(kind, exif=exif), tmp_path / "a", 150)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_videos(tmp_path, name):
    def read(source):
        mp4_index.is_oversized(source.path)
        capped.read_video(source)

    content = bombs.clip(tmp_path / name, "-fflags", "+bitexact", "-threads", "1")
    fuzz(read, content, tmp_path / name, 80)


def test_archives(tmp_path):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name in ("cats/1.png", "dögs/2.png"):
            archive.writestr(zipfile.ZipInfo(name), b"purr" * 9, zipfile.ZIP_DEFLATED)

    def read(source):
        with suppress(*capped.collection.UNREADABLE):  # which a member's reader must expect
            capped.read_archive(source)

    fuzz(read, content.getvalue(), tmp_path / "a.zip", 1000)


def test_a_recognisers_card(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "folder", lambda: tmp_path)
    (tmp_path / "a.onnx").touch()
    cards.Card("A", "a.onnx", "check", 0.5, centre=(0.1, 0.2)).save()
    path = tmp_path / f"a{cards.SUFFIX}"

    def read(source):
        (card,) = cards.added()
        assert card.describe() and card.side_px > 0 and sum(card.centre) is not None

    fuzz(read, path.read_bytes(), path, 200, damaged_json)


def test_live_messages(tmp_path):
    def read(source):
        wire.Chunk.unpack(content := source.path.read_bytes())
        wire.parse_note(content.decode(errors="replace"))

    fuzz(read, b'{"type": "start", "bpm": 65}', tmp_path / "a", 300)
