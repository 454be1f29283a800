"""Carry a run's checkpoint through storage, so that any machine can make the next attempt."""

import os
import shutil
from pathlib import Path

from django.core.files import File

from aisafe_web import storage
from aisafe_web.jobs import lifecycle
from aisafe_web.jobs.models import Job
from processing.tools import CHECKPOINT


class Checkpoint:
    def __init__(self, job: Job, folder: Path) -> None:
        self._job, self._path = job, folder / CHECKPOINT
        self._stored: tuple[int, ...] | None = None

    def restore(self) -> None:
        if self._job.checkpoint_key:
            with (
                storage.open_stream(self._job.checkpoint_key) as source,
                self._path.open("wb") as copy,
            ):
                shutil.copyfileobj(source, copy, storage.CHUNK_BYTES)
            self._stored = _version(self._path.stat())

    def store_if_new(self) -> None:
        if not self._path.exists():
            return
        with self._path.open("rb") as file:  # stays whole even if the run replaces it meanwhile
            if (version := _version(os.fstat(file.fileno()))) == self._stored:
                return
            lifecycle.note_checkpoint(self._job, storage.save(self._job.folder, File(file)))
        self._stored = version


def _version(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_mtime_ns, status.st_size
