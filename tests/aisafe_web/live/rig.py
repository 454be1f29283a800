"""A server and a Chromium with a fake camera, in a network of their own. Benchmarks use it too."""

import shlex
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import av
import numpy as np
import psutil

from tests.aisafe_web.serving import Server, is_running
from tests.conftest import CHROMIUM_FLAGS

BITS, BIT_PX = 12, 16  # each frame's number runs along its bottom edge, in black and white
RECORDER = Path(__file__).with_name("recorder.js").read_text()
# Playwright keeps hidden tabs at full speed, which a person's browser does not.
UNTHROTTLING = (
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
)


class Network:
    """A namespace that reaches nothing. WebRTC connects in it only while it is plugged in."""

    def __enter__(self) -> "Network":
        hold = ["unshare", "-rn", "sh", "-c", "echo in && exec cat"]
        self._holder = subprocess.Popen(hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._holder.stdout.readline(), "These tests need Linux with user namespaces."
        self.enter = (
            "nsenter",
            f"--target={self._holder.pid}",
            "-U",
            "-n",
            "--preserve-credentials",
        )
        self._plugged = False
        self._ip("link set lo up")
        return self

    def __exit__(self, *_: object) -> None:
        self._holder.communicate()

    def plug(self, plugged: bool) -> None:
        if plugged and not self._plugged:
            self._ip(
                "link add near type veth peer name far",
                "link set near addrgenmode none",
                "link set far addrgenmode none",
                "addr add 10.77.0.1/24 dev near",
                "link set far up",
                "link set near up",
                "route add default via 10.77.0.2",
            )
        elif self._plugged and not plugged:
            self._ip("link delete near")
        self._plugged = plugged

    def _ip(self, *commands: str) -> None:
        batch = "\n".join(commands).encode()
        subprocess.run([*self.enter, "ip", "-batch", "-"], input=batch, check=True)


def write_camera(path: Path, pictures: Iterable[av.VideoFrame], rate: int = 30) -> int:
    """Write numbered frames for Chromium's fake camera, which loops them. Return their count."""
    with path.open("wb") as file:
        for number, picture in enumerate(pictures):
            if not number:
                file.write(
                    f"YUV4MPEG2 W{picture.width} H{picture.height} F{rate}:1 Ip C420jpeg\n".encode()
                )
            planes = picture.to_ndarray(format="yuv420p").copy()
            bits = np.repeat([number >> bit & 1 for bit in range(BITS)], BIT_PX)
            planes[picture.height - BIT_PX : picture.height, : len(bits)] = 16 + 219 * bits
            file.write(b"FRAME\n" + planes.tobytes())
    return number + 1


@contextmanager
def chromium(
    playwright: Any, network: Network, camera: Path, flags: Sequence[str] = ()
) -> Iterator[Any]:
    program = shutil.which("chromium") or shutil.which("google-chrome")
    assert program, "The tests need Chromium on the PATH: `./run test` installs it."
    inside = camera.with_name("chromium-inside")
    inside.write_text(f'#!/bin/sh\nexec {shlex.join([*network.enter, program])} "$@"\n')
    inside.chmod(0o700)
    fake = ("--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={camera}")
    with playwright.chromium.launch(
        executable_path=inside,
        args=[*CHROMIUM_FLAGS, *fake, *flags],
        ignore_default_args=UNTHROTTLING,
    ) as browser:
        yield browser


def sign_up(page: Any, server: Server, username: str, url: str = "/accounts/signup/") -> None:
    shutil.rmtree(server.home / "cache", ignore_errors=True)  # forgets the limit on sign-ups
    page.goto(url)
    page.get_by_label("Username").fill(username)
    for label in ("Password", "Password (again)"):
        page.get_by_label(label, exact=True).fill("correct horse battery")
    page.get_by_role("button", name="Create account").click()
    page.get_by_role("link", name="My jobs").wait_for()


def start_camera(page: Any, transport: str) -> None:
    """Start, and wait for protected frames. A loaded machine may miss WebRTC's 3 s at first."""
    for _ in range(5):
        page.get_by_role("button", name="Start the camera").click()
        pace = page.locator("#live-pace", has_text="frames a second")
        if transport in pace.text_content():
            return
        page.get_by_role("button", name="Stop").click()
        page.wait_for_timeout(500)
    raise AssertionError(f"The stream never went over {transport}.")


def live_processes(server: Server) -> list[psutil.Process]:
    """The processes of running streams, oldest first: each stream's filter, then its meter."""
    forks = []
    for process in server.processes():
        with suppress(psutil.NoSuchProcess):
            if is_running(process) and "forkserver" in " ".join(process.cmdline()):
                forks.append((process.create_time(), process.pid, process))
    return [process for *_, process in sorted(forks)[1:]]  # the oldest is the one they come from


def choose_size(page: Any, size: tuple[int, int]) -> None:
    """Ask for the fake camera's own size, which the page's list may lack, so nothing is scaled."""
    add = "(select, size) => select.add(new Option(size, size, true, true))"
    page.get_by_label("Size").evaluate(add, "x".join(map(str, size)))


def make_link(page: Any) -> str:
    with page.expect_response("**/api/live/link/") as made:
        page.locator("[data-link=make]").click()
    return made.value.json()["url"]
