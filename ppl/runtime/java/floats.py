"""Single precision, and how Java 17 reads and prints floating-point numbers."""

from __future__ import annotations

import math
import struct


def single(value: float) -> float:
    """Rounds to the nearest 32-bit float."""
    try:
        rounded: float = struct.unpack("f", struct.pack("f", value))[0]
    except OverflowError:
        return math.copysign(math.inf, value)
    return rounded


def nearest_float(number: str | int) -> float:
    """Like `single`, for a decimal or a long, which must not be rounded twice."""
    value = float(number)
    below, above = math.nextafter(value, -math.inf), math.nextafter(value, math.inf)
    if single(below) != single(above):
        from decimal import Decimal

        if (exact := Decimal(number)) != value:
            return single(below if exact < value else above)
    return single(value)
