"""Tie the stored files to their database. The sweep deletes files that have no row, so with any
other database it would delete them all."""

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from aisafe_web import storage
from aisafe_web.jobs.models import Site
from processing.errors import BadInput

MARKER = "site-id"


def check() -> str | None:
    """Refuse another database's files. Return the id to mark the store with, if it has none."""
    own = str(Site.objects.get_or_create(pk=1)[0].identity)
    try:
        marked = b"".join(storage.read(MARKER)).decode()
    except FileNotFoundError:
        return own
    if marked != own:
        raise BadInput(
            "The stored files belong to another database. Check AISAFE_DATABASE_URL, AISAFE_HOME "
            f"and AISAFE_S3_BUCKET, or restore the database. Removing the file {MARKER} from the "
            "store lets AISafe start, and delete every file that this database does not know."
        )
    return None


def establish() -> None:
    if own := check():
        default_storage.save(MARKER, ContentFile(own.encode()))
