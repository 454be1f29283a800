"""What every page needs to know: the entries of the menu and the home page, and the policy."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from aisafe_web.accounts import signup
from processing.registry import TOOLS


@dataclass(frozen=True)
class Entry:
    title: str
    summary: str
    url: str
    has_sample: bool = False


# Pages that are not a job's form, and so have no declaration to come from.
OTHER_PAGES: tuple[Entry, ...] = (
    Entry("Live camera", "Hide or set your heart rate during a video call.", "/live/"),
)


def entries() -> list[Entry]:
    tools = [
        Entry(tool.title, tool.summary, reverse("tool", args=[name]), bool(tool.sample))
        for name, tool in TOOLS.items()
    ]
    return [*tools, *OTHER_PAGES]


def site(request: HttpRequest) -> dict[str, Any]:
    return {
        "entries": entries,
        "signup_is_open": lambda: signup.is_open(request),
        "keep_hours": f"{settings.KEEP_ORIGINALS.total_seconds() / 3600:g}",
    }
