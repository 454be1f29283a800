"""For each tool: its three inputs, its options, and its floor or peer."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.commands import AISAFE, Command
from benchmarks.speed import video
from benchmarks.speed.inputs import Inputs
from processing.lock.keys import Key
from processing.registry import TOOLS

Files = Callable[[Inputs], list[Path]]


@dataclass(frozen=True)
class Case:
    tool: str
    inputs: dict[str, Files]  # small, usual, and ten times the usual
    peer_name: str = ""
    peer: Callable[[Path, Path], Command] | None = None  # takes the input and a scratch folder
    options: dict[str, Any] = field(default_factory=dict)
    served: dict[str, Any] = field(default_factory=dict)  # options that only its form adds
    form: dict[str, str] = field(default_factory=dict)  # its form's own radio buttons

    @property
    def title(self) -> str:
        return f"`{self.tool.replace('-', ' ')}`"

    def command(self, files: list[Path], scratch: Path) -> Command:
        tool, flags = TOOLS[self.tool], list[str | Path]()
        for name, value in self.options.items():
            flag = "--" + name.replace("_", "-")
            if name == "key":
                flags += [flag, self.key_file(scratch)]
            elif isinstance(value, bool):
                flags += [flag] * value
            else:
                values = value if isinstance(value, list) else [value]
                flags += [word for item in values for word in (flag, str(item))]
        if (output := tool.output) and output.required:
            out = scratch / (self.tool + "".join(output.suffixes[:1]))
            flags += [*([f"--{output.flag}"] if output.flag else []), out, "--overwrite"]
        return [AISAFE, *self.tool.split("-"), *files, *flags]

    def key_file(self, scratch: Path) -> Path:
        (path := scratch / "benchmark.key").write_text(self.options["key"])
        return path


def _transcode(file: Path, scratch: Path) -> Command:
    return video.transcode(file, scratch / "plain.mp4")


def _peer(name: str) -> Callable[[Path, Path], Command]:
    return lambda file, _: [sys.executable, Path(__file__).with_name("peers.py"), name, file]


def _counted(noun: str, make: Callable[[Inputs, int], Path], *counts: int) -> dict[str, Files]:
    def files(count: int) -> Files:
        return lambda inputs: [make(inputs, count)]

    return {f"{count:,} {noun}s": files(count) for count in counts}


PHONE_PX = (3024, 4032)
VIDEOS: dict[str, Files] = {
    "10 s of 480p": lambda inputs: [inputs.video("480p", 10)],
    "10 s of 720p": lambda inputs: [inputs.video("720p", 10)],
    "100 s of 720p": lambda inputs: [inputs.video("720p", 100)],
}
EDIT = Case("pulse-edit", VIDEOS, "Transcode", _transcode)
AUDIT = Case(
    "audit",
    _counted("row", Inputs.scores, 1_000, 100_000, 1_000_000),
    "fairlearn",
    _peer("audit"),
    {"group": ["race", "sex"], "score": "score", "threshold": 0.5, "label": "label"},
    form={"_kind": "score", "adverse": "false"},
)
CASES = (
    EDIT,
    Case("pulse-read", VIDEOS, "Decoding", lambda file, _: video.decode(file)),
    Case("anonymize", VIDEOS, "Transcode", _transcode),
    Case(
        "cloak",
        {
            "A photo of 0.3 megapixels": lambda inputs: inputs.photos(1, (480, 640)),
            "A photo of 12 megapixels": lambda inputs: inputs.photos(1, PHONE_PX),
            "Ten such photos": lambda inputs: inputs.photos(10, PHONE_PX),
        },
        options={"keep_unprotected": True},
        served={"previews": True},
    ),
    AUDIT,
    Case(
        "mitigate",
        _counted("row", Inputs.applicants, 1_000, 10_000, 100_000),
        "fairlearn",
        _peer("mitigate"),
        {
            "group": ["sex"],
            "label": "succeeded",
            "goal": "dp",
            "blind": True,
            "ignore": ["ethnicity", "screening_score", "shortlisted"],
        },
        form={"_method": "blind"},
    ),
    Case(
        "lock-train",
        _counted("image", Inputs.shapes, 400, 2_000, 20_000),
        "Unlocked training",
        _peer("unlocked"),
        {"key": Key.new().text(), "quick": True, "no_baseline": True, "keep_unprotected": True},
        form={"_key": "mine"},
    ),
)
