"""What is stored in place of a secret that a link carries."""

import hashlib


def digest_of(secret: str) -> str:
    """The secrets are long and random, so a plain hash cannot be reversed."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
