"""Single precision, and how Java 17 reads and prints floating-point numbers."""

import math
import re
import struct
lazy from decimal import Decimal

from ppl.runtime.java.throwables import NumberFormatException
from ppl.runtime.java.utf16 import UP_TO_SPACE

_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?\n?").fullmatch
_DECIMAL = re.compile(
    r"([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)[fFdD]?|[+-]?(?:NaN|Infinity)", re.A
)
_HEXADECIMAL = re.compile(r"([+-]?0x(?:[\da-f]+\.?[\da-f]*|\.[\da-f]+)p[+-]?\d+)[fd]?", re.A | re.I)
_SINGLE = struct.Struct("f")


def single(value: float) -> float:
    """Rounds to the nearest 32-bit float."""
    try:
        rounded: float = _SINGLE.unpack(_SINGLE.pack(value))[0]
    except OverflowError:
        return math.copysign(math.inf, value)
    return rounded


def nearest_float(number: str | int) -> float:
    """Like `single`, for a decimal or a long, which must not be rounded twice."""
    value = float(number)
    rounded = single(value)
    # Only a double halfway between two floats can have lost what decides between them.
    other = 2 * value - rounded
    is_halfway = rounded != value and single(other) == other and math.isfinite(other)
    if is_halfway and (exact := Decimal(number)) != value:
        return min(rounded, other) if exact < value else max(rounded, other)
    return rounded


def divide(dividend: float, divisor: float) -> float:
    return dividend / divisor if divisor else dividend * math.copysign(math.inf, divisor)


def modulo(dividend: float, divisor: float) -> float:
    return math.fmod(dividend, divisor) if divisor and not math.isinf(dividend) else math.nan


def parse_double(text: str) -> float:
    return float(text if _PLAIN(text) else _number(text))


def parse_float(text: str) -> float:
    number = text if _PLAIN(text) else _number(text)
    return nearest_float(number) if isinstance(number, str) else single(number)


def _number(text: str) -> str | float:
    text = text.strip(UP_TO_SPACE)
    if found := _DECIMAL.fullmatch(text):
        return found[1] or float(text)
    if found := _HEXADECIMAL.fullmatch(text):
        try:
            return float.fromhex(found[1])
        except OverflowError:
            return -math.inf if text[0] == "-" else math.inf
    if re.match(r"[+-]?[0-9]*\.[0-9]*\.", text):
        raise NumberFormatException("multiple points")
    raise NumberFormatException(f'For input string: "{text}"' if text else "empty String")


def double_text(value: float) -> str:
    if 0.001 <= abs(value) < 1e7 and len(shortest := float.__repr__(value)) < 16:
        return shortest
    return _text(value, 53, -1074)


def float_text(value: float) -> str:
    if 0.001 <= abs(value) < 1e7:
        for form in ("%.6g", "%.7g"):
            if single(short := float(form % value)) == value:
                return repr(short)
    return _text(value, 24, -149)


def _text(value: float, precision: int, least: int) -> str:
    if math.isnan(value):
        return "NaN"
    sign = "-" * (math.copysign(1, value) < 0)
    if not value or math.isinf(value):
        return sign + ("Infinity" if value else "0.0")
    digits, point = decimal_digits(abs(value), precision, least, printing=True)
    if 0 < point < 8:
        return f"{sign}{digits[:point].ljust(point, '0')}.{digits[point:] or '0'}"
    if -3 < point <= 0:
        return f"{sign}0.{'0' * -point}{digits}"
    return f"{sign}{digits[0]}.{digits[1:] or '0'}E{point - 1}"


def decimal_digits(
    value: float, precision: int = 53, least: int = -1074, printing: bool = False
) -> tuple[str, int]:
    """The digits that Java 17 gives a positive number, and how many stand before the point.

    They are not always the fewest that identify it: 2e23 is 1.9999999999999998E23. The way there
    is Steele and White's, with Java's estimate, margins and overflows.
    """
    fraction, power = math.frexp(value)
    power -= 1
    significant = min(precision, power - least + 1)
    if value.is_integer() and power <= 62:
        spare = power - significant - 1
        unit = 10 ** (len(str(1 << spare)) - 1 if spare > 1 else 0)
        whole = str((int(value) + unit // 2) // unit * unit)
        return whole.rstrip("0"), len(whole)

    odd = value.as_integer_ratio()[0]
    odd //= odd & -odd
    bits = odd.bit_length()
    exponent = math.floor(
        (fraction * 2 - 1.5) * 0.289529654 + 0.176091259 + power * 0.301029995663981
    )
    fives_up, fives_down = max(0, -exponent), max(0, exponent)
    twos_up, twos_down = fives_up + power - bits + 1, fives_down
    twos_margin = fives_up + power - significant - (bits == 1)
    common = min(twos_up, twos_down, twos_margin)
    twos_up, twos_down, twos_margin = twos_up - common, twos_down - common, twos_margin - common
    rest, step = odd * 5**fives_up << twos_up, 5**fives_down << twos_down
    margin = 5**fives_up << twos_margin
    needed = max(bits + twos_up + _five_bits(fives_up), twos_down + 1 + _five_bits(fives_down + 1))
    width = 32 if needed < 32 else 64 if needed < 64 else 0

    def wrapped(number: int) -> int:
        return (number + (1 << width - 1)) % (1 << width) - (1 << width - 1) if width else number

    digits: list[str] = []
    low = high = False
    while not (low or high):
        first = not digits
        found, rest = divmod(rest, step)
        rest, margin = rest * 10, wrapped(margin * 10)
        low, high = rest < margin, wrapped(rest + margin) + (not width) > step * 10
        digits.append(str(found))
        if margin <= 0 and not first:
            low = high = True
        elif first and (not printing or not -3 <= exponent - (not found and not high) < 8):
            low = high = False
    excess = wrapped(rest * 2 - step * 10)
    up = high and (not low or excess > 0 or (excess == 0 and found % 2 == 1))
    whole = str(int("".join(digits)) + up)
    return whole.rstrip("0"), exponent + 1 + len(whole) - len(digits)


def _five_bits(power: int) -> int:
    return 0 if not power else int.bit_length(5**power) if power < 27 else power * 3
