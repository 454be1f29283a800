"""Bring Django up in a process that `aisafe` started."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from processing.errors import BadInput


def set_up_django() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "aisafe_web.settings"
    django.setup()


def prepare() -> None:
    """Set Django up, migrate, and open the store. Commands started together take turns."""
    from django.conf import settings
    from django.core.files.storage import default_storage
    from django.core.management import call_command

    set_up_django()
    from aisafe_web.jobs import pairing

    with _turn():
        call_command("migrate", verbosity=0, skip_checks=True)
        try:
            if settings.S3_BUCKET:
                default_storage.create_if_missing()  # type: ignore[attr-defined]
            pairing.establish()
        except OSError as error:
            place = "AISAFE_S3_*" if settings.S3_BUCKET else "AISAFE_HOME"
            raise BadInput(f"Files cannot be stored ({place}): {error}") from None


@contextmanager
def _turn() -> Iterator[None]:
    from django.core.files import locks
    from django.db import connection

    from aisafe_web import paths

    if connection.vendor == "sqlite":
        with (paths.home() / "migrate.lock").open("w") as turn:
            locks.lock(turn, locks.LOCK_EX)
            yield
        return
    import psycopg

    try:
        holder = psycopg.connect(**connection.get_connection_params(), autocommit=True)
    except psycopg.OperationalError as error:
        cause = str(error).splitlines()[0]
        raise BadInput(f"The database cannot be used (AISAFE_DATABASE_URL): {cause}") from None
    with holder, closing(connection):
        holder.execute("SELECT pg_advisory_lock(hashtext('aisafe migrations'))")
        yield
    connection.close_pool()  # type: ignore[attr-defined]
