"""A report as HTML: a fragment for the web app, or one page that needs nothing else."""

import base64
import hashlib
import json
from collections.abc import Iterable
from html import escape
from pathlib import Path

from processing.fairness.report.blocks import (
    Block,
    Cell,
    Chart,
    Charts,
    Document,
    Facts,
    Findings,
    Grid,
    Section,
    Slider,
    Text,
)

STATIC = Path(__file__).with_name("static")


def fragment(document: Document) -> str:
    return f'<div class="report">{_blocks(document.sections, 2)}</div>'


def page(document: Document) -> str:
    style = "".join((STATIC / name).read_text("utf-8") for name in ("page.css", "report.css"))
    script = (STATIC / "slider.js").read_text("utf-8")
    policy = f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}"
    title, subtitle = escape(document.title), escape(document.subtitle)
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f"<title>{title}: {subtitle}</title><style>{style}</style></head>"
        f"<body><main><header><h1>{title}</h1><p>{subtitle}</p></header>{fragment(document)}</main>"
        f'<script type="module">{script}</script></body></html>\n'
    )


def _digest(code: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"


def _blocks(blocks: Iterable[Block], depth: int) -> str:
    return "\n".join(_block(block, depth) for block in blocks)


def _block(block: Block, depth: int) -> str:
    match block:
        case Section(title, blocks, folded=True):
            inner = _blocks(blocks, depth + 1)
            return (
                f"<details><summary>{escape(title)}</summary><section>{inner}</section></details>"
            )
        case Section(title, blocks):
            heading = f"<h{depth}>{escape(title)}</h{depth}>"
            return f"<section>{heading}{_blocks(blocks, depth + 1)}</section>"
        case Text(text, quiet):
            return f'<p class="{"quiet" * quiet}">{escape(text)}</p>'
        case Findings(items):
            return f'<ul class="findings">{"".join(map(_finding, items))}</ul>'
        case Facts(items):
            pairs = (f"<dt>{escape(term)}</dt><dd>{escape(text)}</dd>" for term, text in items)
            return f"<dl>{''.join(pairs)}</dl>"
        case Grid():
            return _grid(block)
        case Charts(charts):
            return f'<div class="charts">{"".join(map(_chart, charts))}</div>'
        case Slider(data):
            return f'<threshold-slider data-sweep="{escape(json.dumps(data))}"></threshold-slider>'


def _finding(finding: dict[str, str]) -> str:
    level, text = escape(finding["level"]), escape(finding["text"])
    return f'<li class="{level}"><strong>{level.title()}</strong><span>{text}</span></li>'


def _cell(cell: Cell, scope: str = "") -> str:
    tag, attributes = ("th", f' scope="{scope}"') if scope else ("td", "")
    attributes += f' class="{cell.tone}"' if cell.tone else ""
    detail = f" <small>{escape(cell.detail)}</small>" if cell.detail else ""
    return f"<{tag}{attributes}>{escape(cell.text)}{detail}</{tag}>"


def _grid(grid: Grid) -> str:
    head = "".join(_cell(cell, "col") for cell in grid.columns)
    rows = (_cell(row[0], "row") + "".join(map(_cell, row[1:])) for row in grid.rows)
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    notes = _blocks((Text(note, quiet=True) for note in grid.notes), 0)
    return f'<div class="grid"><div class="scroll" tabindex="0">{table}</div>{notes}</div>'


def _chart(chart: Chart) -> str:
    keys = (f'<li><i class="tint-{at}"></i>{escape(n)}</li>' for at, n in enumerate(chart.legend))
    legend = f'<ul class="legend">{"".join(keys)}</ul>' if chart.legend else ""
    note = f'<p class="quiet">{escape(chart.note)}</p>' if chart.note else ""
    if chart.numbers:
        note += f"<details><summary>Show as a table</summary>{_grid(chart.numbers)}</details>"
    return (
        f"<figure><figcaption>{escape(chart.title)}</figcaption>{chart.svg}{legend}{note}</figure>"
    )
