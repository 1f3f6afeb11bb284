"""Base64, digests and UUIDs, from the JDK and from commons-codec."""

import base64
import hashlib
import re
import uuid

from ppl.runtime.java import charsets
from ppl.runtime.java.failures import Unsupported
from ppl.runtime.java.streams import span
from ppl.runtime.java.throwables import JavaException

_BASE64 = re.compile(rb"(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")
_DIGESTS = ("MD5", "SHA-1", "SHA1", "SHA-256", "SHA-384", "SHA-512")


class NoSuchAlgorithmException(JavaException, package="java.security"): ...


def encode_base64(data: bytearray) -> bytearray:
    return bytearray(base64.b64encode(data))


def decode_base64(data: bytes | bytearray) -> bytearray:
    if not _BASE64.fullmatch(data):  # every version of every library treats it in its own way
        raise Unsupported("malformed Base64")
    return bytearray(base64.b64decode(data))


def decode_base64_lines(data: bytearray) -> bytearray:
    return decode_base64(data.translate(None, b" \t\r\n"))


class Encoder:
    def encode(self, data: bytearray) -> bytearray:
        return encode_base64(data)


class Decoder:
    def decode(self, data: str | bytearray) -> bytearray:
        data = charsets.encode(data) if isinstance(data, str) else data
        return decode_base64(data if b"=" in data else data + b"=" * (-len(data) % 4))


class MessageDigest:
    def __init__(self, algorithm: str) -> None:
        if not accepts_digest(algorithm):
            raise Unsupported(f"the digest {algorithm!r}")
        self._name = algorithm.replace("-", "").lower()
        self.reset()

    def reset(self) -> None:
        self._state = hashlib.new(self._name, usedforsecurity=False)

    def update(self, data: bytearray, offset: int = 0, length: int | None = None) -> None:
        self._state.update(data[span(data, offset, length)])

    def digest(self, last: bytes | bytearray = b"") -> bytearray:
        self._state.update(last)
        result = bytearray(self._state.digest())
        self.reset()
        return result


def accepts_digest(algorithm: str | None) -> bool:
    return algorithm is None or algorithm.upper() in _DIGESTS


def md5_hex(data: str | bytearray) -> str:
    return (
        MessageDigest("MD5").digest(charsets.encode(data) if isinstance(data, str) else data).hex()
    )


def random_uuid() -> uuid.UUID:
    return uuid.uuid4()
