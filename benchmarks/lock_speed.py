"""What the lock costs in time: a locked training step against a plain one, and keying an image.

    OMP_NUM_THREADS=1 THP_MEM_ALLOC_ENABLE=1 python -m benchmarks.lock_speed

Neither depends on what the images show, so they are noise. Times are the processor's. The two
kinds of step take turns, and the median ratio is given. Keying is the best of several rounds.
"""

import time
from functools import partial

import numpy as np

from processing.lock import networks
from processing.lock.course import Course
from processing.lock.decoys import Decoys
from processing.lock.examples import Examples
from processing.lock.keying import keying
from processing.lock.keys import Key
from processing.lock.options import SCHEMES
from processing.lock.training import Trainer

GREY, COLOUR, LARGE = (28, 28, 1), (32, 32, 3), (224, 224, 3)
ROUNDS, TURNS = 5, 15
TRAININGS = (  # and the steps in a turn
    ("block", "tiles", GREY, 15),
    ("block", "cnn", GREY, 3),
    ("additive", "tiles", GREY, 3),
    ("additive", "cnn", GREY, 3),
    ("spatial", "tiles", GREY, 3),
    ("spatial", "cnn", GREY, 3),
    ("light", "resnet20", COLOUR, 1),
)


def noise(count, shape):
    return np.random.default_rng(0).integers(0, 256, (count, *shape), np.uint8)


def cpu_s(work, times):
    start = time.process_time()
    for _ in range(times):
        work()
    return (time.process_time() - start) / times


def stepper(network, course, decoys):
    trainer = Trainer(networks.build(network, course.examples.shape, 10), course.steps, decoys)
    batches = course.batches()
    return lambda: trainer.learn(*next(batches))


def main():
    for scheme, network, shape, steps in TRAININGS:
        course = Course(Examples(noise(12_800, shape), np.arange(12_800) % 10), 10, False, 0)
        decoys = Decoys(Key.new(), scheme, course.examples.images)
        both = [stepper(network, course, None), stepper(network, course, decoys)]
        plain, locked = np.array([[cpu_s(step, steps) for step in both] for _ in range(TURNS)]).T
        ratio, plain_ms = np.median(locked / plain), np.median(plain) * 1e3
        print(f"{scheme}, {network}: {ratio:.2f} times a plain {plain_ms:.0f} ms step")
    for shape, count in ((GREY, 2_000), (COLOUR, 2_000), (LARGE, 50)):
        images = noise(count, shape)
        for scheme in SCHEMES:
            keyed = keying(Key.new(), scheme, shape)
            many = min(cpu_s(partial(keyed, images), 1) for _ in range(ROUNDS)) / count
            one = min(cpu_s(partial(keyed, images[:1]), 50) for _ in range(ROUNDS))
            print(f"{scheme}, {shape}: {many * 1e3:.4f} ms an image, or {one * 1e3:.4f} ms alone")


if __name__ == "__main__":
    main()
