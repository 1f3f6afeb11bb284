"""Java's wrappers. Each equals only its own kind, unlike Python's 1, 1.0 and True."""

import math
import struct

from ppl.runtime.java import floats, integers


class _Whole(int):
    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and int.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = int.__hash__

    def hash_code(self) -> int:
        return int(self)


class Byte(_Whole):
    __slots__ = ()


class Short(_Whole):
    __slots__ = ()


class Long(_Whole):
    __slots__ = ()

    def hash_code(self) -> int:
        return integers.int32(self ^ self >> 32)


class Boolean(_Whole):
    __slots__ = ()

    def __str__(self) -> str:
        return "true" if self else "false"

    def hash_code(self) -> int:
        return 1231 if self else 1237


class Character(str):
    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return type(other) is Character and str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    def hash_code(self) -> int:
        return ord(self)


def _rank(value: float) -> tuple[bool, float, float]:
    """Java's total order: -0.0 is below 0.0, and NaN above all."""
    return (True, 0, 0) if math.isnan(value) else (False, float(value), math.copysign(1, value))


def compare_reals(first: float, second: float) -> int:
    return (_rank(first) > _rank(second)) - (_rank(first) < _rank(second))


class _Real(float):
    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and _rank(self) == _rank(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __lt__(self, other: float) -> bool:
        return _rank(self) < _rank(other)

    def __gt__(self, other: float) -> bool:
        return _rank(self) > _rank(other)

    def __hash__(self) -> int:
        return hash(_rank(self))

    def canonical(self) -> float:
        return math.nan if math.isnan(self) else self


class Double(_Real):
    __slots__ = ()

    def __str__(self) -> str:
        return floats.double_text(self)

    def hash_code(self) -> int:
        return Long(*struct.unpack("q", struct.pack("d", self.canonical()))).hash_code()


class Float(_Real):
    __slots__ = ()

    def __str__(self) -> str:
        return floats.float_text(self)

    def hash_code(self) -> int:
        return int(*struct.unpack("i", struct.pack("f", self.canonical())))


def parse_boolean(text: str | None) -> bool:
    return text is not None and text.lower() == "true"


def boolean_of(text: str | None) -> Boolean:
    return Boolean(parse_boolean(text))


def long_of(text: str | None) -> Long:
    return Long(integers.parse_long(text))


def double_of(text: str) -> Double:
    return Double(floats.parse_double(text))


def float_of(text: str) -> Float:
    return Float(floats.parse_float(text))


def int_value(number: float) -> int:
    return (
        integers.to_int(float(number)) if isinstance(number, float) else integers.int32(int(number))
    )


def long_value(number: float) -> int:
    return integers.to_long(float(number)) if isinstance(number, float) else int(number)


def float_value(number: float) -> float:
    return floats.nearest_float(int(number)) if isinstance(number, int) else floats.single(number)


def narrowed(value: float) -> Float:
    return Float(floats.single(value))


def true() -> Boolean:
    return Boolean(True)
