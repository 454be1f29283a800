"""What ties a report to the file that it was made from."""

import hashlib
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict
from threading import Event
from typing import Any

from processing.fairness.tables.cells import tidy
from processing.tools import Source


@contextmanager
def fingerprint(source: Source) -> Iterator[Future[dict[str, Any]]]:
    """Hash the file while the block reads it. A refusal does not wait for the hash."""
    refused = Event()

    def measure() -> dict[str, Any]:
        digest = hashlib.sha256()
        with source.path.open("rb") as file:
            while (chunk := file.read(2**23)) and not refused.is_set():
                digest.update(chunk)
            name = tidy(source.name.encode(errors="surrogateescape").decode(errors="replace"))
            return {"name": name, "bytes": file.tell(), "sha256": digest.hexdigest()}

    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(measure)
        except BaseException:
            refused.set()
            raise


def recorded(options: Any) -> dict[str, Any]:
    """The choices that made a report, as JSON holds them."""
    chosen = asdict(options)
    chosen.pop("report_format", None)
    return {name: list(v) if isinstance(v, tuple) else v for name, v in chosen.items()}
