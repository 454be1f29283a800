"""What the server's benchmarks share: a site in either set-up, and generated work for it."""

import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from processing.fairness.sample import write_sample as write_table
from processing.pulse.sample import write_sample as write_video
from tests.aisafe_web.backing import Backing
from tests.aisafe_web.fleet import Fleet
from tests.aisafe_web.serving import AISAFE, Api, Server

UNLIMITED = {"API_REQUESTS_PER_MINUTE": "1000000", "API_JOBS_PER_MINUTE": "1000000"}
TOKENS = """
from aisafe_web.accounts import operator
print(*(operator.issue_token(f"person-{{number}}") for number in range({count})))
"""
SESSION = """
from django.test import Client
from knox.auth import TokenAuthentication
client = Client()
client.force_login(TokenAuthentication().authenticate_credentials(b"{token}")[0])
print(client.cookies["aisafe_session"].value)
"""
IDLE_CORES = 0.1


@dataclass(frozen=True)
class Work:
    tool: str
    file: Path
    options: dict[str, Any]

    def submit(self, api: Api) -> dict[str, Any]:
        upload = api.upload(self.file.name, self.file.read_bytes())
        return api.submit(self.tool, upload=upload, **self.options)


def generate_work(folder: Path) -> dict[str, Work]:
    video, table = write_video(folder / "face.mp4"), write_table(folder / "applicants.csv")
    repair = {"label": "succeeded", "score": "screening_score", "goal": "dp", "repair": True}
    return {
        "audit": Work("audit", table, {"group": ["sex"], "decision": "shortlisted"}),
        "mitigate": Work("mitigate", table, {"group": ["sex"], **repair}),
        "pulse-read": Work("pulse-read", video, {}),
        "pulse-edit": Work("pulse-edit", video, {}),
        "not a video": Work("pulse-read", table, {}),
    }


@contextmanager
def site(scaled_out: bool) -> Iterator[tuple[Server | Fleet, Path]]:
    """Two jobs run at once: in `aisafe serve`, or on two workers behind two web processes."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if scaled_out:
            fleet = Fleet(folder, stack.enter_context(Backing()), AISAFE, **UNLIMITED)
            fleet.machines.append(fleet.machine("worker-2", "worker", "--workers", "1"))
            yield stack.enter_context(fleet), folder
        else:
            server = Server(folder / "home", AISAFE, ["serve"], **UNLIMITED)
            yield stack.enter_context(server), folder


def accounts(server: Server | Fleet, count: int) -> list[Api]:
    return [Api(server, token) for token in server.python(TOKENS.format(count=count)).split()]


def session_of(api: Api) -> str:
    """A cookie's value that logs a browser in to the token's account."""
    return api.server.python(SESSION.format(token=api.token)).strip()


def cpu_s(processes: Iterable[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def wait_until_idle(processes: Sequence[psutil.Process], for_s: float = 0.3) -> None:
    """Let the workers finish loading their models, or that would be counted."""
    while True:
        before_s = cpu_s(processes)
        time.sleep(for_s)
        if cpu_s(processes) - before_s < IDLE_CORES * for_s:
            return


def listed(api: Api) -> list[dict[str, Any]]:
    return api.call("GET", "/api/jobs/").json()["results"]


def is_busy(api: Api) -> bool:
    return any(job["ended_at"] is None for job in listed(api))
