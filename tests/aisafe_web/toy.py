"""`aisafe` with one more tool, which needs no models and misbehaves on request.

Spawned processes import their parent's main script, so the workers' children have the tool too.
"""

import hashlib
import os
import signal
import time
from dataclasses import dataclass, replace
from pathlib import Path

from aisafe_web.main import main
from aisafe_web.server import devices
from processing import registry
from processing.errors import BadInput
from processing.tools import CHECKPOINT, Input, Output, Result, ResultFile, Tool, Verdict, option

ACTS = ("work", "wait", "die", "refuse", "raise", "leak", "leak_anyway")
ACTS += ("train", "exhaust_gpu", "fill_disk", "leak_in_part", "stall_delivery")


@dataclass(frozen=True)
class Options:
    act: str = option("work", label="Act", help="What to do.", choices=ACTS)
    times: int = option(1, label="Times", help="Repeat the text.", minimum=1, maximum=5)
    shout: bool = option(True, label="Shout", help="Use capitals.")
    words: tuple[str, ...] = option((), label="Words", help="Words to add.")
    gate: str | None = option(None, label="Gate", help="A path that a test and the tool share.")
    secret: bool = option(False, label="Secret", help="Not for the web.", cli_only=True)
    key: str | None = option(None, label="Passphrase", help="Never shown again.", secret=True)


def run(inputs, options, folder, progress):
    (folder / "partial").write_text("half done")
    progress(0.5, "Halfway")
    resumed_from = _train(folder, progress) if options.act == "train" else None
    _misbehave(options, folder, progress)
    signature = [source.path.read_text() for source in inputs.get("signature", ())]
    files = []
    for number, source in enumerate(inputs["texts"]):
        text = " ".join([source.path.read_text() * options.times, *options.words, *signature])
        path = folder / f"{number}-{source.name}"
        path.write_text(text.upper() if options.shout else text)
        files.append(ResultFile(path))
    if options.act == "stall_delivery" and not Path(options.gate).exists():
        Path(options.gate).write_text(str(os.getpid()))
        os.mkfifo(folder / "diary.txt")  # the worker hangs on it, having stored the files before it
    else:
        (folder / "diary.txt").write_text("dear diary")
    files.append(ResultFile(folder / "diary.txt", private=True))
    leaks = options.act.startswith("leak")
    return Result(
        "It still leaks." if leaks else "All is shouted.",
        {"pid": os.getpid(), "niceness": os.nice(0), "device": os.environ.get("AISAFE_DEVICE")}
        | {"resumed_from": resumed_from, "key_digest": options.key and digest(options.key)},
        tuple(files),
        Verdict.NOT_PROTECTED if leaks else Verdict.PROTECTED,
        {"first_text": inputs["texts"][0].path.read_text()[:100]},
        delivered_anyway=options.act == "leak_anyway",
        delivered_in_part=options.act == "leak_in_part",
    )


def digest(key):
    return hashlib.sha256(key.encode()).hexdigest()


def _train(folder, progress):
    """Do two more epochs than the checkpoint has, and return how many it had."""
    saved = folder / CHECKPOINT
    first = int(saved.read_text()) if saved.exists() else 0
    (folder / "draft").write_text(str(first + 2))
    (folder / "draft").replace(saved)
    for epoch in (first + 1, first + 2):
        progress(0.5, "Halfway", {"epoch": epoch, "loss": float("nan")})
    progress(0.5, "Between epochs")
    return first


def _misbehave(options, folder, progress):
    gate = Path(options.gate or "")
    if options.act in ("wait", "train"):
        gate.with_suffix(".pid").write_text(str(os.getpid()))
        while not gate.exists():
            if gate.with_suffix(".further").exists():
                progress(0.75, "Nearly there")
            time.sleep(0.02)
    if options.act == "die":
        with gate.open("a") as deaths:
            deaths.write("x")
        os.kill(os.getpid(), signal.SIGKILL)
    if options.act == "refuse":
        raise BadInput("<b>This</b> text will not do.")
    if options.act == "raise":
        raise KeyError("a private " + "cell")
    if options.act == "exhaust_gpu":
        import torch

        raise torch.OutOfMemoryError("CUDA out of memory.")
    if options.act == "fill_disk":
        (folder / "large").write_bytes(bytes(2**28))


def inspect(inputs):
    return {"lengths": [source.path.stat().st_size for source in inputs["texts"]]}


def sample(folder):
    (folder / "sample.txt").write_text("a sample")
    return folder / "sample.txt"


TOY = Tool(
    name="toy",
    title="Shouter",
    summary="Turn texts into capitals.",
    inputs=(
        Input("texts", "Texts", "Any text.", (".txt",), 2**32, many=True),
        Input("signature", "Signature", "Added to each.", (".txt",), 10, required=False),
    ),
    options_class=Options,
    output=Output("The texts.", folder=True),
    run=run,
    inspect=inspect,
    sample=sample,
)
GPU_TOY = replace(TOY, name="gputoy", title="Roarer", sample=None, uses_gpu=True)

if __name__ in ("__main__", "__mp_main__"):
    registry.TOOLS.clear()  # so that no child loads a model
    registry.TOOLS["toy"] = TOY
    if os.environ.get("AISAFE_TOY_GPU"):
        registry.TOOLS["gputoy"] = GPU_TOY
        devices.gpu_count = lambda: 1  # the toy never touches it

if __name__ == "__main__":
    main()
