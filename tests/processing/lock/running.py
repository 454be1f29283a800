import numpy as np

from processing.lock.keys import Key
from processing.lock.sample import drawn
from processing.tools import Source, no_progress

KEY, OTHER_KEY = Key(bytes(range(32))), Key(bytes(range(1, 33)))
QUICKLY = {"quick": True, "guesses": 20, "no_baseline": True}


def run(tool, folder, paths, progress=no_progress, key=KEY, **options):
    folder.mkdir(exist_ok=True)
    lists = {name: given if isinstance(given, list) else [given] for name, given in paths.items()}
    inputs = {name: [Source(path, path.name) for path in given] for name, given in lists.items()}
    return tool.run(inputs, tool.parse({"key": key.text(), **options}), folder, progress)


def picture(shape, seed=99):
    return drawn(shape, np.random.default_rng(seed))


def noise(*shape):
    """The same on every version of numpy."""
    return np.frombuffer(OTHER_KEY.stream("noise", int(np.prod(shape))), np.uint8).reshape(shape)
