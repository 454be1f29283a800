"""The ASGI application: pages and the API over HTTP, and authenticated WebSockets."""

from typing import Any

from aisafe_web.bootstrap import set_up_django

set_up_django()

from channels.auth import AuthMiddlewareStack  # noqa: E402
from channels.routing import ProtocolTypeRouter, URLRouter  # noqa: E402
from channels.security.websocket import AllowedHostsOriginValidator, WebsocketDenier  # noqa: E402
from django.urls import re_path  # noqa: E402

from aisafe_web.downloads import RangeHandler  # noqa: E402

websocket_routes: list[Any] = []

_sockets = URLRouter([*websocket_routes, re_path("", WebsocketDenier.as_asgi())])
application = ProtocolTypeRouter(
    {
        "http": RangeHandler(),
        "websocket": AllowedHostsOriginValidator(AuthMiddlewareStack(_sockets)),
    }
)
