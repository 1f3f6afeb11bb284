"""Converting between positions in UTF-8 buffers and Java's, which count UTF-16 units."""

import numpy as np

from ppl.runtime.kernels.arrays import Bytes, Ints, Mask, running_total

_ONE = np.uint64(1)


def is_ascii(data: Bytes) -> bool:
    return bool(data.max(initial=0) < 0x80)


class Units:
    """A bit for each byte that starts a unit, and a running count of them for each 64 bytes."""

    def __init__(self, data: Bytes) -> None:
        self._data = data
        highest = data.max(initial=0)
        self._is_ascii = highest < 0x80
        if self._is_ascii:
            return
        starts = np.ones(len(data) // 64 * 64 + 64, bool)
        np.greater_equal(data.view(np.int8), -0x40, out=starts[: len(data)])
        if highest >= 0xF0:  # The third byte of four stands for the low surrogate.
            starts[np.flatnonzero(data >= 0xF0) + 2] = True
        self._words = np.packbits(starts, bitorder="little").view("<u8")
        self._before = running_total(np.bitwise_count(self._words))

    def from_bytes(self, places: Ints) -> Ints:
        if self._is_ascii:
            return places
        below = (_ONE << (places & 63).view(np.uint64)) - _ONE
        units: Ints = self._before[places >> 6] + np.bitwise_count(self._words[places >> 6] & below)
        return units

    def to_bytes(self, units: Ints) -> Ints:
        if self._is_ascii:
            return units
        index = np.searchsorted(self._before, units, "right") - 1
        words, to_skip = self._words[index], (units - self._before[index]).astype(np.uint8)
        # A binary search for the bit that has so many set bits below it.
        bit = np.zeros(len(units), np.uint8)
        for width in (32, 16, 8, 4, 2, 1):
            passed = np.bitwise_count(words & ((_ONE << (bit + width)) - _ONE))
            bit += (passed <= to_skip) * np.uint8(width)
        return index * 64 + bit

    def are_whole(self, places: Ints) -> Mask | bool:
        """False for the byte positions that are inside a surrogate pair."""
        if self._is_ascii:
            return True
        inside = self._data.take(places, mode="clip").view(np.int8) < -0x40
        return ~inside | (places >= len(self._data))
