"""The ways to anonymise a video that the benchmarks compare."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from processing.anonymize.tool import Options
from processing.anonymize.video import anonymize_video
from processing.tools import Source, no_progress

OUR_WAYS = ("light", "strong", "total")
DEFACE_WAYS = ("blur", "mosaic")


@dataclass(frozen=True)
class Ways:
    scratch: Path
    deface_program: str | None

    @property
    def names(self) -> tuple[str, ...]:
        return OUR_WAYS + (DEFACE_WAYS if self.deface_program else ())

    def deface(self, way: str) -> list[str]:
        return [shutil.which(self.deface_program or "") or "deface", "--replacewith", way]

    def video(self, way: str, source: Path) -> Path:
        """Ours are made for research and without the check, so that nothing is tried again."""
        target = self.scratch / f"{way}-{source.stem}.mp4"
        if way in OUR_WAYS:
            options = Options("research", way, no_check=True)
            anonymize_video(Source(source, source.name), target, options, no_progress)
        elif not target.exists():
            subprocess.run(
                [*self.deface(way), source, "-o", target], check=True, capture_output=True
            )
        return target
