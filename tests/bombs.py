"""Files that are past a limit, most of them tiny. The tests and a benchmark share them."""

import bz2
import gzip
import io
import struct
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pillow_heif
from PIL import Image

from tests.processing.fairness.workbooks import workbook
from tests.videos import ffmpeg

MIB, GIB = 2**20, 2**30
HEADER = b"sex,hired\n"
SHEET = "xl/worksheets/sheet1.xml"


@dataclass(frozen=True)
class Bomb:
    kind: str  # video, photo, table or archive
    write: Callable[[Path], object]
    refusal: str  # a pattern for the message


BOMBS: dict[str, Bomb] = {}


def bomb(name, refusal):
    kinds = {"video": "mp4 mkv avi", "photo": "png jpg webp heic", "archive": "zip"}
    kind = next((kind for kind, ends in kinds.items() if name.split(".")[-1] in ends), "table")

    def register(write):
        BOMBS[name] = Bomb(kind, write, refusal)
        return write

    return register


def sparse(path, start, size_bytes):
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size_bytes)


def patched(content, mark, offset, new):
    at = content.index(mark) + offset
    return content[:at] + new + content[at + len(new) :]


def clip(path, *options):
    ffmpeg("-f", "lavfi", "-i", "color=s=64x64:r=3:d=1", *options, path)
    return path.read_bytes()


def still(kind, **options):
    pillow_heif.register_heif_opener()
    Image.new("RGB", (64, 64), "grey").save(content := io.BytesIO(), kind, **options)
    return content.getvalue()


# Video


@bomb("over-4-gib.mp4", "AISAFE_MAX_VIDEO_BYTES")
def _(path):
    sparse(path, clip(path), 4 * GIB + 1)


@bomb("says-4-hours.mkv", "AISAFE_MAX_VIDEO_SECONDS")
def _(path):
    clip(path, "-vf", "setpts=N*7200/TB", "-fps_mode", "passthrough")


@bomb("lasts-4-hours-and-does-not-say.mkv", "AISAFE_MAX_VIDEO_SECONDS")
def _(path):
    clip(path, "-vf", "setpts=N*7200/TB", "-fps_mode", "passthrough", "-live", "1")


@bomb("says-16k.avi", "AISAFE_MAX_VIDEO_PIXELS")
def _(path):
    content = patched(clip(path, "-c:v", "mjpeg"), b"strf", 12, struct.pack("<II", 16000, 16000))
    path.write_bytes(content.replace(b"\x08\x00\x40\x00\x40", b"\x08\x3e\x80\x3e\x80"))


@bomb("grows-to-16k.avi", "AISAFE_MAX_VIDEO_PIXELS|damaged near")
def _(path):
    parts = clip(path, "-c:v", "mjpeg").rsplit(b"\x08\x00\x40\x00\x40", 1)
    path.write_bytes(b"\x08\x3e\x80\x3e\x80".join(parts))


@bomb("says-80-million-frames.mp4", "AISAFE_MAX_VIDEO")
def _(path):
    frames = 80_000_000
    content = clip(path, "-c:v", "mjpeg")
    content = patched(content, b"stsz", 8, struct.pack(">II", 1, frames))
    content = patched(content, b"stts", 12, struct.pack(">II", frames, 1))
    path.write_bytes(patched(content, b"stsc", 16, struct.pack(">I", frames)))


# Photos


@bomb("over-512-mib.png", "AISAFE_MAX_PHOTO_BYTES")
def _(path):
    sparse(path, still("PNG"), 512 * MIB + 1)


@bomb("says-4-gigapixels.png", "AISAFE_MAX_PHOTO_PIXELS")
def _(path):
    content = patched(still("PNG"), b"IHDR", 4, struct.pack(">II", 65000, 65000))
    path.write_bytes(patched(content, b"IHDR", 17, struct.pack(">I", zlib.crc32(content[12:29]))))


@bomb("says-4-gigapixels.jpg", "AISAFE_MAX_PHOTO_PIXELS")
def _(path):
    path.write_bytes(patched(still("JPEG"), b"\xff\xc0", 5, struct.pack(">HH", 65000, 65000)))


@bomb("says-268-megapixels.webp", "AISAFE_MAX_PHOTO_PIXELS")
def _(path):
    path.write_bytes(patched(still("WEBP"), b"\x9d\x01\x2a", 3, struct.pack("<HH", 16383, 16383)))


@bomb("says-900-megapixels.heic", "AISAFE_MAX_PHOTO_PIXELS")
def _(path):
    path.write_bytes(patched(still("HEIF"), b"ispe", 8, struct.pack(">II", 30000, 30000)))


# Tables


@bomb("over-1-gib.csv", "AISAFE_MAX_TABLE_BYTES")
def _(path):
    sparse(path, HEADER, GIB + 1)


@bomb("unpacks-to-2-gib.csv.gz", "AISAFE_MAX_TABLE_BYTES")
def _(path):
    mebibyte = gzip.compress((b"f," + b"1" * 1021 + b"\n") * 1024)
    path.write_bytes(gzip.compress(HEADER) + mebibyte * 2048)


@bomb("one-row-too-many.csv", "AISAFE_MAX_TABLE_ROWS")
def _(path):
    path.write_bytes(HEADER + b"f,1\n" * 10_000_001)


@bomb("200-million-rows.csv.gz", "AISAFE_MAX_TABLE_ROWS")
def _(path):
    path.write_bytes(gzip.compress(HEADER) + gzip.compress(b"f,1\n" * 1_000_000) * 200)


