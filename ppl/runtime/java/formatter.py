"""String.format, for the conversions s, d, x, o, c, b, f, e, n and %."""

import math
import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal

from ppl.runtime.java import boxes, characters, floats
from ppl.runtime.java.failures import Unsupported
from ppl.runtime.java.objects import to_string
from ppl.runtime.java.throwables import IllegalFormatException
from ppl.runtime.java.utf16 import to_units

_PIECE = re.compile(r"%(?:([1-9]\d?)\$)?([-+ 0,]*)([1-9]\d{0,3})?(?:\.(\d{1,3}))?(.?)", re.A | re.S)
# The flags that each conversion takes, and whether it takes a precision.
_ALLOWED = {
    **dict.fromkeys("sSbB", ("-", True)),
    **dict.fromkeys("xXo", ("-0", False)),
    **dict.fromkeys("eE", ("-+ 0", True)),
    "c": ("-", False),
    "d": ("-+ 0,", False),
    "f": ("-+ 0,", True),
}
_BITS = {int: 32, boxes.Long: 64, boxes.Short: 16, boxes.Byte: 8}
_ROUNDING = Context(prec=2000, rounding=ROUND_HALF_UP)


class IllegalFormatConversionException(IllegalFormatException, package="java.util"): ...


class MissingFormatArgumentException(IllegalFormatException, package="java.util"): ...


def _is_supported(piece: re.Match[str]) -> bool:
    _, flags, width, precision, conversion = piece.groups("")
    if conversion not in _ALLOWED:
        return piece[0] in ("%%", "%n")
    allowed, has_precision = _ALLOWED[conversion]
    given = set(flags)
    return (
        len(given) == len(flags)
        and given <= set(allowed)
        and not (given >= {"-", "0"} or given >= {"+", " "})
        and bool(width or not given & {"-", "0"})
        and (has_precision or not precision)
    )


def accepts(template: str | None, *_: object) -> bool:
    return template is None or all(map(_is_supported, _PIECE.finditer(template)))


def format_text(template: str, arguments: Sequence[object] | None) -> str:
    if not accepts(template):
        raise Unsupported(f"the format {template!r}")
    taken = 0

    def formatted(piece: re.Match[str]) -> str:
        nonlocal taken
        index, flags, width, precision, conversion = piece.groups("")
        if conversion in "%n":
            return "%" if conversion == "%" else "\n"
        taken += not index
        position = int(index or taken)
        if arguments is not None and position > len(arguments):
            raise MissingFormatArgumentException(f"Format specifier '{piece[0]}'")
        size, digits = int(width or 0), int(precision) if precision else None
        value = None if arguments is None else arguments[position - 1]
        text = _convert(value, conversion.lower(), flags, size, digits)
        text = characters.upper_case(text) if conversion.isupper() else text
        return text.ljust(size) if "-" in flags else text.rjust(size)

    return _PIECE.sub(formatted, template)


def _convert(value: object, conversion: str, flags: str, width: int, precision: int | None) -> str:
    if conversion == "b":
        value = value if isinstance(value, boxes.Boolean) else value is not None
    if conversion in "sb" or value is None:
        return to_string(value)[:precision]
    if conversion == "c" and isinstance(value, boxes.Character):
        return str(value)
    if conversion == "c" and type(value) is int and 0 <= value <= 0x10FFFF:
        return to_units(chr(value))
    if isinstance(value, float) and conversion in "fe":
        if math.isnan(value):
            return "NaN"
        negative = math.copysign(1, value) < 0
        if math.isinf(value):
            return _signed("Infinity", negative, flags, 0)
        digits = _real(abs(value), conversion, 6 if precision is None else precision, flags)
        return _signed(digits, negative, flags, width)
    if isinstance(value, int) and type(value) in _BITS and conversion in "dxo":
        if conversion == "d":
            return _signed(format(abs(value), "," * ("," in flags)), value < 0, flags, width)
        return _signed(format(value % (1 << _BITS[type(value)]), conversion), False, flags, width)
    if isinstance(value, str | float) or (isinstance(value, int) and conversion != "c"):
        name = {str: "String", int: "Integer"}.get(type(value), type(value).__name__)
        raise IllegalFormatConversionException(f"{conversion} != java.lang.{name}")
    raise Unsupported(f"this argument of %{conversion}")


def _real(value: float, conversion: str, precision: int, flags: str) -> str:
    """Java rounds the digits that it would print, not the exact value."""
    digits, point = floats.decimal_digits(value) if value else ("0", 1)
    shift = point - 1 if conversion == "e" else 0
    exact = Decimal(f"0.{digits}e{point - shift}")
    rounded = _ROUNDING.quantize(exact, unit := Decimal(1).scaleb(-precision))
    if conversion == "f":
        return format(rounded, ",f" if "," in flags else "f")
    if rounded == 10:
        rounded, shift = _ROUNDING.quantize(Decimal(1), unit), shift + 1
    return f"{rounded:f}e{shift:+03d}"


def _signed(digits: str, negative: bool, flags: str, width: int) -> str:
    sign = "-" if negative else "+" if "+" in flags else " " * (" " in flags and digits[0] != "I")
    return sign + digits.rjust(width - len(sign) if "0" in flags else 0, "0")
