"""Names for a batch's results."""

_LONGEST_STEM_BYTES = 200  # a file system allows a name of 255


class Names:
    """Keeps names distinct, even on a disk that ignores case."""

    def __init__(self) -> None:
        self._copies: dict[str, int] = {}  # of each name that is taken

    def take(self, stem: str, ending: str) -> str:
        name = stem + ending
        first = name.casefold()
        while name.casefold() in self._copies:
            self._copies[first] += 1
            name = f"{stem}-{self._copies[first]}{ending}"
        self._copies[name.casefold()] = 1
        return name


def shortened(stem: str) -> str:
    """Keep the end of a long name. What is not UTF-8 in it becomes a question mark."""
    return stem.encode(errors="replace")[-_LONGEST_STEM_BYTES:].decode(errors="ignore")
