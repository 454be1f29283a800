"""Time the audit beside fairlearn's MetricFrame, and measure its memory on ten million rows.

python -m benchmarks.fairness_speed SAMPLES/tables
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import duckdb
import pandas as pd
from fairlearn import metrics
from sklearn.metrics import precision_score

from processing.fairness.audit import audit_file
from processing.fairness.options import AuditOptions
from processing.fairness.sample import write_sample
from processing.tools import Source

PEER_METRICS = {
    "count": metrics.count,
    "selection_rate": metrics.selection_rate,
    "tpr": metrics.true_positive_rate,
    "fpr": metrics.false_positive_rate,
    "fnr": metrics.false_negative_rate,
    "ppv": lambda truth, decided: precision_score(truth, decided, zero_division=0),
}
AISAFE = str(Path(sys.executable).with_name("aisafe"))
FLAGS = ["--group", "race", "--group", "sex", "--score", "score", "--threshold", "0.5"]


def seconds(work: Callable[[], object], times: int = 1) -> float:
    taken = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    return statistics.median(taken)


def invent(path: Path, rows: int) -> Path:
    """Ten groups, and a different score in every row, which is the audit's slowest case."""
    duckdb.execute(
        f"""COPY (SELECT id, sex, race, score, (random() < score)::INT AS label FROM (
            SELECT i id, ['Female', 'Male'][1 + (hash(i) % 2)::INT] sex,
                ['Asian', 'Black', 'Hispanic', 'White', 'Other'][1 + (hash(-i) % 5)::INT] race,
                random() score FROM range({rows}) t(i))) TO ?""",
        [str(path)],
    )
    return path


def race(path: Path, by: tuple[str, ...], columns: tuple[str, float, str], resamples: int) -> None:
    score, threshold, label = columns
    options = AuditOptions(group=by, score=score, threshold=threshold, label=label)

    def peer() -> object:
        table = pd.read_csv(path)
        frame = metrics.MetricFrame(
            metrics=PEER_METRICS,
            y_true=table[label],
            y_pred=(table[score] >= threshold).astype(int),
            sensitive_features=table[list(by)],
            **({"n_boot": resamples, "ci_quantiles": [0.025, 0.975]} if resamples else {}),
        )
        return frame.by_group

    ours = seconds(lambda: audit_file(Source(path, path.name), options), times=5)
    theirs = seconds(peer)
    print(
        f"{path.name} by {' and '.join(by)}, {resamples} resamples: fairlearn {theirs:.2f} s, "
        f"AISafe {ours:.3f} s, {theirs / ours:.0f} times as fast"
    )


def command(path: Path, *flags: str) -> None:
    start = time.perf_counter()
    child = subprocess.Popen([AISAFE, "audit", str(path), *flags], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    busy = usage.ru_utime + usage.ru_stime
    taken, peak = time.perf_counter() - start, usage.ru_maxrss / 2**20
    print(f"audit {path.name}: {taken:.2f} s ({busy:.2f} s of processor), at most {peak:.2f} GiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path, help="the folder with compas.csv")
    samples = parser.parse_args().samples
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small = write_sample(folder / "thousand.csv", 1000)
        command(
            small,
            "--group",
            "sex",
            "--group",
            "ethnicity",
            "--score",
            "screening_score",
            "--threshold",
            "60",
            "--label",
            "succeeded",
        )
        command(invent(folder / "ten-million.csv", 10**7), *FLAGS, "--label", "label")
        million = invent(folder / "million.csv", 10**6)
        for by in (("race",), ("race", "sex")):
            race(samples / "compas.csv", by, ("decile_score", 5, "two_year_recid"), 100)
            race(million, by, ("score", 0.5, "label"), 0)


if __name__ == "__main__":
    main()
