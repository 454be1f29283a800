"""Check a request for work against the tool's declaration, and queue it."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction

from aisafe_web import quota
from aisafe_web.accounts.models import User
from aisafe_web.jobs import lanes, lifecycle, secret_options
from aisafe_web.jobs.models import Job, JobInput, Kind
from aisafe_web.uploads.models import Upload
from processing.errors import BadInput
from processing.registry import TOOLS
from processing.tools import Input, Option, Tool

Uploads = Mapping[str, Sequence[Upload]]  # by `Input.name`


def tool_named(name: object) -> Tool[Any]:
    if not isinstance(name, str) or name not in TOOLS:
        raise BadInput(f"tool must be one of {', '.join(TOOLS)}, not {name!r}.")
    return TOOLS[name]


def web_options(tool: Tool[Any]) -> list[Option]:
    return [option for option in tool.options if not option.cli_only]


def too_large(item: Input) -> str:
    """Finish a sentence that starts with a file's name. The page says it before uploading."""
    return f"is larger than the limit of {quota.in_words(item.max_bytes)}."


def submit_run(owner: User, tool: Tool[Any], values: Mapping[str, Any], uploads: Uploads) -> Job:
    for option in tool.options:
        if option.cli_only and option.name in values:
            raise BadInput(f"{option.name} is only offered on the command line.")
    tool.parse(values)
    for item in tool.inputs:
        if item.required and not uploads.get(item.name):
            raise BadInput(f"{item.label} is needed: {item.help}")
    return _queue(Job(owner=owner, tool=tool.name), tool, values, uploads)


def submit_inspection(
    owner: User, tool: Tool[Any], uploads: Uploads, values: Mapping[str, Any] | None = None
) -> Job:
    if tool.inspect is None:
        raise BadInput(f"{tool.name} has nothing to show before a job.")
    if not uploads.get((main := tool.inputs[0]).name):
        raise BadInput(f"{main.label} is needed: {main.help}")
    options = tool.parse_for_inspect(values or {})
    return _queue(Job(owner=owner, tool=tool.name, kind=Kind.INSPECT), tool, options, uploads)


def submit_sample(owner: User, tool: Tool[Any]) -> Job:
    if tool.sample is None:
        raise BadInput(f"{tool.name} has no sample.")
    return _queue(Job(owner=owner, tool=tool.name, kind=Kind.SAMPLE), tool, {}, {})


@transaction.atomic
def _queue(job: Job, tool: Tool[Any], values: Mapping[str, Any], uploads: Uploads) -> Job:
    for item in tool.inputs:
        _check_input(item, uploads.get(item.name, ()))
    quota.check_room(job.owner, 0)
    quota.check_queue(job.owner)
    secret_options.set_options(job, tool, values)
    job.save(force_insert=True)
    JobInput.objects.bulk_create(
        JobInput(job=job, input=item.name, name=upload.name, upload=upload)
        for item in tool.inputs
        for upload in uploads.get(item.name, ())
    )
    transaction.on_commit(lambda: lifecycle.log(job, "queued"))
    transaction.on_commit(lambda: lanes.wake_for(job))
    return job


def _check_input(item: Input, uploads: Sequence[Upload]) -> None:
    if len(uploads) > 1 and not item.many:
        raise BadInput(f"{item.label} takes one file, not {len(uploads)}.")
    if len({upload.pk for upload in uploads}) < len(uploads):
        raise BadInput(f"{item.label} lists one upload twice.")
    for upload in uploads:
        if upload.size_bytes > item.max_bytes:
            raise quota.TooLarge(f"{upload.name} {too_large(item)}")
        if not upload.key:
            arrived = f"{upload.received_bytes} of {upload.size_bytes} bytes"
            raise BadInput(f"Only {arrived} of {upload.name} have arrived. Finish the upload.")
