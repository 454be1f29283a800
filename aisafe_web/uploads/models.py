import uuid
from typing import Any

from django.conf import settings
from django.db import models, transaction
from django.db.models.signals import post_delete, pre_delete
from django.utils import timezone

from aisafe_web import storage


class Upload(models.Model):
    """An original. It is in parts until its last byte arrives, and then has a `key`."""

    ROOT = "uploads"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=255)
    size_bytes = models.BigIntegerField()
    received_bytes = models.BigIntegerField(default=0)
    key = models.CharField(max_length=255, blank=True)
    touched_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(self.id)

    @property
    def folder(self) -> str:
        return f"{self.ROOT}/{self.id}"


class Part(models.Model):
    """What one request brought. Object stores cannot append, so each is a file of its own."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="parts")
    offset = models.BigIntegerField()
    key = models.CharField(max_length=255)

    class Meta:
        ordering = ["offset"]

    def __str__(self) -> str:
        return self.key


def hold_row(sender: type[models.Model], instance: Any, **_: Any) -> None:
    """Before a deletion, wait for whoever is adding files to the row, and keep others from it."""
    sender._default_manager.select_for_update().filter(pk=instance.pk).exists()


def clear_folder(instance: Any, **_: Any) -> None:
    """After a deletion, remove the row's files. If the store is away, the sweep does it later."""
    folder = instance.folder
    transaction.on_commit(lambda: storage.clear(folder), robust=True)


pre_delete.connect(hold_row, Upload)
post_delete.connect(clear_folder, Upload)
