"""The ASGI application: pages and the API over HTTP, and authenticated WebSockets."""

from aisafe_web.bootstrap import set_up_django

set_up_django()

from channels.auth import AuthMiddlewareStack  # noqa: E402
from channels.routing import ProtocolTypeRouter, URLRouter  # noqa: E402
from channels.security.websocket import WebsocketDenier  # noqa: E402
from django.urls import re_path  # noqa: E402

from aisafe_web.downloads import RangeHandler  # noqa: E402
from aisafe_web.live.sockets.routes import routes as live_routes  # noqa: E402
from aisafe_web.origin import OwnOriginOnly  # noqa: E402

_sockets = URLRouter([*live_routes, re_path("", WebsocketDenier.as_asgi())])
application = ProtocolTypeRouter(
    {
        "http": RangeHandler(),
        "websocket": OwnOriginOnly(AuthMiddlewareStack(_sockets)),
    }
)
