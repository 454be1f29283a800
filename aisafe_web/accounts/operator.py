"""What the person who runs the server can do from its command line."""

import secrets

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse
from knox.models import AuthToken

from aisafe_web.accounts.models import Invitation, User
from processing.errors import BadInput


@transaction.atomic
def issue_token(username: str) -> str:
    user = _find(username)
    if user is None:
        user = User(username=username)
        user.set_unusable_password()
        try:
            user.full_clean()
        except ValidationError as error:
            raise BadInput(f"{username!r} cannot be a username. {error.messages[0]}") from None
        user.save()
    return AuthToken.objects.create(user)[1]


def invite() -> str:
    return f"{settings.PUBLIC_URL}{reverse('account_signup')}?invitation={Invitation.issue()}"


def reset_password(username: str) -> str:
    """Set and return a random password. Every browser that was logged in is logged out."""
    user = _existing(username)
    user.set_password(password := secrets.token_urlsafe(12))
    user.save()
    return password


def set_operator(username: str, is_operator: bool = True) -> str:
    """Open the admin pages to an account, or close them. Return their address."""
    user = _existing(username)
    user.is_staff = user.is_superuser = is_operator
    user.save()
    return f"{settings.PUBLIC_URL}{reverse('admin:index')}"


def _existing(username: str) -> User:
    if user := _find(username):
        return user
    raise BadInput(f"There is no account called {username!r}.")


def _find(username: str) -> User | None:
    return User.objects.filter(username__iexact=username).first()  # as log-in matches it
