"""Text to bytes and back, with Java's names for charsets and its treatment of bad data."""

import codecs
import enum
import functools
import os

from ppl.runtime.java.failures import Unsupported
from ppl.runtime.java.utf16 import from_units, to_units


class Charset(enum.Enum):
    """Each is Java's name, Python's, and the aliases that Java has."""

    UTF_8 = "UTF-8 utf-8 UTF8"
    US_ASCII = "US-ASCII ascii ASCII ISO646-US"
    ISO_8859_1 = "ISO-8859-1 latin-1 ISO8859_1 ISO8859-1 ISO_8859_1 ISO_8859-1 8859_1 LATIN1 L1"
    ISO_8859_2 = "ISO-8859-2 iso8859-2 ISO8859_2 ISO8859-2 LATIN2"
    ISO_8859_15 = "ISO-8859-15 iso8859-15 ISO8859_15 ISO8859-15 LATIN9"
    UTF_16 = "UTF-16 utf-16-be UTF16 UTF_16 UNICODE"
    UTF_16BE = "UTF-16BE utf-16-be UTF_16BE"
    UTF_16LE = "UTF-16LE utf-16-le UTF_16LE"
    WINDOWS_1250 = "windows-1250 cp1250 CP1250"
    WINDOWS_1251 = "windows-1251 cp1251 CP1251"
    WINDOWS_1252 = "windows-1252 cp1252 CP1252"
    KOI8_R = "KOI8-R koi8-r KOI8"

    def __init__(self, row: str) -> None:
        self.java_name, self.codec, *self.aliases = row.split()

    def __str__(self) -> str:
        return self.java_name

    def encode(self, text: str, *, first: bool = True) -> bytes:
        if not self.java_name.startswith("UTF-16"):
            return from_units(text).encode(self.codec, "replace")
        if self.java_name == "UTF-16" and first and text:
            text = "\ufeff" + text
        return from_units(text).encode(self.codec, "java-replace")

    def continues(self, data: bytearray, position: int) -> bool:
        """Whether this position is in the middle of a character."""
        if self.codec.startswith("utf-16"):
            return bool(position % 2) or data[position + self.codec.endswith("le")] & 0xFC == 0xDC
        return self.codec == "utf-8" and data[position] & 0xC0 == 0x80

    def decoder(self, start: bytes | bytearray) -> codecs.IncrementalDecoder:
        """For data that begins with `start`. It gives code points, not units."""
        has_mark = self.java_name == "UTF-16" and start[:2] in (b"\xfe\xff", b"\xff\xfe")
        return codecs.getincrementaldecoder("utf-16" if has_mark else self.codec)("java-replace")

    def decode(self, data: bytes | bytearray) -> str:
        if self.java_name == "UTF-16":
            return to_units(self.decoder(data).decode(data, final=True))
        return to_units(data.decode(self.codec, "java-replace"))


def _replace(error: UnicodeError) -> tuple[str | bytes, int]:
    """Python's own replacement, except where Java takes more bytes for one mistake."""
    assert isinstance(error, UnicodeEncodeError | UnicodeDecodeError)
    if isinstance(error, UnicodeEncodeError):
        return "\ufffd".encode(error.encoding) * (error.end - error.start), error.end
    length = error.end - error.start
    bad = error.object[error.start : error.start + 4]
    if error.encoding == "utf-8" and b"\xed\xa0" <= bad[:2] <= b"\xed\xbf":
        length = 3 if b"\x80" <= bad[2:3] <= b"\xbf" else 2
    elif error.reason == "illegal UTF-16 surrogate":
        length = len(bad)
    return "\ufffd", error.start + length


codecs.register_error("java-replace", _replace)

KNOWN = {name: known for known in Charset for name in (known.java_name.upper(), *known.aliases)}
UTF_8 = Charset.UTF_8


@functools.cache
def named(name: str | Charset) -> Charset:
    if isinstance(name, Charset):
        return name
    if not accepts(name):
        raise Unsupported(f"the charset {name!r}")
    return KNOWN[name.upper()]


def accepts(*arguments: str | None) -> bool:
    """For a member whose last argument names a charset."""
    name = arguments[-1]
    return name is None or (name.isascii() and name.upper() in KNOWN)


def encode(text: str, charset: str | Charset = UTF_8) -> bytearray:
    return bytearray(named(charset).encode(text))


def from_system(text: str) -> str:
    """A file's name or a variable's value. Python keeps bytes that are not UTF-8; Java does not."""
    return text if text.isascii() else UTF_8.decode(os.fsencode(text))


def decode(data: bytes | bytearray, charset: str | Charset = UTF_8) -> str:
    return named(charset).decode(data)
