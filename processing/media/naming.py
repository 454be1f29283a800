"""Names for a batch's results."""


class Names:
    """Keeps names distinct, even on a disk that ignores case."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def take(self, stem: str, ending: str) -> str:
        name, copy = stem + ending, 1
        while name.casefold() in self._taken:
            copy += 1
            name = f"{stem}-{copy}{ending}"
        self._taken.add(name.casefold())
        return name
