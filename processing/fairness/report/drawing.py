"""Charts as SVG. Attributes colour them on paper, and report.css recolours them on a screen."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape

WIDTH, HEIGHT = 420, 230  # half a page, and legible on a phone
LEFT, RIGHT, TOP, BOTTOM = 46, 14, 12, 42
COLOURS = ("#0d6e5f", "#c0561a", "#3d63c9", "#a23b8f", "#8a7400", "#1b8db0", "#c23648", "#5d6b66")
LOW_BAR, PLAIN_BAR = 6, 7  # red and grey: the first colours stand for groups in the charts beside
MUTED, GRID, INK = "#56645f", "#dde3df", "#1a2523"
FONTS = "Noto Sans, DejaVu Sans, Helvetica, Arial, Libertinus Serif"
LONGEST_NAME = 40


@dataclass(frozen=True)
class Series:
    points: Sequence[tuple[float, float]]
    labels: Sequence[str] = ()  # for the points, which are then drawn
    level: float | None = None  # a dashed line across, in the series' colour


@dataclass(frozen=True)
class Bar:
    name: str
    share: float
    interval: Sequence[float]
    low: bool
    small: bool


def _svg(title: str, height: float, parts: Sequence[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height:g}" role="img" '
        f'aria-label="{escape(title)}" font-family="{FONTS}" font-size="12">{"".join(parts)}</svg>'
    )


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    legal = "".join(char for char in text if char not in "\ufffe\uffff")  # which XML forbids
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{MUTED}">{escape(legal)}</text>'


def _line(x1: float, y1: float, x2: float, y2: float, kind: str, more: str = "") -> str:
    colour = {"grid": GRID, "level": "currentColor"}.get(kind, INK)
    dashes = 'stroke-dasharray="4 4"' if kind in ("mark", "level") else ""
    ends = f'x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}"'
    return f'<line class="{kind}" {ends} stroke="{colour}" {dashes} {more}/>'


def _coloured(index: int, parts: Sequence[str]) -> str:
    return f'<g class="tint-{index}" color="{COLOURS[index]}">{"".join(parts)}</g>'


def _ticks(low: float, high: float, cover: bool) -> list[float]:
    """Round numbers within a range, or reaching just past it."""
    rough = (high - low) / 5
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough * 0.999)
    first, last = (math.floor, math.ceil) if cover else (math.ceil, math.floor)
    return [at * step for at in range(first(round(low / step, 6)), last(round(high / step, 6)) + 1)]


def _scale(low: float, high: float, start: float, end: float) -> Callable[[float], float]:
    return lambda value: start + (value - low) / (high - low) * (end - start)


def _percent(share: float) -> str:
    return f"{100 * share:.4g}%"


def line_chart(
    title: str,
    series: Sequence[Series],
    x_label: str,
    mark: float | None = None,
    from_zero: bool = True,
    x_share: bool = False,
) -> str:
    """Lines of shares. A dashed upright stands at `mark`, where the slider can move it."""
    xs = [x for own in series for x, _ in own.points] + ([] if mark is None else [mark])
    ys = [y for own in series for _, y in own.points] + [own.level for own in series if own.level]
    low, high = 0 if x_share else min(xs), max(xs)
    if not 1e-9 * max(abs(high), 1e-200) < high - low < math.inf:
        low, high = high / 2 - abs(high) / 2 - 1, high / 2 + abs(high) / 2 + 1
    floor = 0 if from_zero else min(ys)
    y_ticks = _ticks(floor, max(*ys, floor + 0.01), cover=True)
    x, y = (
        _scale(low, high, LEFT, WIDTH - RIGHT),
        _scale(y_ticks[0], y_ticks[-1], HEIGHT - BOTTOM, TOP),
    )
    parts = [_text((LEFT + WIDTH - RIGHT) / 2, HEIGHT - 6, x_label[: LONGEST_NAME + 20])]
    for tick in y_ticks:
        parts += [_line(LEFT, y(tick), WIDTH - RIGHT, y(tick), "grid")]
        parts += [_text(LEFT - 6, y(tick) + 4, _percent(tick), "end")]
    for tick in _ticks(low, high, cover=False):
        parts += [
            _text(x(tick), HEIGHT - BOTTOM + 17, _percent(tick) if x_share else f"{tick:.7g}")
        ]
    parts += [_coloured(at, _series(own, x, y)) for at, own in enumerate(series)]
    if mark is not None:
        span = f'data-span="{low!r} {high!r} {LEFT} {WIDTH - RIGHT}"'
        parts += [_line(x(mark), TOP, x(mark), HEIGHT - BOTTOM, "mark", span)]
    return _svg(title, HEIGHT, parts)


def _series(series: Series, x: Callable[[float], float], y: Callable[[float], float]) -> list[str]:
    places = [(x(across), y(up)) for across, up in series.points]
    path = "M" + "L".join(f"{across:.1f} {up:.1f}" for across, up in places)
    parts = (
        [f'<path d="{path}" fill="none" stroke="currentColor" stroke-width="1.8"/>']
        if places
        else []
    )
    if series.level is not None:
        parts += [_line(LEFT, y(series.level), WIDTH - RIGHT, y(series.level), "level")]
    labels = series.labels or [""] * (len(places) == 1)
    for (across, up), label in zip(places, labels, strict=False):
        radius = 4.5 if label else 2.8
        parts += [f'<circle cx="{across:.1f}" cy="{up:.1f}" r="{radius}" fill="currentColor"/>']
        side = -1 if across > WIDTH / 2 else 1
        parts += [_text(across + 7 * side, up + 16, label, "end" if side < 0 else "start")] * bool(
            label
        )
    return parts


def bar_chart(title: str, bars: Sequence[Bar], mark: float | None) -> str:
    """A bar for each share with its interval, under its name."""
    ticks = _ticks(0, max(0.01, *(bar.interval[1] for bar in bars)), cover=True)
    x, end = _scale(0, ticks[-1], 14, WIDTH - 20), 8 + 36 * len(bars)
    parts = [_line(x(tick), 4, x(tick), end, "grid") for tick in ticks]
    parts += [_text(x(tick), end + 15, _percent(tick)) for tick in ticks]
    for at, bar in enumerate(bars):
        top = 24 + 36 * at
        name = bar.name if len(bar.name) <= LONGEST_NAME else bar.name[: LONGEST_NAME - 1] + "…"
        # The isolates keep a right-to-left name from taking the figure with it.
        label = f"\u2068{name}\u2069: {100 * bar.share:.1f}%{' (small)' * bar.small}"
        box = f'x="{x(0):.1f}" y="{top}" width="{x(bar.share) - x(0):.1f}" height="13" rx="2"'
        fill = f'fill="currentColor" opacity="{0.4 if bar.small else 0.85}"'
        parts += [
            _text(x(0) + 3, top - 5, label, "start"),
            _coloured(LOW_BAR if bar.low else PLAIN_BAR, [f"<rect {box} {fill}/>"]),
        ]
        parts += [_line(x(bar.interval[0]), top + 6.5, x(bar.interval[1]), top + 6.5, "whisker")]
    if mark is not None:
        parts += [_line(x(mark), 4, x(mark), end, "mark")]
    return _svg(title, end + 22, parts)
