"""Turn a tool's declaration into what its pages need, and find the parts that it overrides."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.contrib.staticfiles import finders
from django.db.models import Q
from django.http import QueryDict
from django.template.loader import select_template
from django.templatetags.static import static

from aisafe_web.jobs import submission
from aisafe_web.jobs.models import Job
from processing.tools import Input, Option, Tool

MOST_OFFERED = 50  # earlier jobs' results, in one list


@dataclass(frozen=True)
class InputField:
    declared: Input
    chosen: list[dict[str, Any]]  # uploads that the form starts with
    saved: Iterable[Job]  # the user's jobs that made a file for this input

    @property
    def too_large(self) -> str:
        return submission.too_large(self.declared)


@dataclass(frozen=True)
class OptionField:
    declared: Option
    value: Any

    @property
    def shown(self) -> str:
        if isinstance(self.value, float):
            return repr(self.value).removesuffix(".0")
        return "" if self.value is None else str(self.value)

    @property
    def widget(self) -> str:
        option = self.declared
        if option.secret:
            return "password"
        if option.many:
            return "checkboxes" if option.choices else "lines"
        if option.choices:
            return "select"
        return {bool: "checkbox", int: "integer", float: "number"}.get(option.kind, "text")


def form_fields(
    tool: Tool[Any], earlier: Job | None, user: Any, query: QueryDict
) -> dict[str, Any]:
    """Give the inputs and options by name, filled in from an `earlier` job if there is one.

    Another tool's job lends only its files, and only to inputs of the same name. A list in
    `query` replaces the earlier one, so that a result page can offer changes.
    """
    inputs = {item.name: InputField(item, [], _saved(item, earlier, user)) for item in tool.inputs}
    for given in earlier.inputs.select_related("upload") if earlier else ():
        if (upload := given.upload) and given.input in inputs:
            chosen = {"upload": upload.id, "name": upload.name, "size_bytes": upload.size_bytes}
            inputs[given.input].chosen.append(chosen)
    values = earlier.options if earlier and earlier.tool == tool.name else {}
    lists = [option.name for option in tool.options if option.many and option.name in query]
    values = values | {name: list(filter(None, query.getlist(name))) for name in lists}
    options = {
        option.name: OptionField(option, values.get(option.name, option.default))
        for option in submission.web_options(tool)
    }
    return {"inputs": inputs, "options": options}


def _saved(item: Input, earlier: Job | None, user: Any) -> Iterable[Job]:
    """The newest, and an older one if the form was reached from its page."""
    jobs = Job.objects.filter(owner=user, files__reusable_as=item.name)
    offered = Q(pk__in=jobs.values("pk")[:MOST_OFFERED]) | Q(pk=earlier.pk if earlier else None)
    return jobs.filter(offered).only("tool", "created_at").prefetch_related("inputs")


def overrides(tool_name: str, page: str) -> dict[str, Any]:
    """Find a tool's own template, style and script for "form", "running" or "result"."""

    def asset(name: str) -> str | None:
        path = f"tools/{tool_name}/{name}"
        return static(path) if finders.find(path) else None

    partial = select_template([f"tools/{tool_name}/{page}.html", f"jobs/generic_{page}.html"])
    return {
        "partial": partial,
        "tool_style": asset("style.css"),
        "tool_script": asset(f"{page}.js"),
    }
