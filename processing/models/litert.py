"""Runs a LiteRT model that takes one square picture."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from processing.models.store import Model, path_of


class Network:
    def __init__(self, model: Model) -> None:
        self._interpreter = Interpreter(str(path_of(model)), num_threads=1)
        with _no_native_messages():
            self._interpreter.allocate_tensors()
        (entry,) = self._interpreter.get_input_details()
        self._input = entry["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self._lock = threading.Lock()  # an interpreter's tensors serve one call at a time
        self.side = int(entry["shape"][1])

    def __call__(self, picture: np.ndarray) -> list[np.ndarray]:
        """Take a float32 picture of `side` by `side`, and return each output."""
        with self._lock:
            self._interpreter.set_tensor(self._input, picture[None])
            self._interpreter.invoke()
            return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


@cache
def network(model: Model) -> Network:
    return Network(model)


@contextmanager
def _no_native_messages() -> Iterator[None]:
    """LiteRT announces its accelerator on standard error, and has no setting to stop that."""
    saved = os.dup(2)
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
