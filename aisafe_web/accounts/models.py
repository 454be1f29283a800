import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from aisafe_web.digests import digest_of


class User(AbstractUser):
    """An account. One made by `aisafe token` has no password, and so cannot log in to pages."""

    storage_gib = models.FloatField(
        "storage limit in GiB",
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(2**30)],
        help_text="Leave it empty for the server’s own limit, AISAFE_MAX_STORED_BYTES.",
    )
    queued_jobs = models.PositiveIntegerField(
        "limit on waiting jobs",
        null=True,
        blank=True,
        help_text="Leave it empty for the server’s own limit, AISAFE_MAX_QUEUED_JOBS.",
    )

    @property
    def max_stored_bytes(self) -> int:
        own = self.storage_gib
        return settings.MAX_STORED_BYTES if own is None else round(own * 2**30)

    @property
    def max_queued_jobs(self) -> int:
        return settings.MAX_QUEUED_JOBS if self.queued_jobs is None else self.queued_jobs


class Invitation(models.Model):
    """Lets one person sign up. Only a hash of its code is kept."""

    LIFETIME = timedelta(days=7)

    digest = models.CharField(max_length=64, primary_key=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"invitation until {self.expires_at:%Y-%m-%d}"

    @classmethod
    def issue(cls) -> str:
        code = secrets.token_urlsafe(24)
        cls.objects.create(digest=digest_of(code), expires_at=timezone.now() + cls.LIFETIME)
        return code

    @classmethod
    def valid(cls, code: str) -> "models.QuerySet[Invitation]":
        return cls.objects.filter(digest=digest_of(code), expires_at__gt=timezone.now())
