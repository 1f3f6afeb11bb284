"""Java's whole numbers: wrapping, division, parsing and printing."""

import math
import unicodedata

from ppl.runtime.java.throwables import ArithmeticException, NumberFormatException

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def int8(value: int) -> int:
    return (value + 0x80 & 0xFF) - 0x80


def int16(value: int) -> int:
    return (value + 0x8000 & 0xFFFF) - 0x8000


def int32(value: int) -> int:
    # Python compares numbers below 2**30 fastest.
    if -0x3FFFFFFF < value < 0x3FFFFFFF:
        return value
    return (value + 0x80000000 & 0xFFFFFFFF) - 0x80000000


def int64(value: int) -> int:
    return (value + 0x8000000000000000 & 0xFFFFFFFFFFFFFFFF) - 0x8000000000000000


def _saturated(value: float, limit: int) -> int:
    return 0 if math.isnan(value) else int(min(max(value, -limit), limit - 1))


def to_int(value: float) -> int:
    return int(value) if -2e9 < value < 2e9 else _saturated(value, 1 << 31)


def to_long(value: float) -> int:
    return _saturated(value, 1 << 63)


def quotient(dividend: int, divisor: int) -> int:
    if not divisor:
        raise ArithmeticException("/ by zero")
    return dividend // divisor if (dividend < 0) == (divisor < 0) else -(-dividend // divisor)


def remainder(dividend: int, divisor: int) -> int:
    if dividend >= 0 and divisor > 0:
        return dividend % divisor
    return dividend - quotient(dividend, divisor) * divisor


def floor_mod(dividend: int, divisor: int) -> int:
    return dividend % divisor if divisor else quotient(dividend, divisor)


def digit(unit: str, radix: int) -> int:
    """A character's value as a digit, or -1."""
    if "Ａ" <= unit <= "ｚ":
        unit = chr(ord(unit) - 0xFEE0)
    value = _DIGITS.find(unit.lower()) if unit.isascii() else unicodedata.decimal(unit, -1)
    return value if value < radix and 2 <= radix <= 36 else -1


def parse_int(text: str | None, radix: int = 10) -> int:
    if text and len(text) < 10 and radix == 10 and text.isdecimal():
        return int(text)
    return _parse(text, radix, 32)


def parse_long(text: str | None, radix: int = 10) -> int:
    return _parse(text, radix, 64)


def _parse(text: str | None, radix: int, bits: int) -> int:
    if text is None:
        raise NumberFormatException("Cannot parse null string")
    if not 2 <= radix <= 36:
        bound = "less than Character.MIN_RADIX" if radix < 2 else "greater than Character.MAX_RADIX"
        raise NumberFormatException(f"radix {radix} {bound}")
    negative = text[:1] == "-"
    digits = text[1:] if text[:1] in "+-" else text
    limit = (1 << bits - 1) - (not negative)
    value = 0
    for unit in digits:
        value = value * radix + (found := digit(unit, radix))
        if found < 0 or value > limit:
            break
    else:
        if digits:
            return -value if negative else value
    under = f" under radix {radix}" if radix != 10 else ""
    raise NumberFormatException(f'For input string: "{text}"{under}')


def in_radix(value: int, radix: int) -> str:
    if not 2 <= radix <= 36:
        return str(value)
    rest, digits = abs(value), ""
    while rest:
        rest, last = divmod(rest, radix)
        digits = _DIGITS[last] + digits
    return "-" * (value < 0) + (digits or "0")
