"""Lets only this site's own pages open a WebSocket.

Channels' check ignores the port, and so do cookies: any other app on localhost would pass.
"""

from typing import Any

from channels.middleware import BaseMiddleware
from channels.security.websocket import WebsocketDenier
from django.conf import settings
from django.http.request import split_domain_port, validate_host


def is_own_origin(headers: dict[bytes, bytes]) -> bool:
    """The rule of Django's CSRF check: the scheme, host and port asked for, or AISAFE_URL."""
    origin, host = (headers.get(name, b"").decode("latin1") for name in (b"origin", b"host"))
    if not validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS):
        return False
    secure = settings.SECURE_PROXY_SSL_HEADER and headers.get(b"x-forwarded-proto") == b"https"
    return origin in (f"{'https' if secure else 'http'}://{host}", *settings.CSRF_TRUSTED_ORIGINS)


class OwnOriginOnly(BaseMiddleware):
    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        application = self.inner if is_own_origin(dict(scope["headers"])) else WebsocketDenier()
        await application(scope, receive, send)
