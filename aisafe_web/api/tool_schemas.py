"""What a request for each tool may hold, as JSON Schema, from the tool's declaration."""

from collections.abc import Iterable
from typing import Any

from aisafe_web import quota
from aisafe_web.api.orders import EARLIER_JOB
from aisafe_web.jobs import submission
from processing.registry import TOOLS
from processing.tools import Input, Option, Tool

Schema = dict[str, Any]

TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}
FILE = {"type": "string", "format": "binary"}
UPLOAD = {"type": "string", "format": "uuid"}
RESULT = {"type": "string", "pattern": f"^{EARLIER_JOB}[0-9a-f-]{{36}}$"}


def reference(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def components() -> dict[str, Schema]:
    runs = {tool.name: order(tool, submission.web_options(tool)) for tool in TOOLS.values()}
    inspections = {
        tool.name: order(tool, [o for o in tool.options if o.name in tool.inspect_options], False)
        for tool in TOOLS.values()
        if tool.inspect
    }
    sampled = {"type": "string", "enum": [tool.name for tool in TOOLS.values() if tool.sample]}
    return {
        **_one_of("JobOrder", runs),
        **_one_of("InspectionOrder", inspections),
        "SampleOrder": {"type": "object", "properties": {"tool": sampled}, "required": ["tool"]},
    }


def _one_of(kind: str, by_tool: dict[str, Schema]) -> dict[str, Schema]:
    names = {tool: tool.title().replace("-", "") + kind for tool in by_tool}
    mapping = {tool: reference(name)["$ref"] for tool, name in names.items()}
    choice = {
        "oneOf": [reference(name) for name in names.values()],
        "discriminator": {"propertyName": "tool", "mapping": mapping},
    }
    return {kind: choice} | {names[tool]: schema for tool, schema in by_tool.items()}


def order(tool: Tool[Any], options: Iterable[Option], is_run: bool = True) -> Schema:
    main, *others = tool.inputs
    options = list(options)
    properties = {
        "tool": {"type": "string", "enum": [tool.name], "description": tool.title},
        "file": _input(main, FILE, "In a multipart form, in place of `upload`."),
        "upload": _input(main, UPLOAD, "The id of an upload, in place of `file`."),
    }
    ways = f"A multipart file, an upload's id, or `{EARLIER_JOB}ID` for a job's result."
    for item in others:
        properties[item.name] = _input(item, {"anyOf": [UPLOAD, RESULT, FILE]}, ways)
    properties |= {option.name: _option(option) for option in options}
    required = [item.name for item in [*others, *options] if is_run and item.required]  # type: ignore[attr-defined]
    return {
        "type": "object",
        "description": tool.summary,
        "properties": properties,
        "required": ["tool", *required],
    }


def _input(item: Input, one: Schema, how: str) -> Schema:
    limit = f"Up to {quota.in_words(item.max_bytes)}{' each' * item.many}."
    return _repeated(one, item.many) | {"description": f"{item.label}. {item.help} {limit} {how}"}


def _option(option: Option) -> Schema:
    rules = {
        "minimum": option.minimum,
        "maximum": option.maximum,
        "enum": [*option.choices] or None,
    }
    one = {"type": TYPES[option.kind]} | {k: v for k, v in rules.items() if v is not None}
    schema = _repeated(one, option.many) | {"description": option.help}
    if option.secret:
        return schema | {"writeOnly": True, "format": "password"}
    if option.default not in (None, ()):
        schema["default"] = list(option.default) if option.many else option.default
    return schema


def _repeated(one: Schema, many: bool) -> Schema:
    return {"type": "array", "items": one} if many else one
