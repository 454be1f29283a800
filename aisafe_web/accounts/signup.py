"""Sign-up is open for the first account, to the invited, and to all if the operator says so.

The first account needs an invitation too if the site has a public address, or if it is made from
another machine, or any passer-by could take it.
"""

from typing import Any
from urllib.parse import urlsplit

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core.exceptions import ImmediateHttpResponse
from django.conf import settings
from django.http import HttpRequest
from django.shortcuts import render
from django.urls import reverse

from aisafe_web.accounts.models import Invitation, User

LOOPBACK = ("localhost", "127.0.0.1", "::1", "::ffff:127.0.0.1")


def is_open(request: HttpRequest) -> bool:
    first = _is_local(request) and not User.objects.exists()
    return settings.OPEN_SIGNUP or first or Invitation.valid(_code(request)).exists()


def _is_local(request: HttpRequest) -> bool:
    """A proxy on this machine connects from loopback too, but names another host or a client."""
    hosts = (urlsplit(url).hostname for url in (settings.PUBLIC_URL, f"//{request.get_host()}"))
    relayed = any(name in request.headers for name in ("Forwarded", "X-Forwarded-For", "X-Real-IP"))
    return not relayed and all(end in LOOPBACK for end in (*hosts, request.META.get("REMOTE_ADDR")))


def _code(request: HttpRequest) -> str:
    return request.GET.get("invitation", "")


class Adapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return is_open(request)

    def save_user(self, request: HttpRequest, user: User, form: Any, commit: bool = True) -> User:
        invited, _ = Invitation.valid(_code(request)).delete()
        if not (invited or is_open(request)):  # someone else has just used the invitation
            raise ImmediateHttpResponse(render(request, "account/signup_closed.html"))
        return super().save_user(request, user, form, commit)

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("account")
