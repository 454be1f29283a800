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
    """Set Django up, migrate, and make the bucket. Commands started together take turns."""
    from django.conf import settings
    from django.core.files.storage import default_storage
    from django.core.management import call_command

    set_up_django()
    with _turn():
        call_command("migrate", verbosity=0, skip_checks=True)
        if settings.S3_BUCKET:
            try:
                default_storage.create_if_missing()  # type: ignore[attr-defined]
            except OSError as error:
                raise BadInput(f"The bucket cannot be used (AISAFE_S3_*): {error}") from None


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
