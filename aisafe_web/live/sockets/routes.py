from typing import Any

from django.urls import path

from aisafe_web.live.sockets.camera import CameraSocket
from aisafe_web.live.sockets.check import CheckSocket
from aisafe_web.live.sockets.output import OutputSocket

routes: list[Any] = [
    path("ws/live/camera/", CameraSocket.as_asgi()),
    path("ws/live/check/", CheckSocket.as_asgi()),
    path("ws/live/output/", OutputSocket.as_asgi()),
]
