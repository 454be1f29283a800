"""Train a locked model with a new key, attack it, and print both reports.

    python -m benchmarks.lock DATA [--subset N] [--guesses N] [OPTION=VALUE...]

DATA is whatever `aisafe lock train` takes, and each OPTION is one of that command's, as in
`scheme=additive epochs=8 quick=true`.
"""

import argparse
import json
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from processing.lock.dataset import read_dataset
from processing.lock.keys import Key
from processing.lock.options import MODEL_FILE
from processing.lock.tool import ATTACK, TRAIN
from processing.tools import Source, no_progress


def subset(data: Source, count: int, path: Path) -> Source:
    whole = read_dataset(data, no_progress)
    train, test = whole.train.sample(count, np.random.default_rng(0)), whole.test
    np.savez(
        path, x_train=train.images, y_train=train.labels, x_test=test.images, y_test=test.labels
    )
    return Source(path, path.name)


def timed(tool, inputs, options, folder):
    cpu_s, wall_s = time.process_time(), time.monotonic()
    result = tool.run(inputs, tool.parse(options), folder, no_progress)
    times = {"cpu_s": time.process_time() - cpu_s, "wall_s": time.monotonic() - wall_s}
    print(tool.describe(result))
    if "thief_gain" in result.report:
        print(f"The thief's gain: {result.report['thief_gain'] * 100:.1f} points")
    print({name: round(value) for name, value in times.items()}, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("options", nargs="*")
    parser.add_argument("--subset", type=int, help="train on only this many images")
    parser.add_argument("--guesses", type=int, default=10_000, help="0 skips the attack")
    parser.add_argument("--keep", type=Path, help="leave the model and its key in this folder")
    parser.add_argument("--again", action="store_true", help="only attack the model in --keep")
    given = parser.parse_intermixed_args()
    options = {"keep_unprotected": True}
    for name, value in (item.split("=") for item in given.options):
        with suppress(ValueError):
            value = json.loads(value)
        options[name] = value
    with tempfile.TemporaryDirectory() as scratch:
        folder, data = given.keep or Path(scratch), Source(given.data, given.data.name)
        if not given.again:
            (folder / "model").mkdir(parents=True)
            (folder / "key").write_text(Key.new().text())
        key = {"key": (folder / "key").read_text()}
        if given.subset:
            data = subset(data, given.subset, folder / "subset.npz")
        if not given.again:
            timed(TRAIN, {"data": [data]}, key | options, folder / "model")
        if given.guesses:
            inputs = {"data": [data], "model": [Source(folder / "model", MODEL_FILE)]}
            timed(ATTACK, inputs, key | {"guesses": given.guesses}, folder)


if __name__ == "__main__":
    main()
