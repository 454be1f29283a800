"""A key is 256 random bits. All that is derived from one comes from SHAKE-256, which is fixed."""

import hashlib
import re
import secrets
from dataclasses import dataclass, field
from typing import Self

from processing.errors import BadInput

KEY_BYTES = 32


@dataclass(frozen=True)
class Key:
    secret: bytes = field(repr=False)

    @classmethod
    def new(cls) -> Self:
        return cls(secrets.token_bytes(KEY_BYTES))

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Read a key as its file holds it: 64 hexadecimal digits."""
        if not re.fullmatch(r"[0-9a-fA-F]{64}", digits := text.strip()):
            raise BadInput("That is not a key. A key is 64 hexadecimal digits, on one line.")
        return cls(bytes.fromhex(digits))

    def text(self) -> str:
        return self.secret.hex()

    def stream(self, purpose: str, count: int) -> bytes:
        """Return `count` bytes that say nothing about the key, or about another purpose's bytes."""
        return hashlib.shake_256(self.secret + f"aisafe-lock/1/{purpose}".encode()).digest(count)
