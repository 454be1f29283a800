"""Tools word their refusals for the command line. On a page, a flag is a field with a label."""

import re

from processing.registry import TOOLS

FLAG = re.compile(r"(?<![\w-])--([a-z]+(?:-[a-z]+)*)(?: ([a-z]+)\b)?")


def for_the_form(message: str, tool_name: str) -> str:
    options = TOOLS[tool_name].options if tool_name in TOOLS else ()
    by_flag = {option.name.replace("_", "-"): option for option in options}

    def as_field(match: re.Match[str]) -> str:
        flag, next_word = match.groups()
        if not (option := by_flag.get(flag)):
            return match[0]
        between = ": " if next_word in option.choices else " "
        return f"“{option.label}”{between + next_word if next_word else ''}"

    return FLAG.sub(as_field, message)
