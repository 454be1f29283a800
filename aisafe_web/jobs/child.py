"""What happens inside a pool child, the only kind of process that loads a tool's engine.

It does not set Django up: it is given paths, writes in a scratch folder, and returns plain data.
"""

import dataclasses
import json
import logging
import os
import sys
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from aisafe_web import logs, outages
from aisafe_web.jobs.progress import ProgressFile
from aisafe_web.server.lifeline import end_with_parent
from processing.errors import BadFile, BadInput, UserError
from processing.registry import TOOLS
from processing.tools import Inputs, Report, Result, ResultFile

logger = logging.getLogger(__name__)

NICENESS = 10  # pages and live streams get the processor first
OUT = "out"  # the folder in scratch that a tool is given
OUR_FAULT = "AISafe hit an error of its own. The server's log has the details."
NO_MEMORY = "The {} ran out of memory for this job. Try a smaller file, or try again later."


class Remedy(StrEnum):
    """What is worth offering after a job has failed."""

    OTHER_SETTINGS = "settings"
    OTHER_FILE = "file"
    SAME_AGAIN = "again"


@dataclass(frozen=True)
class Order:
    kind: str
    tool: str
    options: dict[str, Any] = field(repr=False)  # the secret ones too
    inputs: Inputs
    scratch: Path


@dataclass(frozen=True)
class Failure:
    message: str
    remedy: Remedy = Remedy.SAME_AGAIN
    spoils_process: bool = False  # it may hold on to memory, or to a GPU in a broken state


def start(warm: bool, device: str) -> None:
    end_with_parent(grace_s=0)
    os.nice(NICENESS)
    os.dup2(2, 1)  # the server's standard output is for its one line, or its one JSON object
    os.environ["AISAFE_DEVICE"] = device
    logs.configure()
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
    finally:
        if torch := sys.modules.get("torch"):
            torch.cuda.empty_cache()  # or an idle child would keep the GPU's memory from the others


def explain(error: Exception) -> Failure:
    """Say what went wrong to the user, and where to the log."""
    if isinstance(error, UserError):
        remedy = Remedy.OTHER_SETTINGS if isinstance(error, BadInput) else Remedy.SAME_AGAIN
        message = " ".join(str(error).split())
        return Failure(message, Remedy.OTHER_FILE if isinstance(error, BadFile) else remedy)
    if outage := outages.behind(error):
        logger.error("A job was stopped: %s", outage.message)
        return Failure(outage.message)
    logger.error("A job raised %s", logs.without_text(error))
    if isinstance(error, MemoryError):
        return Failure(NO_MEMORY.format("server"), Remedy.OTHER_SETTINGS, spoils_process=True)
    if (torch := sys.modules.get("torch")) and isinstance(error, torch.OutOfMemoryError):
        return Failure(NO_MEMORY.format("GPU"), Remedy.OTHER_SETTINGS, spoils_process=True)
    return Failure(OUR_FAULT, spoils_process=True)


def _call(order: Order) -> Result:
    tool, folder = TOOLS[order.tool], order.scratch / OUT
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
