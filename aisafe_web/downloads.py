"""Responses that carry stored files, in flat memory. Callers have checked who is asking."""

import io
import mimetypes
import zipfile
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Any

import starlette.responses
from asgiref.sync import sync_to_async
from django.core.files.storage import default_storage
from django.core.handlers.asgi import ASGIHandler
from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from aisafe_web import storage

# A browser runs nothing in these. All else is sent as plain bytes, whatever its name claims.
INERT_TYPES = ("video/", "audio/", "image/jpeg", "image/png", "image/webp", "image/gif")


class StoredFileResponse(FileResponse):
    def __init__(self, request: HttpRequest, key: str, name: str) -> None:
        kind = mimetypes.guess_type(name)[0] or ""
        try:
            file = default_storage.open(key)
        except FileNotFoundError:
            raise Http404 from None
        super().__init__(
            file,
            as_attachment=True,
            filename=name,
            content_type=kind if kind.startswith(INERT_TYPES) else "application/octet-stream",
        )
        self.key, self.answers = key, request


class RangeHandler(ASGIHandler):
    """Has starlette send stored files, since Django ignores Range and a video must seek."""

    async def send_response(self, response: HttpResponseBase, send: Any) -> None:
        if not isinstance(response, StoredFileResponse):
            return await super().send_response(response, send)
        headers = {name: value for name, value in response.items() if name != "Content-Length"}
        ranged = starlette.responses.FileResponse(storage.local_path(response.key), headers=headers)
        ranged.chunk_size = storage.CHUNK_BYTES
        # Django is listening for the disconnect; from 2.4 on, starlette does not call `receive`.
        scope = {**response.answers.scope, "asgi": {"spec_version": "2.4"}}  # type: ignore[attr-defined]
        await ranged(scope, None, send)  # type: ignore[arg-type]


def archive_response(name: str, keys_by_name: Iterable[tuple[str, str]]) -> StreamingHttpResponse:
    """Send stored files as one ZIP, made as it is sent."""
    pieces = _zip(list(keys_by_name))

    async def stream() -> AsyncIterator[bytes]:
        advance = sync_to_async(lambda: next(pieces, None))
        while (piece := await advance()) is not None:
            yield piece

    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return StreamingHttpResponse(stream(), content_type="application/zip", headers=headers)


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
