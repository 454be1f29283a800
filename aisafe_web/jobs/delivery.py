"""Move what a tool made from scratch into storage, as far as its verdict allows."""

from collections.abc import Callable
from functools import partial
from typing import Any

from aisafe_web import storage
from aisafe_web.jobs import lifecycle
from aisafe_web.jobs.models import Job, JobFile, Kind
from aisafe_web.uploads import receiving
from processing.tools import Result, ResultFile, Verdict

Doer = Callable[[Callable[[], Any]], Any]  # calls a step, perhaps more than once


def deliver(job: Job, result: Result, do: Doer = lambda step: step()) -> None:
    if job.kind == Kind.SAMPLE:
        _deliver_sample(job, result.files[0])
    elif job.kind == Kind.INSPECT:
        lifecycle.end(job, private_report=result.private_report)
    else:
        _deliver_run(job, result, do)


def _deliver_run(job: Job, result: Result, do: Doer) -> None:
    excused = result.delivered_anyway or result.delivered_in_part
    refused = result.verdict is Verdict.NOT_PROTECTED and not excused
    allowed = [file for file in result.files if file.private or not refused]
    files = [do(partial(_store, job, number, file)) for number, file in enumerate(allowed, 1)]
    end = partial(
        lifecycle.end,
        job,
        files,
        error=result.summary if refused else "",
        verdict=result.verdict or "",
        delivered_in_part=result.delivered_in_part,
        report=result.public_report,
        private_report=result.private_report,
    )
    if not do(end):
        # An earlier call may have counted, and only its answer have been lost.
        recorded = set(job.files.values_list("key", flat=True))
        for key in {file.key for file in files} - recorded:
            storage.delete(key)


def _store(job: Job, number: int, file: ResultFile) -> JobFile:
    name, size_bytes = receiving.plain_name(file.path.name), file.path.stat().st_size
    with storage.Movable(file.path) as content:
        key = storage.save(job.folder, content, name)
    uses = {"private": file.private, "reusable_as": file.reusable_as, "shareable": file.shareable}
    return JobFile(job=job, number=number, name=name, key=key, size_bytes=size_bytes, **uses)


def _deliver_sample(job: Job, file: ResultFile) -> None:
    """Make the sample an upload, so that the form treats it as any other file."""
    size_bytes = file.path.stat().st_size
    with storage.Movable(file.path) as content:
        upload = receiving.receive_whole(job.owner, file.path.name, size_bytes, content)
    report = {"upload": str(upload.id), "name": upload.name, "size_bytes": size_bytes}
    if not lifecycle.end(job, report=report):
        upload.delete()
