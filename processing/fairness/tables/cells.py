"""When two spellings are the same value, and which values say nothing."""

import csv
import re
import unicodedata
from collections.abc import Iterable

MISSING = frozenset({"", "na", "n/a", "n.a", "#n/a", "nan", "null", "<na>", "?", "-", "–", "—"})
YES = frozenset({"1", "true", "yes", "y", "t"})
NO = frozenset({"0", "false", "no", "n", "f"})
# What a spreadsheet shows for a broken formula. #N/A is not one: it says that there is no value.
FORMULA_ERROR = re.compile(r"#(div/\d|ref|value|num|null|spill|calc)!|#name\?")

_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff\u00ad]")
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_WHOLE_NUMBER = re.compile(r"([-+]?\d+)[.,]00?")
_EXPONENT = re.compile(r"[-+]?\d\.?\d*e[-+]\d\d?")
_TYPOGRAPHY = str.maketrans("‘’“”‐–−", "''\"\"---")


def tidy(text: str) -> str:
    """The text as it should be shown: composed accents, single spaces, nothing invisible."""
    return _BLANKS.sub(" ", _INVISIBLE.sub("", unicodedata.normalize("NFC", text))).strip()


def key(text: str) -> str:
    """Equal for spellings of one value: `Male`, ` male`, `MALE.`; or `1`, `1.0` and `1.0e+00`."""
    text = tidy(unicodedata.normalize("NFKC", text)).casefold().translate(_TYPOGRAPHY).rstrip(".")
    if _EXPONENT.fullmatch(text):
        return f"{float(text):.15g}"
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text


def value_keys(texts: Iterable[str]) -> dict[str, str]:
    """The key of each of a column's texts. In a yes/no column, `Yes`, `TRUE` and `1` share one."""
    keys = {text: key(text) for text in texts}
    if set(keys.values()) - MISSING <= (YES | NO) - {"t", "f"}:  # F and N could be two sexes
        return {text: "yes" if k in YES else "no" if k in NO else k for text, k in keys.items()}
    return keys


def name_key(text: str) -> str:
    """Equal for spellings of one column's name: `Risk Score`, `risk_score`, `RiskScore`."""
    return re.sub(r"[ _-]", "", key(text))


def split_values(text: str) -> list[str]:
    """Read `A,B` as two values, and `"A,B"` as one."""
    return next(csv.reader([tidy(text)], skipinitialspace=True), None) or [""]
