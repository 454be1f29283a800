import secrets
from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone

from aisafe_web.digests import digest_of


class OutputLink(models.Model):
    """Lets whoever holds its secret watch an account's protected stream. Only a hash is kept."""

    owner = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)
    digest = models.CharField(max_length=64, unique=True)
    made_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"output link of {self.made_at:%Y-%m-%d}"

    @classmethod
    def issue(cls, owner: Any) -> str:
        """Return a new secret, which replaces the account's old one."""
        secret = secrets.token_urlsafe(32)
        cls(owner=owner, digest=digest_of(secret), made_at=timezone.now()).save()
        return secret

    @classmethod
    def owner_id_of(cls, secret: str) -> int | None:
        links = cls.objects.filter(digest=digest_of(secret), owner__is_active=True)
        return links.values_list("owner_id", flat=True).first()
