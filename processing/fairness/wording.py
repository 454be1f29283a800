"""How figures and the table's own text are put into sentences."""

from collections.abc import Iterable, Sequence

LONGEST_QUOTE, LONGEST_NAME = 60, 250
GOALS = {"dp": "selection rates", "eo": "error rates"}  # what each goal makes equal
GOAL_TERMS = {"dp": "demographic parity", "eo": "equalised odds"}


def quoted(text: str) -> str:
    text = " ".join(text.split())
    return repr(text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 3] + "...")


def listed(items: Iterable[str], most: int = 8, last: str = "and") -> str:
    shown = list(items)
    if len(shown) > most:
        shown = [*shown[:most], f"{len(shown) - most:,} more"]
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def quoted_list(items: Iterable[str], most: int = 8, last: str = "and") -> str:
    return listed(map(quoted, items), most, last)


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


def points(gap: float) -> str:
    return f"{100 * gap:.1f} points"


def number(value: float) -> str:
    return f"{value:.12g}"


def ratio(value: float) -> str:
    """Two decimals, or more where rounding would lift a ratio under four fifths to 0.80."""
    return f"{min(value, 0.7999):.4f}" if 0.795 <= value < 0.8 else f"{value:.2f}"


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def group_name(parts: Sequence[str]) -> str:
    name = " / ".join(parts)
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 3] + "..."


def part_name(value: str | None) -> str:
    """The name of one job or site of an audit within each."""
    return value or "(empty)"


def columns_name(names: Sequence[str]) -> str:
    return listed(names, most=len(names))
