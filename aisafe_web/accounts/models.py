import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone


class User(AbstractUser):
    """An account. One made by `aisafe token` has no password, and so cannot log in to pages."""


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
        cls.objects.create(digest=_digest(code), expires_at=timezone.now() + cls.LIFETIME)
        return code

    @classmethod
    def valid(cls, code: str) -> "models.QuerySet[Invitation]":
        return cls.objects.filter(digest=_digest(code), expires_at__gt=timezone.now())


def _digest(code: str) -> str:
    return hashlib.sha256(code.encode()).hexdigest()
