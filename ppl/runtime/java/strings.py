"""The methods of String that are not Python's."""

from collections.abc import Iterable

from ppl.runtime.java import characters
from ppl.runtime.java.objects import to_string
from ppl.runtime.java.throwables import IllegalArgumentException, StringIndexOutOfBoundsException
from ppl.runtime.java.utf16 import UP_TO_SPACE, to_units
lazy from ppl.runtime.java.charsets import decode


def trim(text: str) -> str:
    return text.strip(UP_TO_SPACE)


def strip(text: str) -> str:
    return text.strip(characters.WHITE_SPACE)


def is_blank(text: str) -> bool:
    return not strip(text)


def char_at(text: str, index: int) -> str:
    if 0 <= index < len(text):
        return text[index]
    raise StringIndexOutOfBoundsException(f"String index out of range: {index}")


def substring(text: str, begin: int, end: int | None = None) -> str:
    if end is None:
        end = len(text)
    if 0 <= begin <= end <= len(text):
        return text[begin:end]
    raise StringIndexOutOfBoundsException(f"begin {begin}, end {end}, length {len(text)}")


def index_of(text: str, part: str, start: int) -> int:
    return text.find(part, 0 if start < 0 else start if part else min(start, len(text)))


def last_index_of(text: str, part: str, start: int) -> int:
    return text.rfind(part, 0, start + len(part)) if start >= 0 else -1


def index_of_code(text: str, code: int, start: int = 0) -> int:
    return index_of(text, to_units(chr(code)), start) if 0 <= code <= 0x10FFFF else -1


def last_index_of_code(text: str, code: int, start: int = 0x7FFFFFFF) -> int:
    return last_index_of(text, to_units(chr(code)), start) if 0 <= code <= 0x10FFFF else -1


def starts_with(text: str, prefix: str, offset: int) -> bool:
    return offset >= 0 and text.startswith(prefix, offset)


def equals_ignore_case(text: str, other: str | None) -> bool:
    if other is None or len(text) != len(other):
        return False
    return characters.folded(text) == characters.folded(other)


def compare_to(text: str, other: str) -> int:
    for mine, theirs in zip(text, other, strict=False):
        if mine != theirs:
            return ord(mine) - ord(theirs)
    return len(text) - len(other)


def compare_ignoring_case(text: str, other: str) -> int:
    first, second = characters.folded(text), characters.folded(other)
    if first.startswith(second) or second.startswith(first):
        return len(text) - len(other)
    # Java compares whole code points only if neither string fits in Latin-1.
    if min(max(text), max(other)) <= "\xff":
        first, second = to_units(first), to_units(second)
    return compare_to(first, second)


def repeat(text: str, count: int) -> str:
    if count < 0:
        raise IllegalArgumentException(f"count is negative: {count}")
    return text * count


def join(separator: object, items: Iterable[object]) -> str:
    return str(separator).join(map(to_string, items))


def from_chars(units: list[str], offset: int, count: int) -> str:
    if offset < 0 or count < 0 or offset + count > len(units):
        raise StringIndexOutOfBoundsException(
            f"offset {offset}, count {count}, length {len(units)}"
        )
    return "".join(units[offset : offset + count])


def from_bytes(data: bytearray, offset: int, count: int, charset: str = "UTF-8") -> str:
    decode(bytearray(), charset)
    if offset < 0 or count < 0 or offset + count > len(data):
        raise StringIndexOutOfBoundsException(f"offset {offset}, count {count}, length {len(data)}")
    return decode(data[offset : offset + count], charset)
