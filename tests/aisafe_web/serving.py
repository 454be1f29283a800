"""A real `aisafe serve` on loopback, and a small client for it. Benchmarks use these too."""

import base64
import http.client
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil

AISAFE = (str(Path(sys.executable).with_name("aisafe")),)
TOY_AISAFE = (sys.executable, "-P", str(Path(__file__).with_name("toy.py")))
TUS = {"Tus-Resumable": "1.0.0"}
PART_BYTES = 8 * 2**20


def eventually(check: Callable[[], Any], patience_s: float = 120) -> Any:
    """Return the first true value of `check`. The patience only keeps a failure from hanging."""
    deadline = time.monotonic() + patience_s
    while not (value := check()):
        assert time.monotonic() < deadline, "what the test waited for never happened"
        time.sleep(0.05)
    return value


def is_running(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Server:
    """Use as a context manager. `settings` are AISAFE_* variables without the prefix."""

    def __init__(
        self,
        home: Path,
        command: Sequence[str] = AISAFE,
        arguments: Sequence[str] = ("serve", "--workers", "1"),
        **settings: str,
    ) -> None:
        self.arguments = arguments
        self.home, self.command, self.log = home, command, home.with_name(f"{home.name}.log")
        named = {f"AISAFE_{name}": value for name, value in settings.items()}
        self.env = os.environ | {"AISAFE_HOME": str(home)} | named

    def __enter__(self) -> "Server":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self, port: int = 0) -> None:
        self.launch(port)
        self.wait_until_ready()

    def launch(self, port: int = 0) -> None:
        where = ("--port", str(port)) if self.arguments[0] == "serve" else ()
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*self.command, *self.arguments, *where, "--json"],
                env=self.env,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,  # its own process group, as in a terminal
            )

    def wait_until_ready(self) -> None:
        with self.process.stdout as output:
            announced = json.loads(output.readline() or "{}")
        assert announced and "error" not in announced, (announced, self.log.read_text())
        self.url: str = announced.get("url", "")

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait(60)
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)

    def processes(self) -> list[psutil.Process]:
        launcher = psutil.Process(self.process.pid)
        return [launcher, *launcher.children(recursive=True)]

    def web_process(self) -> psutil.Process:
        """The launcher's child that holds the listening socket."""
        children = psutil.Process(self.process.pid).children()
        return next(c for c in children if any(s.status == "LISTEN" for s in c.net_connections()))

    def web_processes(self) -> list[psutil.Process]:
        return [self.web_process()]

    def python(self, code: str) -> str:
        """Run code in Django's shell on this server's state, and return what it printed."""
        command = [sys.executable, "-m", "django", "shell", "--verbosity=0", "--no-startup", "-c"]
        env = self.env | {"DJANGO_SETTINGS_MODULE": "aisafe_web.settings"}
        done = subprocess.run([*command, code], env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def aisafe(self, *arguments: str) -> dict[str, Any]:
        """Run another command on this server's state, and return what it printed."""
        command = [*self.command, *arguments, "--json"]
        return json.loads(subprocess.run(command, env=self.env, capture_output=True).stdout)

    def api(self, username: str) -> "Api":
        return Api(self, self.aisafe("token", username)["token"])

    def stored_files(self) -> list[Path]:
        folders = (self.home / "files", self.home / "scratch")
        found = [Path(root, n) for top in folders for root, _, names in os.walk(top) for n in names]
        return [file for file in found if file.name != "site-id"]


@dataclass(frozen=True)
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


@dataclass(frozen=True)
class Api:
    server: Server
    token: str

    def open(self, method: str, url: str, body: Any = None, headers: Any = None) -> Any:
        """Send a request, and return the connection with its response unread."""
        connection = http.client.HTTPConnection(urlsplit(self.server.url).netloc, timeout=120)
        headers = {"Authorization": f"Token {self.token}", **(headers or {})}
        if isinstance(body, dict):
            body, headers["Content-Type"] = json.dumps(body), "application/json"
        connection.request(
            method, urlsplit(url)._replace(scheme="", netloc="").geturl(), body, headers
        )
        return connection

    def call(self, method: str, url: str, body: Any = None, headers: Any = None) -> Answer:
        with closing(self.open(method, url, body, headers)) as connection:
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def upload(self, name: str, content: bytes) -> str:
        starts = range(0, len(content), PART_BYTES)
        return self.upload_parts(name, len(content), (content[i : i + PART_BYTES] for i in starts))

    def upload_parts(self, name: str, size_bytes: int, parts: Iterable[bytes]) -> str:
        metadata = f"filename {base64.b64encode(name.encode()).decode()}"
        headers = TUS | {"Upload-Length": str(size_bytes), "Upload-Metadata": metadata}
        created, offset = self.call("POST", "/api/uploads/", headers=headers), "0"
        assert created.status == 201, created.body
        for part in parts:
            kind = {"Content-Type": "application/offset+octet-stream", "Upload-Offset": offset}
            answer = self.call("PATCH", created.headers["Location"], part, TUS | kind)
            assert answer.status == 204, answer.body
            offset = answer.headers["Upload-Offset"]
        return created.json()["id"]

    def submit(self, tool: str, to: str = "/api/jobs/", **fields: Any) -> dict[str, Any]:
        answer = self.call("POST", to, {"tool": tool, **fields})
        assert answer.status == 201, answer.body
        return answer.json()

    def job(self, job: dict[str, Any]) -> dict[str, Any]:
        return self.call("GET", f"/api/jobs/{job['id']}/").json()

    def ended(self, job: dict[str, Any]) -> dict[str, Any]:
        eventually(lambda: self.job(job)["state"] not in ("queued", "running"))
        return self.job(job)
