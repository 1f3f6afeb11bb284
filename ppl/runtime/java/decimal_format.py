"""java.text.DecimalFormat, in English and without exponents."""

import math
import re
from decimal import ROUND_HALF_EVEN, Decimal

from ppl.runtime.java.big_numbers import EXACT, BigDecimal, BigInteger
from ppl.runtime.java.boxes import Boolean
from ppl.runtime.java.failures import Unsupported
from ppl.runtime.java.floats import double_text
from ppl.runtime.java.throwables import IllegalArgumentException

_AFFIX = r"[^#0-9,.;'E\u2030\xa4]*"
_PATTERN = re.compile(
    rf"(?P<prefix>{_AFFIX})(?P<whole>[#,]*[0,]*)(?<!,)(?:\.(?P<fraction>0*#*))?(?P<suffix>{_AFFIX})"
)
_MOST_DIGITS = 300


def _parsed(pattern: str) -> re.Match[str] | None:
    found = _PATTERN.fullmatch(pattern)
    plain = found and (found["whole"] or found["fraction"]) and pattern.count("%") < 2
    return found if plain and len(pattern) < _MOST_DIGITS else None


def accepts(pattern: str | None) -> bool:
    return pattern is None or _parsed(pattern) is not None


class DecimalFormat:
    def __init__(self, pattern: str = "#,##0.###") -> None:
        if not (found := _parsed(pattern)):
            raise Unsupported(f"the number format {pattern!r}")
        self._prefix, whole, fraction, self._suffix = found.groups()
        self._multiplier = 100 if "%" in pattern else 1
        self._group = len(whole.rpartition(",")[2]) if "," in whole else 0
        self._grouped = "," in whole
        self._always_point = fraction is not None and not (whole and fraction)
        self._least_whole = whole.count("0")
        self._least_fraction = (fraction or "").count("0")
        self._most_fraction = len(fraction or "")
        if fraction is not None and "0" not in whole + fraction:
            # The digit beside the point is then always written.
            self._least_whole, self._least_fraction = (1, 0) if whole else (0, 1)

    def set_grouping(self, grouped: bool) -> None:
        self._grouped = grouped

    def set_least_whole(self, digits: int) -> None:
        self._least_whole = _bounded(digits)

    def set_least_fraction(self, digits: int) -> None:
        self._least_fraction = _bounded(digits)
        self._most_fraction = max(self._most_fraction, self._least_fraction)

    def set_most_fraction(self, digits: int) -> None:
        self._most_fraction = _bounded(digits)
        self._least_fraction = min(self._most_fraction, self._least_fraction)

    def format(self, number: float | BigDecimal, *, boxed: bool = False) -> str:
        if isinstance(number, float):
            number *= self._multiplier
            if math.isnan(number):
                return "NaN"
            value = self._decimal_of(number, boxed) if math.isfinite(number) else Decimal(number)
        else:
            value = number.value if isinstance(number, BigDecimal) else Decimal(number)
            value = EXACT.multiply(value, self._multiplier)
        digits = self._digits(value.copy_abs()) if value.is_finite() else "\u221e"
        return f"{'-' * value.is_signed()}{self._prefix}{digits}{self._suffix}"

    def format_object(self, number: object) -> str:
        match number:
            case BigDecimal():
                return self.format(number)
            case BigInteger(value):
                return self.format(value)
            case float():
                return self.format(float(number), boxed=True)
            case int() if not isinstance(number, Boolean):
                return self.format(int(number))
        raise IllegalArgumentException("Cannot format given Object as a Number")

    def _decimal_of(self, number: float, boxed: bool) -> Decimal:
        """Java rounds the printed digits, and consults the binary value only on a tie."""
        text = double_text(abs(number))
        printed = Decimal(text).copy_sign(Decimal(number))
        if text == f"5.0E-{self._most_fraction + 1}" and (boxed or not self._is_default()):
            return printed  # the trailing zero hides the tie from it
        is_tie = abs(EXACT.remainder(printed.scaleb(self._most_fraction), 1)) == Decimal("0.5")
        return Decimal(number) if is_tie and abs(number) < 2**53 else printed

    def _is_default(self) -> bool:
        """Java has separate code for a primitive in this shape."""
        digits = (self._group, self._least_whole, self._least_fraction, self._most_fraction)
        plain = self._multiplier == 1 and not self._always_point
        return plain and self._grouped and digits == (3, 1, 0, 3)

    def _digits(self, value: Decimal) -> str:
        rounded = value.quantize(Decimal(f"1E-{self._most_fraction}"), ROUND_HALF_EVEN, EXACT)
        whole, _, fraction = f"{rounded:f}".partition(".")
        whole = whole.lstrip("0").zfill(self._least_whole)
        fraction = fraction.rstrip("0").ljust(self._least_fraction, "0")
        if self._grouped and self._group:
            whole = re.sub(rf"(?<=.)(?=(?:.{{{self._group}}})+$)", ",", whole)
        point = "." if fraction or self._always_point else ""
        return f"{whole or ('' if fraction else '0')}{point}{fraction}"


def _bounded(digits: int) -> int:
    if digits > _MOST_DIGITS:
        raise Unsupported(f"a number format of {digits} digits")
    return max(digits, 0)


def integer_instance() -> DecimalFormat:
    return DecimalFormat("#,##0")


def percent_instance() -> DecimalFormat:
    return DecimalFormat("#,##0%")
