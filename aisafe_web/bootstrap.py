"""Bring Django up in a process that `aisafe` started."""

import os


def set_up_django() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "aisafe_web.settings"
    django.setup()


def prepare() -> None:
    """Set Django up and migrate. Commands started together take turns."""
    from django.core.files import locks
    from django.core.management import call_command

    from aisafe_web import paths

    set_up_django()
    with (paths.home() / "migrate.lock").open("w") as turn:
        locks.lock(turn, locks.LOCK_EX)
        call_command("migrate", verbosity=0, skip_checks=True)
