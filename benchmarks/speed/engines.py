"""Without start-up: the audit beside fairlearn, and what each scheme of the lock costs."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks.commands import best_of, cost_here, cost_of
from benchmarks.speed import peers
from benchmarks.speed.cases import AUDIT
from benchmarks.speed.markdown import row, seconds, table, time_and_memory
from benchmarks.speed.run import Run
from benchmarks.speed.served import own_process
from processing.fairness.audit import audit_file
from processing.fairness.options import AuditOptions
from processing.tools import Source

RESAMPLES, MOST_ROWS = 100, 10**7
GREY, COLOUR, LARGE = (28, 28, 1), (32, 32, 3), (224, 224, 3)
TURNS = 15
TRAININGS = {  # each network, with its images and the steps in a turn
    "block": (("tiles", GREY, 15), ("cnn", GREY, 3)),
    "light": (("resnet20", COLOUR, 1),),
    "additive": (("tiles", GREY, 3), ("cnn", GREY, 3)),
    "spatial": (("tiles", GREY, 3), ("cnn", GREY, 3)),
}


def audit(run: Run) -> None:
    table(
        "The audit's engine, with intervals",
        *("COMPAS, 7,214 rows, by", f"fairlearn, {RESAMPLES} resamples", "AISafe", "Faster"),
    )
    path, columns = run.inputs.samples / "tables/compas.csv", ("decile_score", 5, "two_year_recid")
    score, threshold, label = columns
    peers.audit(path, ("race",), columns)  # imports it
    for by in (("race",), ("race", "sex")):
        options = AuditOptions(group=by, score=score, threshold=threshold, label=label)
        work = partial(audit_file, Source(path, path.name), options)
        ours = best_of(run.rounds + 1, {by: partial(cost_here, work)})[by].wall_s
        theirs = cost_here(partial(peers.audit, path, by, columns, RESAMPLES)).wall_s
        row(" and ".join(by), seconds(theirs), f"{ours:.3f} s", f"{theirs / ours:.0f}×")
    cost = cost_of(*AUDIT.command([run.inputs.scores(MOST_ROWS)], run.scratch))
    print(f"\nThe whole command on {MOST_ROWS:,} rows: {time_and_memory(cost)}.", flush=True)


def lock(run: Run) -> None:
    table(
        "The lock's schemes, in CPU time on one thread",
        *("Scheme", "A locked step, over a plain one on the same network"),
        "Keying in a batch, ms an image: 28×28 grey, 32×32 colour, 224×224 colour",
    )
    with own_process() as pool:
        for scheme in TRAININGS:
            row(f"`{scheme}`", *pool.submit(_scheme, scheme).result())


def _scheme(scheme: str) -> tuple[str, str]:
    """Neither cost depends on what the images show, so they are noise."""
    os.environ |= {"OMP_NUM_THREADS": "1", "THP_MEM_ALLOC_ENABLE": "1"}
    from processing.lock import networks
    from processing.lock.course import Course
    from processing.lock.decoys import Decoys
    from processing.lock.examples import Examples
    from processing.lock.keying import keying
    from processing.lock.keys import Key
    from processing.lock.training import Trainer

    def stepper(network: str, course: Course, decoys: Decoys | None, steps: int) -> Callable:
        model = networks.build(network, course.examples.shape, 10)
        trainer, batches = Trainer(model, course.steps, decoys), course.batches()
        return lambda: [trainer.learn(*next(batches)) for _ in range(steps)]

    ratios, keying_ms = [], []
    for network, shape, steps in TRAININGS[scheme]:
        course = Course(Examples(_noise(12_800, shape), np.arange(12_800) % 10), 10, False, 0)
        decoys = Decoys(Key.new(), scheme, course.examples.images)
        both = [stepper(network, course, given, steps) for given in (None, decoys)]
        plain, locked = np.array([[cost_here(f).cpu_s for f in both] for _ in range(TURNS)]).T
        ratios.append(f"{np.median(locked / plain):.2f}× on `{network}`")
    for shape, count in ((GREY, 2_000), (COLOUR, 2_000), (LARGE, 50)):
        work = partial(keying(Key.new(), scheme, shape), _noise(count, shape))
        keying_ms.append(f"{1000 * min(cost_here(work).cpu_s for _ in range(5)) / count:.2g}")
    return ", ".join(ratios), ", ".join(keying_ms)


def _noise(count: int, shape: tuple[int, ...]) -> Any:
    return np.random.default_rng(0).integers(0, 256, (count, *shape), np.uint8)
