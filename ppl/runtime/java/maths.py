"""The methods of Math whose results Java defines to the last bit."""

import math
from collections.abc import Callable

from ppl.runtime.java import integers


def _whole(rounding: Callable[[float], int], value: float) -> float:
    return math.copysign(rounding(value), value) if math.isfinite(value) else value


def floor(value: float) -> float:
    return _whole(math.floor, value)


def ceil(value: float) -> float:
    return _whole(math.ceil, value)


def rint(value: float) -> float:
    return _whole(round, value)


def _half_up(value: float) -> float:
    below = floor(value)
    return below + (value - below >= 0.5)


def round_float(value: float) -> int:
    return integers.to_int(_half_up(value))


def round_double(value: float) -> int:
    return integers.to_long(_half_up(value))


def abs_int(value: int) -> int:
    return integers.int32(abs(value))


def abs_long(value: int) -> int:
    return integers.int64(abs(value))


def sqrt(value: float) -> float:
    return math.sqrt(value) if value >= 0 else math.nan


def signum(value: float) -> float:
    return 1.0 if value > 0 else -1.0 if value < 0 else value


def maximum(first: float, second: float) -> float:
    if first == second:
        return first + second if first == 0 else first
    return first if first > second or math.isnan(first) else second


def minimum(first: float, second: float) -> float:
    return -maximum(-first, -second)
