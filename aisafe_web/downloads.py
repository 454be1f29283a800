"""Responses that carry stored files, in flat memory. Callers have checked who is asking."""

import io
import mimetypes
import re
import zipfile
from collections.abc import AsyncIterator, Iterable, Iterator
from functools import partial
from typing import IO, Any, cast

import starlette.responses
from asgiref.sync import sync_to_async
from django.conf import settings
from django.core.files.storage import default_storage
from django.core.handlers.asgi import ASGIHandler
from django.db import close_old_connections
from django.http import Http404, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from aisafe_web import storage

# A browser runs nothing in these. All else is sent as plain bytes, whatever its name claims.
INERT_TYPES = ("video/", "audio/", "image/jpeg", "image/png", "image/webp", "image/gif")
ONE_RANGE = re.compile(r"bytes=(\d{1,18}-\d{0,18}|-\d{1,18})", re.ASCII)  # all that S3 takes


class StoredFileResponse(StreamingHttpResponse):
    """A stored file, or the range of it that was asked for, since a video must seek."""

    def __init__(self, request: HttpRequest, key: str, name: str) -> None:
        kind = mimetypes.guess_type(name)[0] or ""
        super().__init__(
            content_type=kind if kind.startswith(INERT_TYPES) else "application/octet-stream",
            headers=_as_attachment(name) | {"Accept-Ranges": "bytes"},
        )
        self.key, self.answers = key, request
        try:
            file = self._open_in_bucket() if settings.S3_BUCKET else storage.open_stream(key)
        except FileNotFoundError:
            raise Http404 from None
        self._resource_closers.append(file.close)  # type: ignore[attr-defined]
        if request.method != "HEAD":
            self.streaming_content = iter(partial(file.read, storage.CHUNK_BYTES), b"")

    def _open_in_bucket(self) -> IO[bytes]:
        from aisafe_web.bucket import BadRange, Bucket  # boto3 is slow to import

        wanted = self.answers.headers.get("Range", "")
        try:
            file, headers = cast(Bucket, default_storage).open_range(
                self.key, wanted if ONE_RANGE.fullmatch(wanted) else ""
            )
            self.status_code = 206 if "Content-Range" in headers else 200
        except BadRange:
            self.status_code = 416
            file = io.BytesIO()
            headers = {"Content-Range": f"bytes */{default_storage.size(self.key)}"}
        for name, value in headers.items():
            self[name] = value
        return file


class RangeHandler(ASGIHandler):
    """Has starlette send files from disk, as Django ignores Range, and streams all others."""

    async def send_response(self, response: HttpResponseBase, send: Any) -> None:
        if isinstance(response, StreamingHttpResponse):
            await sync_to_async(close_old_connections)()  # slow readers would use up the pool
        if isinstance(response, StoredFileResponse) and not settings.S3_BUCKET:
            return await _send_from_disk(response, send)
        if isinstance(response, StreamingHttpResponse) and not response.is_async:
            response.streaming_content = _piece_by_piece(iter(response))
        await super().send_response(response, send)


async def _send_from_disk(response: StoredFileResponse, send: Any) -> None:
    path = default_storage.path(response.key)
    ranged = starlette.responses.FileResponse(path, headers=dict(response.items()))
    ranged.chunk_size = storage.CHUNK_BYTES
    # Django is listening for the disconnect; from 2.4 on, starlette does not call `receive`.
    scope = {**response.answers.scope, "asgi": {"spec_version": "2.4"}}  # type: ignore[attr-defined]
    if not ONE_RANGE.fullmatch(response.answers.headers.get("Range", "")):
        scope["headers"] = [pair for pair in scope["headers"] if pair[0] != b"range"]
    await ranged(scope, None, send)  # type: ignore[arg-type]


async def _piece_by_piece(pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
    """Django would gather all the pieces first."""
    advance = sync_to_async(lambda: next(pieces, None))
    while (piece := await advance()) is not None:
        yield piece


def _as_attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": content_disposition_header(True, name) or ""}


def archive_response(name: str, keys_by_name: Iterable[tuple[str, str]]) -> StreamingHttpResponse:
    """Send stored files as one ZIP, made as it is sent."""
    pieces, headers = _zip(list(keys_by_name)), _as_attachment(name)
    return StreamingHttpResponse(pieces, content_type="application/zip", headers=headers)


class _Sink(io.RawIOBase):
    def __init__(self) -> None:
        self._written: list[bytes] = []

    def write(self, data: Any) -> int:
        self._written.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        taken, self._written = b"".join(self._written), []
        return taken


def _zip(keys_by_name: list[tuple[str, str]]) -> Iterator[bytes]:
    sink = _Sink()
    with zipfile.ZipFile(sink, "w") as archive:
        for name, key in keys_by_name:
            member = zipfile.ZipInfo(name, timezone.now().timetuple()[:6])
            member.file_size = default_storage.size(key)  # tells zipfile whether ZIP64 is needed
            with archive.open(member, "w") as target:
                for chunk in storage.read(key):
                    target.write(chunk)
                    yield sink.take()
    yield sink.take()
