"""The listening socket. The launcher holds it, so a restart of the web process drops no visitor."""

import os
import socket

from processing.errors import BadInput

EVERY_ADDRESS = ("0.0.0.0", "::")


def listen(host: str, port: int) -> socket.socket:
    """Bind, and let Django accept the name that was asked for. Call before Django is set up."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listening = socket.create_server((host, port), family=family, backlog=512)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise BadInput(
            f"Cannot listen on {host} port {port}: {cause}. Choose another --host or --port."
        ) from None
    name = socket.gethostname() if host in EVERY_ADDRESS else _in_url(host)
    names = [os.environ.get("AISAFE_ALLOWED_HOSTS", ""), name]
    os.environ["AISAFE_ALLOWED_HOSTS"] = ",".join(filter(None, names))
    return listening


def url_of(listening: socket.socket, host: str) -> str:
    name = "localhost" if host in EVERY_ADDRESS else _in_url(host)
    return f"http://{name}:{listening.getsockname()[1]}"


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
