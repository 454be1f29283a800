"""Files in S3-compatible storage, with the additions of `aisafe_web.storage.Disk`."""

import io
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

from aisafe_web.outages import StorageRefused, StorageUnreachable
from aisafe_web.storage import CHUNK_BYTES

logger = logging.getLogger(__name__)

CLIENT = Config(
    connect_timeout=5,
    retries={"mode": "standard", "total_max_attempts": 3},
    max_pool_connections=64,
    # Many S3-compatible stores do not know the checksums that boto3 otherwise adds.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)
PROBE = Config(connect_timeout=5, read_timeout=10, retries={"total_max_attempts": 1})
TRY_LATER = (502, 503, 504)


class BadRange(Exception):
    """The range that was asked for lies outside the file."""


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        status = error.response["ResponseMetadata"]["HTTPStatusCode"]
        if status == 404:
            raise FileNotFoundError(str(error)) from error
        if status == 416:
            raise BadRange from error
        logger.error("The store refused a request: %s", error)
        raise (StorageUnreachable if status in TRY_LATER else StorageRefused)(str(error)) from error
    except BotoCoreError as error:
        raise StorageUnreachable(str(error)) from error


class _Body(io.RawIOBase):
    def __init__(self, body: Any) -> None:
        self._body = body

    @_as_os_errors()
    def read(self, size: int = -1) -> bytes:
        return self._body.read(None if size < 0 else size)

    def close(self) -> None:
        self._body.close()


class Bucket(S3Storage):
    def __init__(self, **options: Any) -> None:
        one_part_at_a_time = TransferConfig(use_threads=False)
        super().__init__(client_config=CLIENT, transfer_config=one_part_at_a_time, **options)
        self._probe = S3Storage(client_config=PROBE, **options)  # a health check must not hang

    @cached_property
    def connection(self) -> Any:
        """One for all threads. Every request has a new thread, and making one takes 0.1 s."""
        return super().connection

    @property
    def _client(self) -> Any:
        return self.connection.meta.client

    @_as_os_errors()
    def open_range(self, key: str, wanted: str) -> tuple[IO[bytes], dict[str, str]]:
        """Open the part that a Range header names, or all, with the headers that describe it."""
        part = {"Range": wanted} if wanted else {}
        found = self._client.get_object(Bucket=self.bucket_name, Key=key, **part)
        headers = {"Content-Length": str(found["ContentLength"])}
        if wanted and "ContentRange" in found:
            headers["Content-Range"] = found["ContentRange"]
        return cast(IO[bytes], _Body(found["Body"])), headers

    def open_stream(self, key: str) -> IO[bytes]:
        return self.open_range(key, "")[0]

    def as_local_file(self, key: str, scratch: Path) -> Path:
        path = scratch / PurePosixPath(key).name
        with self.open_stream(key) as source, path.open("wb") as copy:
            shutil.copyfileobj(source, copy, CHUNK_BYTES)
        return path

    @_as_os_errors()
    def check(self, more_bytes: int = 0) -> None:
        self._probe.bucket.meta.client.head_bucket(Bucket=self.bucket_name)

    def create_if_missing(self) -> None:
        try:
            self.check()
        except FileNotFoundError:
            with _as_os_errors():
                self.bucket.create()

    def abort_unfinished(self, folder: str) -> None:
        """Drop what a killed process had sent of a large file, which no listing shows."""
        with suppress(FileNotFoundError), _as_os_errors():
            for unfinished in self.bucket.multipart_uploads.filter(Prefix=f"{folder}/"):
                unfinished.abort()

    @_as_os_errors()
    def _save(self, name: str, content: File) -> str:
        return super()._save(name, content)

    @_as_os_errors()
    def delete(self, name: str) -> None:
        super().delete(name)

    @_as_os_errors()
    def listdir(self, name: str) -> tuple[list[str], list[str]]:
        return super().listdir(name)

    @_as_os_errors()
    def size(self, name: str) -> int:
        return super().size(name)
