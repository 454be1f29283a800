"""Take a file in, and store it."""

import itertools
import re
import unicodedata
from collections.abc import Iterable

from django.core.files import File
from django.db import transaction
from django.utils import timezone

from aisafe_web import quota, storage
from aisafe_web.accounts.models import User
from aisafe_web.uploads.models import Part, Upload
from processing.errors import UserError
from processing.registry import TOOLS

NAME_BYTES = 200  # tools name results after inputs, and a file system allows 255


class Conflict(UserError):
    """The upload is not in the state that the request assumes."""


def largest_bytes() -> int:
    return max(item.max_bytes for tool in TOOLS.values() for item in tool.inputs)


def plain_name(name: str) -> str:
    """Reduce what a client calls a file to something safe to show and to name results after."""
    last = re.split(r"[/\\]", name)[-1]
    visible = "".join(c for c in last if unicodedata.category(c)[0] != "C").strip(" .")
    return visible.encode()[-NAME_BYTES:].decode(errors="ignore") or "upload"


def begin(owner: User, name: str, size_bytes: int) -> Upload:
    name = plain_name(name)
    if size_bytes > largest_bytes():
        limit = quota.in_words(largest_bytes())
        raise quota.TooLarge(f"{name} is larger than {limit}, the most that any tool takes.")
    with transaction.atomic():
        quota.check_room(owner, size_bytes)
        storage.check(size_bytes)
        return Upload.objects.create(owner=owner, name=name, size_bytes=size_bytes)


def receive_whole(owner: User, name: str, size_bytes: int, content: File) -> Upload:
    upload = begin(owner, name, size_bytes)
    try:
        _keep(upload, storage.save(upload.folder, content, upload.name), size_bytes)
    except OSError:
        upload.delete()
        raise
    return upload


def append(upload: Upload, offset: int, size_bytes: int, chunks: Iterable[bytes]) -> None:
    """Add bytes at `offset`. The last are not counted until the whole file is stored."""
    if offset != upload.received_bytes:
        raise Conflict(f"The upload is at byte {upload.received_bytes}, not {offset}.")
    end = offset + size_bytes
    if end > upload.size_bytes:
        raise quota.TooLarge(f"The upload was declared as {upload.size_bytes} bytes, not {end}.")
    if upload.key or (size_bytes == 0 and end < upload.size_bytes):
        return
    if end == upload.size_bytes:
        storage.check(end)
        earlier = [storage.read(part.key) for part in upload.parts.all()]
        chunks = itertools.chain(*earlier, chunks)
    try:
        key = storage.save(upload.folder, storage.Streamed(chunks), upload.name)
    except FileNotFoundError:
        raise _overtaken() from None
    _keep(upload, key, end)


def _keep(upload: Upload, key: str, end: int) -> None:
    offset, whole = upload.received_bytes, end == upload.size_bytes
    with transaction.atomic():
        unchanged = Upload.objects.filter(pk=upload.pk, received_bytes=offset, key="")
        won = unchanged.update(
            received_bytes=end, key=key if whole else "", touched_at=timezone.now()
        )
        if won and whole:
            upload.parts.all().delete()
        elif won:
            Part.objects.create(upload=upload, offset=offset, key=key)
    if not won:
        storage.delete(key)
        raise _overtaken()
    upload.received_bytes = end
    if whole:
        upload.key = key
        transaction.on_commit(lambda: storage.clear(upload.folder, keep=[key]), robust=True)


def _overtaken() -> Conflict:
    return Conflict("Another request changed this upload. Ask for its offset again.")
