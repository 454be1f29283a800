"""The operator's STUN and TURN servers. There are none unless they are set."""

from processing.errors import BadInput


def servers(urls: list[str], username: str, password: str) -> list[dict[str, str]]:
    """Return them in the form that both browsers and aiortc take."""
    found = []
    for url in urls:
        if url.startswith("stun:"):
            found.append({"urls": url})
        elif not url.startswith(("turn:", "turns:")):
            raise BadInput(f"AISAFE_LIVE_ICE_URLS takes stun:, turn: and turns: URLs, not {url!r}.")
        elif username and password:
            found.append({"urls": url, "username": username, "credential": password})
        else:
            raise BadInput("TURN needs AISAFE_LIVE_ICE_USERNAME and AISAFE_LIVE_ICE_PASSWORD.")
    return found
