"""Finds separators in raw bytes."""

import numpy as np
from numpy.typing import NDArray


def places_of(byte: int, data: NDArray[np.uint8]) -> NDArray[np.int64]:
    """Like `np.flatnonzero(data == byte)`, which takes twice as long if they are far apart."""
    eights = np.packbits(data == byte, bitorder="little")
    starts = np.flatnonzero(eights != 0)
    hits = eights[starts]
    below = hits - np.uint8(1)
    if (hits & below).any():
        bits = np.flatnonzero(np.unpackbits(hits, bitorder="little").view(bool))
        starts, within = starts[bits >> 3], bits & 7
    else:
        within = np.bitwise_count(below).astype(np.int64)
    return (starts << 3) + within
