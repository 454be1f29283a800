"""A report as PDF. Typst gets the blocks as JSON, so no text can become its markup."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any

import typst

from processing.fairness.report.blocks import Document, Slider
from processing.fairness.report.drawing import COLOURS, FONTS

TEMPLATE = Path(__file__).with_name("report.typ")


def pdf(document: Document) -> bytes:
    data = {"document": document, "colours": COLOURS, "fonts": FONTS.split(", ")}
    made = typst.compile(str(TEMPLATE), sys_inputs={"data": json.dumps(data, default=_plain)})
    assert isinstance(made, bytes)
    return made


def _plain(block: Any) -> dict[str, Any]:
    names = [] if isinstance(block, Slider) else [field.name for field in fields(block)]
    printed = {name: getattr(block, name) for name in names if name != "numbers"}
    return {"kind": type(block).__name__, **printed}
