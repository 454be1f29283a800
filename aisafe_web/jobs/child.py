"""What happens inside a pool child, the only kind of process that loads a tool's engine.

It knows nothing of Django: it is given paths, writes in a scratch folder, and returns plain data.
"""

import dataclasses
import errno
import json
import logging
import os
import time
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aisafe_web.server.lifeline import end_with_parent
from processing.errors import UserError
from processing.registry import TOOLS
from processing.tools import Inputs, Report, Result, ResultFile

logger = logging.getLogger(__name__)

NICENESS = 10  # pages and live streams get the processor first
PROGRESS_EVERY_S = 0.1
DISK_FULL = "The server's disk is full. Delete some jobs, or tell whoever runs this server."
OUR_FAULT = "AISafe hit an error of its own. The server's log has the details."


@dataclass(frozen=True)
class Order:
    kind: str
    tool: str
    options: dict[str, Any]
    inputs: Inputs
    scratch: Path


@dataclass(frozen=True)
class Failure:
    message: str


class ProgressFile:
    """Carries progress to the worker. Unlike a pipe, it survives a kill in mid-write."""

    def __init__(self, scratch: Path) -> None:
        self._path = scratch / "progress"
        self._next_at, self._stage = 0.0, ""

    def write(self, share: float, stage: str, interim: Report | None = None) -> None:
        if stage == self._stage and time.monotonic() < self._next_at:
            return
        self._next_at, self._stage = time.monotonic() + PROGRESS_EVERY_S, stage
        draft = self._path.with_suffix(".draft")
        draft.write_text(json.dumps([min(1.0, max(0.0, float(share))), stage]))
        draft.replace(self._path)

    def read(self) -> tuple[float, str]:
        try:
            share, stage = json.loads(self._path.read_text())
        except FileNotFoundError:
            return 0.0, ""
        return share, stage


def start(warm: bool) -> None:
    end_with_parent(grace_s=0)
    os.nice(NICENESS)
    os.dup2(2, 1)  # the server's standard output is for its one line, or its one JSON object
    for warm_up in {tool.warm_up for tool in TOOLS.values() if warm and tool.warm_up}:
        try:
            warm_up()
        except Exception as error:  # one tool's trouble must not stop the others
            logger.warning("A tool is not ready, and its jobs may fail: %s", error)


def carry_out(order: Order) -> Result | Failure:
    try:
        result = _call(order)
        return dataclasses.replace(
            result, report=_plain(result.report), private_report=_plain(result.private_report)
        )
    except Exception as error:
        return explain(error)


def explain(error: Exception) -> Failure:
    """Say what went wrong to the user, and where to the log."""
    if isinstance(error, UserError):
        return Failure(" ".join(str(error).split()))
    if getattr(error, "errno", None) == errno.ENOSPC:
        return Failure(DISK_FULL)
    # The exception's own text is left out, since it can quote the input.
    trace = "".join(traceback.format_tb(error.__traceback__))
    logger.error("A job raised %s:\n%s", type(error).__qualname__, trace)
    return Failure(OUR_FAULT)


def _call(order: Order) -> Result:
    tool, folder = TOOLS[order.tool], order.scratch / "out"
    folder.mkdir()
    if order.kind == "sample" and tool.sample:
        return Result("The sample is ready.", {}, (ResultFile(tool.sample(folder)),))
    if order.kind == "inspect" and tool.inspect:
        seen = tool.inspect(order.inputs, **order.options)
        return Result("The input was read.", {}, private_report=seen)
    progress = ProgressFile(order.scratch).write
    return tool.run(order.inputs, tool.parse(order.options), folder, progress)


def _plain(report: Report) -> Report:
    """Refuse what the database would, and keep numpy's types out of the worker."""
    return json.loads(json.dumps(report, allow_nan=False))
