"""BigInteger and BigDecimal. Python's `decimal` follows the same standard, but for -0."""

import decimal
import enum
import math
import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from ppl.runtime.java.failures import Unsupported
from ppl.runtime.java.floats import double_text
from ppl.runtime.java.integers import in_radix, int32, int64
from ppl.runtime.java.throwables import (
    ArithmeticException,
    IllegalArgumentException,
    NumberFormatException,
)

EXACT = decimal.Context(prec=decimal.MAX_PREC, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
_DIGITS = re.compile(r"[+-]?\d+")
_DECIMAL = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?(\d+))?")
_LARGEST_SCALE = 100_000


class RoundingMode(enum.Enum):
    UP, DOWN, CEILING, FLOOR, HALF_UP, HALF_DOWN, HALF_EVEN, UNNECESSARY = range(8)

    def __str__(self) -> str:
        return self.name


class _Number:
    def content(self) -> bytes:
        return str(self).encode()


@dataclass(frozen=True)
class BigInteger(_Number):
    value: int

    def __str__(self) -> str:
        return str(Decimal(self.value))  # `str` of an int has a limit on its length

    @staticmethod
    def zero() -> BigInteger:
        return BigInteger(0)

    @staticmethod
    def one() -> BigInteger:
        return BigInteger(1)

    def add(self, other: BigInteger) -> BigInteger:
        return BigInteger(self.value + other.value)

    def subtract(self, other: BigInteger) -> BigInteger:
        return BigInteger(self.value - other.value)

    def multiply(self, other: BigInteger) -> BigInteger:
        return BigInteger(self.value * other.value)

    def divide(self, other: BigInteger) -> BigInteger:
        if not other.value:
            raise ArithmeticException("BigInteger divide by zero")
        return BigInteger(abs(self.value) // abs(other.value) * self.signum() * other.signum())

    def remainder(self, other: BigInteger) -> BigInteger:
        return self.subtract(self.divide(other).multiply(other))

    def mod(self, other: BigInteger) -> BigInteger:
        if other.value <= 0:
            raise ArithmeticException("BigInteger: modulus not positive")
        return BigInteger(self.value % other.value)

    def gcd(self, other: BigInteger) -> BigInteger:
        return BigInteger(math.gcd(self.value, other.value))

    def pow(self, exponent: int) -> BigInteger:
        if exponent < 0:
            raise ArithmeticException("Negative exponent")
        if (self.value.bit_length() - 1) * exponent >= 2**30:
            raise Unsupported("a power so large")
        return BigInteger(self.value**exponent)

    def negate(self) -> BigInteger:
        return BigInteger(-self.value)

    def abs(self) -> BigInteger:
        return BigInteger(abs(self.value))

    def signum(self) -> int:
        return (self.value > 0) - (self.value < 0)

    def compare_to(self, other: BigInteger) -> int:
        return self.subtract(other).signum()

    def int_value(self) -> int:
        return int32(self.value)

    def long_value(self) -> int:
        return int64(self.value)

    def double_value(self) -> float:
        return float(Decimal(self.value))

    def in_radix(self, radix: int) -> str:
        return in_radix(self.value, radix) if 2 <= radix <= 36 else str(self)


def parse_integer(text: str) -> BigInteger:
    if not _DIGITS.fullmatch(text):
        raise NumberFormatException(
            f'For input string: "{text}"' if text else "Zero length BigInteger"
        )
    return BigInteger(int(Decimal(text)))


def integer_of_bytes(sign: int, magnitude: bytearray) -> BigInteger:
    if abs(sign) != 1:
        raise Unsupported(f"the sign {sign}")
    return BigInteger(sign * int.from_bytes(magnitude))


class BigDecimal(_Number):
    def __init__(self, value: Decimal | int) -> None:
        value = Decimal(value)
        self.value = value if value else value.copy_abs()
        self.scale = -int(value.as_tuple().exponent)
        _check_scale(self.scale)

    def __str__(self) -> str:
        return str(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BigDecimal) and self.value.compare_total(other.value) == 0

    def plain(self) -> str:
        return f"{self.value:f}"

    def precision(self) -> int:
        return len(self.value.as_tuple().digits)

    @staticmethod
    def zero() -> BigDecimal:
        return BigDecimal(0)

    @staticmethod
    def one() -> BigDecimal:
        return BigDecimal(1)

    def add(self, other: BigDecimal) -> BigDecimal:
        return BigDecimal(EXACT.add(self.value, other.value))

    def subtract(self, other: BigDecimal) -> BigDecimal:
        return BigDecimal(EXACT.subtract(self.value, other.value))

    def multiply(self, other: BigDecimal) -> BigDecimal:
        return BigDecimal(EXACT.multiply(self.value, other.value))

    def divide(self, other: BigDecimal) -> BigDecimal:
        if not other.value:
            raise ArithmeticException("Division by zero" if self.value else "Division undefined")
        context = decimal.Context(prec=self.precision() + 4 * other.precision())
        quotient = context.divide(self.value, other.value)
        if context.flags[decimal.Inexact]:
            raise ArithmeticException(
                "Non-terminating decimal expansion; no exact representable decimal result."
            )
        return BigDecimal(quotient)

    def divide_rounding(self, other: BigDecimal, mode: RoundingMode | int) -> BigDecimal:
        return self.divide_to_scale(other, self.scale, mode)

    def divide_to_scale(
        self, other: BigDecimal, scale: int, mode: RoundingMode | int
    ) -> BigDecimal:
        mode = _mode(mode)
        _check_scale(scale)
        if not other.value:
            raise ArithmeticException("/ by zero")
        scaled = Fraction(self.value) / Fraction(other.value) * Fraction(10) ** scale
        whole, rest = divmod(scaled, 1)
        # One more digit is enough to tell none, less than half, half and more than half apart.
        digit = 0 if not rest else 5 + (2 * rest > 1) - (2 * rest < 1)
        return BigDecimal(EXACT.scaleb(whole * 10 + digit, -scale - 1)).set_scale(scale, mode)

    def set_scale(
        self, scale: int, mode: RoundingMode | int = RoundingMode.UNNECESSARY
    ) -> BigDecimal:
        mode = _mode(mode)
        _check_scale(scale)
        exact = mode is RoundingMode.UNNECESSARY
        rounding = decimal.ROUND_DOWN if exact else f"ROUND_{mode}"
        rounded = self.value.quantize(Decimal(f"1E{-scale}"), rounding, EXACT)
        if exact and rounded != self.value:
            raise ArithmeticException("Rounding necessary")
        return BigDecimal(rounded)

    def strip_zeros(self) -> BigDecimal:
        return BigDecimal(EXACT.normalize(self.value))

    def negate(self) -> BigDecimal:
        return BigDecimal(self.value.copy_negate())

    def abs(self) -> BigDecimal:
        return BigDecimal(self.value.copy_abs())

    def signum(self) -> int:
        return int(self.value.compare(0))

    def compare_to(self, other: BigDecimal) -> int:
        return int(self.value.compare(other.value))

    def to_integer(self) -> BigInteger:
        return BigInteger(int(self.value))

    def int_value(self) -> int:
        return self.to_integer().int_value()

    def long_value(self) -> int:
        return self.to_integer().long_value()

    def double_value(self) -> float:
        return float(self.value)


def parse_decimal(text: str) -> BigDecimal:
    if not (found := _DECIMAL.fullmatch(text)):
        raise NumberFormatException(f"{text!r} is not a decimal number")
    if len(found[1] or "") > 9:
        raise Unsupported(f"the exponent in {text}")
    return BigDecimal(Decimal(text))


def exact_decimal(value: float) -> BigDecimal:
    if not math.isfinite(value):
        raise NumberFormatException("Infinite or NaN")
    return BigDecimal(Decimal(value))


def printed_decimal(value: float) -> BigDecimal:
    return parse_decimal(double_text(value))


def _mode(mode: RoundingMode | int) -> RoundingMode:
    try:
        return RoundingMode(mode)
    except ValueError:
        raise IllegalArgumentException("Invalid rounding mode") from None


def _check_scale(scale: int) -> None:
    if abs(scale) > _LARGEST_SCALE:
        raise Unsupported(f"a BigDecimal with scale {scale}")
