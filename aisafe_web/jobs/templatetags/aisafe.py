"""Filters for figures, so that every page words them alike."""

from typing import Any

from django import template

from aisafe_web import quota
from processing import verdicts

register = template.Library()


@register.filter
def size(size_bytes: int) -> str:
    return quota.in_words(size_bytes)


@register.filter
def percent(share: float) -> str:
    return f"{round(share * 100, 1 if share < 0.01 else 0):g}%"


@register.filter
def clock(time_s: float) -> str:
    minutes, seconds = divmod(round(time_s), 60)
    if minutes < 60:
        return f"{minutes}:{seconds:02}"
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


@register.filter
def spans(spans_s: list[tuple[float, float]]) -> str:
    ends = (dict.fromkeys(map(clock, span)) for span in spans_s)  # once, if both read the same
    return ", ".join("–".join(each) for each in ends)


@register.filter
def verdict_title(verdict: str) -> str:
    return verdicts.in_words(verdict).capitalize()


@register.filter
def words(name: str) -> str:
    """Turn a report's key or an option's choice into a label."""
    spaced = str(name).replace("_", " ")
    return spaced[:1].upper() + spaced[1:]


@register.filter
def lookup(mapping: Any, key: Any) -> Any:
    """Read a report's mapping, whose keys JSON has made text."""
    return mapping.get(str(key)) if isinstance(mapping, dict) else None


@register.filter
def having_face(readings: Any, number: int) -> Any:
    """Pick one face's entry from a report's list."""
    return next((reading for reading in readings or () if reading["face"] == number), None)


@register.filter
def pairs(value: Any) -> list[tuple[str, Any]]:
    """Give a mapping's items, even when one of its keys is called "items"."""
    return list(value.items()) if isinstance(value, dict) else []


@register.filter
def is_list(value: Any) -> bool:
    return isinstance(value, list)
