"""What every page needs to know: the entries of the menu and the home page, and the policy."""

from dataclasses import dataclass, replace
from importlib import import_module
from itertools import groupby
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from aisafe_web.accounts import signup
from processing import registry
from processing.tools import Tool


@dataclass(frozen=True)
class Entry:
    title: str
    summary: str
    url: str
    has_sample: bool = False
    further: tuple["Entry", ...] = ()  # the other tools of its family

    @property
    def steps(self) -> tuple["Entry", ...]:
        return (self, *self.further)

    @property
    def urls(self) -> list[str]:
        return [step.url for step in self.steps]


# Pages that are not a job's form, and so have no declaration to come from.
OTHER_PAGES = (
    Entry(
        "Live camera",
        "Keep your heart rate from being read off your face during a video call.",
        "/live/",
        True,
    ),
)


def entries() -> list[Entry]:
    """Tools that one module declares are a family, and the first of them speaks for it."""
    module_of = {
        tool.name: module
        for module in registry.DECLARATIONS
        for tool in import_module(module).TOOLS
    }
    families = groupby(registry.TOOLS.values(), lambda tool: module_of.get(tool.name, tool.name))
    steps = ([_entry(tool) for tool in family] for _, family in families)
    return [*(replace(first, further=tuple(rest)) for first, *rest in steps), *OTHER_PAGES]


def _entry(tool: Tool[Any]) -> Entry:
    return Entry(tool.title, tool.summary, reverse("tool", args=[tool.name]), bool(tool.sample))


def site(request: HttpRequest) -> dict[str, Any]:
    found = entries()
    return {
        "entries": found,
        "family": next((entry for entry in found if request.path in entry.urls), None),
        "signup_is_open": lambda: signup.is_open(request),
        "keep_hours": f"{settings.KEEP_ORIGINALS.total_seconds() / 3600:g}",
    }
