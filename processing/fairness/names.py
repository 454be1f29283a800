"""What a column's name suggests that it holds."""

import re

from processing.fairness.tables.cells import key

_PROTECTED = r"sex|gender|race|ethnic\w*|disab\w*|religion|nationality|veteran"
_HINTS = {
    "protected": rf"{_PROTECTED}|age",
    "group": rf"{_PROTECTED}|group|age cat\w*",
    "decision": r"decision|hired?|selected|approved?|accepted|admit\w*|pred\w*|call\w*|offer\w*"
    r"|promoted|shortlisted",
    "score": r"score|prob\w*|risk|rating",
    "label": r"label|outcome|actual|truth|target|y true|recid\w*|default\w*|repaid|succe\w+",
    "tally": r"^(count|n|freq|frequency|head ?count|(count|number) of (people|applicants))$",
    "date": r"date|datetime|timestamp",
    "identifier": r"(id|no|nr|number|index|row)$|^column 1$|^unnamed: 0$",
}


def sounds_like(name: str, kind: str) -> bool:
    words = key(re.sub(r"[_.-]|(?<=[a-z])(?=[A-Z])", " ", name))
    return bool(re.search(rf"\b({_HINTS[kind]})\b", words))
