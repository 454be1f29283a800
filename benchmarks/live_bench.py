"""What the live benchmarks share: a person at the live page, whose camera is a given file."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import av
import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.commands import filling
from processing.pulse.tool import FASTEST_BPM
from tests.aisafe_web.live import rig
from tests.aisafe_web.serving import Server

TRANSPORTS = ("WebRTC", "WebSocket")
OFF = FASTEST_BPM  # see live_unfiltered.py
_LAP_FRAMES, _LAP_MS = 300, 10_000  # after which the camera, and its numbers, start again
UNFILTERED = (sys.executable, "-P", str(Path(__file__).with_name("live_unfiltered.py")))


@dataclass(frozen=True)
class Pace:
    fps: float
    delay_ms: float  # the median, from the camera's track to the protected one, by frame number
    quickest_ms: float  # the 5th percentile, which a queue raises and a busy machine hardly does
    slowest_ms: float  # the 99th percentile
    longest_gap_ms: float
    load: float


class Bench:
    def __init__(self, stack: ExitStack, command: tuple[str, ...]) -> None:
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.camera = self.folder / "camera.y4m"
        self.network = stack.enter_context(rig.Network())
        inside = (*self.network.enter, *command)
        self.server = stack.enter_context(Server(self.folder / "home", inside, OPEN_SIGNUP="1"))
        self._playwright = stack.enter_context(sync_playwright())
        self._people = 0

    def film(self, clip: Path, size: tuple[int, int]) -> None:
        """Make the camera show the start of a clip, scaled and cropped to fill this size."""
        rig.write_camera(self.camera, islice(filtered(clip, filling(size)), _LAP_FRAMES))

    @contextmanager
    def page(self, size: tuple[int, int]) -> Iterator[Any]:
        """Open the live page in a new Chromium, set to the camera's own size."""
        with rig.chromium(self._playwright, self.network, self.camera) as browser:
            context = browser.new_context(base_url=self.server.url, permissions=["camera"])
            context.set_default_timeout(120_000)
            context.add_init_script(rig.RECORDER)
            page = context.new_page()
            self._people += 1
            rig.sign_up(page, self.server, f"person-{self._people}")
            page.goto("/live/")
            rig.choose_size(page, size)
            yield page

    def start(self, page: Any, transport: str, bpm: float | None) -> None:
        self.network.plug(transport == "WebRTC")
        page.get_by_label("Remove the pulse" if bpm is None else "Set a rate").check()
        if bpm is not None:
            page.get_by_label("Heart rate to show").fill(str(bpm))
            page.get_by_label("Heart rate to show").blur()
        rig.start_camera(page, transport)


@contextmanager
def bench(command: tuple[str, ...] = UNFILTERED) -> Iterator[Bench]:
    with ExitStack() as stack:
        yield Bench(stack, command)


def filtered(video: Path | str, filters: str) -> Iterator[av.VideoFrame]:
    """Yield a video's frames through FFmpeg filters, written as on its command line."""
    with av.open(str(video)) as container:
        graph = av.filter.Graph()
        source = graph.add_buffer(template=container.streams.video[0])
        steps = [graph.add(*step.split("=", 1)) for step in filters.split(",")]
        graph.link_nodes(source, *steps, graph.add("buffersink")).configure()
        for picture in container.decode(video=0):
            graph.push(picture)
            yield graph.pull()


def stop(page: Any) -> None:
    page.get_by_role("button", name="Stop").click()
    page.wait_for_timeout(300)


def pace(page: Any, seconds: float) -> Pace:
    page.evaluate("() => { seen.raw = seen.raw.slice(-90); seen.protected = []; }")
    page.wait_for_timeout(1000 * seconds)
    seen = page.evaluate(
        "() => Object.values(seen).map((side) => side.map((f) => f.number + ' ' + f.at).join())"
    )
    raw, protected = (np.array([f.split() for f in side.split(",")], float) for side in seen)
    delays = []
    for number, at in protected:
        this_lap = (at - _LAP_MS / 2 < raw[:, 1]) & (raw[:, 1] <= at)
        if len(sent := raw[(raw[:, 0] == number) & this_lap, 1]):
            delays.append(at - sent[-1])
    gaps = np.diff(protected[:, 1])
    quantiles = np.quantile(delays, (0.5, 0.05, 0.99))
    figures = 1000 / gaps.mean(), *quantiles, gaps.max(), os.getloadavg()[0]
    return Pace(*(round(float(figure), 1) for figure in figures))
