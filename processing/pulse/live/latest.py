"""Hands frames from one thread to another, dropping those that come too late."""

import threading
from collections.abc import Iterator
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Latest(Generic[Item]):
    """Holds one item. A new one replaces it, so a slow reader skips and never falls behind."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._held: list[Item] = []
        self._closed = False

    def put(self, item: Item) -> None:
        with self._changed:
            self._held = [item]
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def __iter__(self) -> Iterator[Item]:
        """Wait for each next item, until it is closed and empty."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._held or self._closed)
                if not self._held:
                    return
                item = self._held.pop()
            yield item
