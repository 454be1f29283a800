"""Drops video for a receiver that is behind, without ever giving it a broken picture."""

from collections.abc import Callable


class Gate:
    """A frame needs all those since a keyframe, so after one is dropped the rest wait for one."""

    def __init__(self, request_keyframe: Callable[[], None]) -> None:
        self._request_keyframe = request_keyframe
        self._open = False

    def admits(self, is_key: bool, behind: bool) -> bool:
        self._open = (self._open or is_key) and not behind
        if not self._open and not behind:
            self._request_keyframe()
        return self._open
