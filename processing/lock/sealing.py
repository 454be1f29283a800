"""The sealed file: a header that anyone can read, and contents under AES-256-GCM.

MAGIC, version (2 bytes), header length (4), JSON header, nonce (12), ciphertext, CRC-32 (4).
The cipher authenticates all that precedes the nonce. The CRC only tells damage from a wrong key.
"""

import json
import secrets
import struct
import zlib
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from processing.errors import BadInput
from processing.lock.keys import Key

MAGIC = b"AISAFE-LOCK\n"
VERSION = 1
PREAMBLE = struct.Struct(f"<{len(MAGIC)}sHI")
NONCE_BYTES, TAG_BYTES, CRC_BYTES = 12, 16, 4


def seal(key: Key, header: dict[str, Any], contents: bytes) -> bytes:
    text = json.dumps(header).encode()
    clear = PREAMBLE.pack(MAGIC, VERSION, len(text)) + text
    nonce = secrets.token_bytes(NONCE_BYTES)
    body = clear + nonce + _cipher(key).encrypt(nonce, contents, clear)
    return body + _crc(body)


def unseal(key: Key, sealed: bytes, name: str) -> tuple[dict[str, Any], bytes]:
    """Return the header and the contents. Messages call the file `name`."""
    if not sealed.startswith(MAGIC):
        raise BadInput(f"{name} is not a locked model. Choose the model.lock from a training.")
    body = sealed[:-CRC_BYTES]
    shortest = PREAMBLE.size + NONCE_BYTES + TAG_BYTES
    if len(body) < shortest or _crc(body) != sealed[-CRC_BYTES:]:
        raise BadInput(f"{name} is damaged or cut short. Copy it again.")
    _, version, length = PREAMBLE.unpack_from(body)
    if version != VERSION:
        raise BadInput(f"{name} has format {version}, and this AISafe reads {VERSION}. Update it.")
    start = PREAMBLE.size + length
    nonce, ciphertext = body[start : start + NONCE_BYTES], body[start + NONCE_BYTES :]
    try:
        contents = _cipher(key).decrypt(nonce, ciphertext, body[:start])
    except (InvalidTag, ValueError):
        raise BadInput(f"This is the wrong key for {name}, or the file was altered.") from None
    return json.loads(body[PREAMBLE.size : start]), contents


def _cipher(key: Key) -> AESGCM:
    return AESGCM(key.stream("seal", 32))


def _crc(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(CRC_BYTES, "little")