@bomb("400-thousand-columns.csv", "AISAFE_MAX_TABLE_COLUMNS")
def _(path):
    path.write_bytes(b"sex,hired" + b",a" * 400_000 + b"\nf,1" + b",1" * 400_000 + b"\n")


def parquet(path, rows, sex):
    with duckdb.connect(config={"threads": 1}) as db:
        table = f"SELECT {sex} sex, 1 hired FROM range({rows})"
        db.execute(f"COPY ({table}) TO '{path}' (FORMAT parquet, COMPRESSION zstd)")


@bomb("one-row-too-many.parquet", "AISAFE_MAX_TABLE_ROWS")
def _(path):
    parquet(path, 10_000_001, "true")


@bomb("one-long-cell-repeated.parquet", "AISAFE_MAX_TABLE_BYTES")
def _(path):
    parquet(path, 100_000, "repeat('f', 12_000)")


def rebuilt(path, change):
    """A small workbook, with its parts changed."""
    rows = [["sex", "hired"], ["f", 1], ["m", 0]]
    with zipfile.ZipFile(io.BytesIO(workbook({"People": rows}))) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    change(parts)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        for name, content in parts.items():
            book.writestr(name, content)


def with_rows(parts, rows):
    parts[SHEET] = parts[SHEET].replace(b"</sheetData>", rows + b"</sheetData>")


FAR_CELLS = {
    "far-cell": b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>',
    "far-cell-in-a-near-row": b'<row r="4"><c r="XFD1048576"><v>1</v></c></row>',
    "far-cell-spelled-oddly": b"<row r = '1048576'><c\tr = 'xfd1048576'><v>1</v></c></row>",
    "far-cell-with-no-address": b'<row r="1048576">' + b"<c><v>1</v></c>" * 16000 + b"</row>",
}
for _name, _rows in FAR_CELLS.items():
    bomb(f"{_name}.xlsx", "AISAFE_MAX_SHEET_CELLS")(
        lambda path, rows=_rows: rebuilt(path, lambda parts: with_rows(parts, rows))
    )


@bomb("far-cell-in-an-odd-place.xlsx", "AISAFE_MAX_SHEET_CELLS")
def _(path):
    def change(parts):
        with_rows(parts, FAR_CELLS["far-cell"])
        parts["xl/chartsheets/a"] = parts.pop(SHEET)
        links = "xl/_rels/workbook.xml.rels"
        parts[links] = parts[links].replace(b"worksheets/sheet1.xml", b"chartsheets/a")

    rebuilt(path, change)


@bomb("one-long-cell-repeated.xlsx", "AISAFE_MAX_TABLE_BYTES")
def _(path):
    def change(parts):
        texts = "xl/sharedStrings.xml"
        parts[texts] = parts[texts].replace(b"<t>f</t>", b"<t>" + b"f" * 32_000 + b"</t>")
        row = b'<row r="%d"><c r="B%d" t="s"><v>2</v></c></row>'
        with_rows(parts, b"".join(row % (at, at) for at in range(4, 100_000)))

    rebuilt(path, change)


def declared(path, size_bytes, name):
    """Have a ZIP's directory give one member another size."""
    content = path.read_bytes()
    at = content.rindex(name.encode()) - 46 + 24
    path.write_bytes(content[:at] + struct.pack("<I", size_bytes) + content[at + 4 :])


@bomb("says-it-unpacks-to-2-gib.xlsx", "AISAFE_MAX_TABLE_BYTES")
def _(path):
    rebuilt(path, lambda parts: None)
    declared(path, 2 * GIB, SHEET)


def understated(path, parts, name, start):
    """A ZIP whose member `name` is `start` by its size and checksum, and 1.5 GiB in fact."""
    packer = zlib.compressobj(wbits=-15)
    packed = packer.compress(start) + packer.flush(zlib.Z_FULL_FLUSH)
    packed += (packer.compress(b"f" * MIB) + packer.flush(zlib.Z_FULL_FLUSH)) * 1536
    with zipfile.ZipFile(path, "w") as archive:
        for other, content in (parts | {name: packed + packer.flush()}).items():
            archive.writestr(other, content)
        entry = archive.getinfo(name)
        entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, len(start)
        entry.CRC = zlib.crc32(start)


@bomb("says-it-is-small.xlsx", "damaged")
def _(path):
    rebuilt(path, (parts := {}).update)
    understated(path, parts, "xl/sharedStrings.xml", b"<sst/>")


# Archives


@bomb("says-it-unpacks-to-9-gib.zip", "AISAFE_MAX_ARCHIVE_BYTES")
def _(path):
    with zipfile.ZipFile(path, "w") as archive:
        for name in "abc":
            archive.writestr(f"{name}/1.png", still("PNG"))
            archive.getinfo(f"{name}/1.png").file_size = 3 * GIB


@bomb("3-million-files.zip", "AISAFE_MAX_ARCHIVE_FILES")
def _(path):
    with zipfile.ZipFile(one := io.BytesIO(), "w") as archive:
        archive.writestr("a/1", b"")
    content = one.getvalue()
    start, end = content.index(b"PK\1\2"), content.index(b"PK\5\6")
    directory = content[start:end] * 3_000_000
    size = struct.pack("<I", len(directory))
    path.write_bytes(content[:start] + directory + patched(content[end:], b"PK", 12, size))


@bomb("bzip2.zip", "compression")
def _(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a/1.png", bz2.compress(bytes(MIB)))
        archive.getinfo("a/1.png").compress_type = zipfile.ZIP_BZIP2
