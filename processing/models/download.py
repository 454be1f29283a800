"""Models that come from a web address: their maker's own, or a model hub's."""

import bz2
from dataclasses import dataclass
from pathlib import Path

TIMEOUT_S = 15  # of silence; set-up waits this long for each model on a machine with no network


@dataclass(frozen=True)
class Download:
    url: str

    def __str__(self) -> str:
        return self.url

    def read(self, file: str, scratch: Path) -> bytes:
        import http.client  # slow to import, and seldom needed
        import urllib.request

        try:
            with urllib.request.urlopen(self.url, timeout=TIMEOUT_S) as response:
                content: bytes = response.read()
            return bz2.decompress(content) if self.url.endswith(".bz2") else content
        except (http.client.HTTPException, ValueError) as error:
            raise OSError(f"the download was cut short: {error}") from error


def hub_file(repository: str, file: str) -> Download:
    return Download(f"https://huggingface.co/{repository}/resolve/main/{file}")
