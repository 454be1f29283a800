"""The same work in a warm process and through the API, and what it costs its process."""

import multiprocessing
import os
import re
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import psutil

from aisafe_web.jobs.child import NICENESS
from benchmarks.commands import Cost, cost_here
from benchmarks.server_bench import cpu_s, wait_until_idle
from benchmarks.speed.cases import Case
from processing.registry import TOOLS
from processing.tools import Source, no_progress
from tests.aisafe_web.serving import Api


def in_the_busiest(processes: Sequence[psutil.Process], work: Callable[[], float]) -> Cost:
    """The seconds that `work` returns, all the CPU time, and the peak of the busiest child."""
    wait_until_idle(processes)
    before = {process: cpu_s([process]) for process in processes}
    for process in processes:
        Path(f"/proc/{process.pid}/clear_refs").write_text("5")  # starts its peak afresh
    wall_s = work()
    used = {process: cpu_s([process]) - before[process] for process in processes}
    children = [process for process in processes if process.nice() > os.nice(0)]  # they run jobs
    status = Path(f"/proc/{max(children, key=used.__getitem__).pid}/status").read_text()
    return Cost(wall_s, sum(used.values()), int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024)


def own_process() -> ProcessPoolExecutor:
    """It has the priority of a worker's child, so that both meet other work alike."""
    spawn = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(1, spawn, initializer=os.nice, initargs=[NICENESS])


def in_warm_process(pool: ProcessPoolExecutor, case: Case, files: list[Path]) -> Cost:
    return pool.submit(_directly, case.tool, case.options | case.served, files).result()


def _directly(name: str, options: dict[str, Any], files: list[Path]) -> Cost:
    tool = TOOLS[name]
    inputs = {tool.inputs[0].name: [Source(file, file.name) for file in files]}
    with tempfile.TemporaryDirectory() as folder:
        return cost_here(lambda: tool.run(inputs, tool.parse(options), Path(folder), no_progress))


def through_api(api: Api, case: Case, files: list[Path]) -> Cost:
    """From the request for a job to the last byte of its results."""
    began = time.perf_counter()
    uploads = [api.upload(file.name, file.read_bytes()) for file in files]
    upload_s, main = time.perf_counter() - began, TOOLS[case.tool].inputs[0]

    def run() -> float:
        began = time.perf_counter()
        given = {main.name: uploads if main.many else uploads[0]}
        job = ended(api, api.submit(case.tool, **given, **case.options, **case.served))
        for file in job["files"]:
            api.call("GET", file["url"])
        return time.perf_counter() - began

    return replace(in_the_busiest(api.server.processes(), run), upload_s=upload_s)


def ended(api: Api, job: dict[str, Any]) -> dict[str, Any]:
    while job.get("ended_at") is None:
        job = api.call("GET", f"/api/jobs/{job['id']}/?wait=2").json()
    if job["state"] != "done" and job["verdict"] != "not_protected":
        raise SystemExit(f"A job of {job['tool']} failed: {job['error']}")
    return job


def seconds_between(job: dict[str, Any], first: str, last: str) -> float:
    start, end = (datetime.fromisoformat(job[f"{moment}_at"]) for moment in (first, last))
    return (end - start).total_seconds()
