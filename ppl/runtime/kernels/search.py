"""Finding literal text in UTF-8 buffers, and converting between byte and UTF-16 positions.

Arrow searches a byte at a time. Comparing a whole buffer in NumPy is up to twenty times as fast.
"""

from __future__ import annotations

import numpy as np

from ppl.runtime.kernels.arrays import Bytes, Ints, Mask, cut, open_text

NOWHERE = np.iinfo(np.int64).max // 2
_GLANCE = 16


def is_ascii(data: Bytes) -> bool:
    return bool(data.max(initial=0) < 0x80)


def occurrences(data: Bytes, needle: bytes) -> Ints:
    """Where the needle, which is not empty, starts. Occurrences may overlap."""
    room = max(len(data) - len(needle) + 1, 0)
    likely = data[:room] == needle[0]
    if len(needle) > 1:
        likely &= data[len(needle) - 1 :] == needle[-1]
    found = np.flatnonzero(likely)
    for distance in range(1, len(needle) - 1):
        found = found[data[found + distance] == needle[distance]]
    return found


def _first(found: Ints, starts: Ints, limits: Ints) -> Ints:
    """The first of `found` from each start on, or NOWHERE if that is past the limit."""
    places = np.append(found, NOWHERE)[np.searchsorted(found, starts)]
    return np.where(places <= limits, places, NOWHERE)


def find(data: Bytes, starts: Ints, ends: Ints, needle: bytes) -> Ints:
    """Where the needle first occurs within each span, or NOWHERE."""
    if not needle:
        return starts
    if len(needle) > 1 or len(data) < _GLANCE:
        return _first(occurrences(data, needle), starts, ends - len(needle))
    places = _glance(data, starts, needle[0])
    further = np.flatnonzero((places == NOWHERE) & (ends > starts))
    if 2 * len(further) > len(starts):
        return _first(occurrences(data, needle), starts, ends - 1)
    if len(further):
        offsets, rest = open_text(cut(data, starts[further], ends[further]))
        found = _first(occurrences(rest, needle), offsets[:-1], offsets[1:] - 1)
        places[further] = found + starts[further] - offsets[:-1]
    places[places >= ends] = NOWHERE
    return places


def _glance(data: Bytes, starts: Ints, byte: int) -> Ints:
    """Where `byte` occurs just after each start, as a separator tends to. NOWHERE if unsure."""
    last = len(data) - _GLANCE
    windows = np.ndarray((last + 1,), f"V{_GLANCE}", data, strides=(1,))
    seen = windows[np.minimum(starts, last)].view(np.uint8)
    hits = np.packbits(seen == byte, bitorder="little").view("<u2")
    places: Ints = starts + np.bitwise_count(~hits & (hits - 1))
    places[(hits == 0) | (starts > last)] = NOWHERE
    return places


def find_last(data: Bytes, starts: Ints, ends: Ints, needle: bytes) -> Ints:
    """Where the needle last occurs within each span, or NOWHERE."""
    if not needle:
        return ends
    found = occurrences(data, needle)
    places = np.append(-1, found)[np.searchsorted(found, ends - len(needle), "right")]
    return np.where(places >= starts, places, NOWHERE)


class Utf16:
    """Java's positions in a UTF-8 buffer."""

    def __init__(self, data: Bytes) -> None:
        self._data = data
        # The bytes that start no UTF-16 unit. The third byte of four starts the low surrogate.
        self._spare = np.empty(0, np.int64)
        if not is_ascii(data):
            following = np.flatnonzero(data.view(np.int8) < -0x40)
            self._spare = following[(following < 2) | (data[following - 2] < 0xF0)]

    def from_bytes(self, places: Ints) -> Ints:
        return places - np.searchsorted(self._spare, places) if len(self._spare) else places

    def to_bytes(self, places: Ints) -> Ints:
        if not len(self._spare):
            return places
        return places + np.searchsorted(self._spare - np.arange(len(self._spare)), places, "right")

    def between_characters(self, places: Ints) -> Mask | bool:
        """False for the byte positions that are inside a surrogate pair."""
        if not len(self._spare):
            return True
        inside = self._data.take(places, mode="clip").view(np.int8) < -0x40
        return ~inside | (places >= len(self._data))
