"""The API's reference page. It needs no log-in, and loads nothing from another host."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from aisafe_web.api import tool_schemas
from aisafe_web.jobs import submission
from processing.registry import TOOLS


@require_safe
def reference(request: HttpRequest) -> HttpResponse:
    tools = []
    for tool in TOOLS.values():
        order = tool_schemas.order(tool, submission.web_options(tool))
        fields = [
            (name, _values(field, name in order["required"]), field["description"])
            for name, field in order["properties"].items()
            if name != "tool"
        ]
        tools.append((tool, fields))
    return render(request, "api/reference.html", {"tools": tools})


def _values(field: dict[str, Any], required: bool) -> str:
    """Say in words what a field takes."""
    one = field.get("items", field)
    kind = {"binary": "file", "uuid": "id"}.get(one.get("format"), one.get("type", "file or id"))
    facts = {
        " or ".join(one.get("enum", [kind])): True,
        f"at least {one.get('minimum')}": "minimum" in one,
        f"at most {one.get('maximum')}": "maximum" in one,
        "one or more": "items" in field,
        "needed": required,
        f"{str(field.get('default')).lower()} by default": "default" in field,
        "never shown again": "writeOnly" in field,
    }
    return ", ".join(fact for fact, holds in facts.items() if holds)
