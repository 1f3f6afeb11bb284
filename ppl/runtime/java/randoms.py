"""java.util.Random, whose sequence for each seed is part of Java's specification."""

import os

from ppl.runtime.java.integers import int32, int64
from ppl.runtime.java.throwables import IllegalArgumentException

_MULTIPLIER = 0x5DEECE66D
_MASK = (1 << 48) - 1


class Random:
    def __init__(self, seed: int | None = None) -> None:
        self.set_seed(int.from_bytes(os.urandom(6)) if seed is None else seed)

    def set_seed(self, seed: int) -> None:
        self.state = (seed ^ _MULTIPLIER) & _MASK

    def _bits(self, count: int) -> int:
        self.state = (self.state * _MULTIPLIER + 11) & _MASK
        return int32(self.state >> 48 - count)

    def next_int(self, bound: int | None = None) -> int:
        if bound is None:
            return self._bits(32)
        if bound <= 0:
            raise IllegalArgumentException("bound must be positive")
        if bound.bit_count() == 1:
            return bound * self._bits(31) >> 31
        while (drawn := self._bits(31)) - drawn % bound + bound > 1 << 31:
            pass
        return drawn % bound

    def next_long(self) -> int:
        return int64((self._bits(32) << 32) + self._bits(32))

    def next_boolean(self) -> bool:
        return bool(self._bits(1))

    def next_float(self) -> float:
        return self._bits(24) / (1 << 24)

    def next_double(self) -> float:
        return ((self._bits(26) << 27) + self._bits(27)) / (1 << 53)


def random() -> float:
    return Random().next_double()
