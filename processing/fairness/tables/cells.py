"""When two spellings are the same value, and which values say nothing."""

import csv
import re
import unicodedata

MISSING = frozenset({"", "na", "n/a", "n.a", "#n/a", "nan", "null", "<na>", "?", "-", "–", "—"})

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


def name_key(text: str) -> str:
    """Equal for spellings of one column's name: `Risk Score`, `risk_score`, `RiskScore`."""
    return re.sub(r"[ _-]", "", key(text))


def split_values(text: str) -> list[str]:
    """Read `A,B` as two values, and `"A,B"` as one."""
    return next(csv.reader([tidy(text)], skipinitialspace=True), None) or [""]
