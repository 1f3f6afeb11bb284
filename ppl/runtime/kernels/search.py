"""Finding literal text in UTF-8 buffers.

Arrow searches a byte at a time. Comparing a whole buffer in NumPy is up to twenty times as fast.
"""

import numpy as np

from ppl.runtime.kernels.arrays import Array, Bytes, Ints, Unsupported, cut, open_text, owners

NOWHERE = np.iinfo(np.int64).max // 2
_GLANCE = 16
# Needles that differ by row are compared a byte at a time.
_LONGEST_NEEDLE = 512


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


def first(found: Ints, starts: Ints, limits: Ints) -> Ints:
    """The first of `found` from each start on, or NOWHERE if that is past the limit."""
    places: Ints = np.append(found, NOWHERE)[np.searchsorted(found, starts)]
    return np.where(places <= limits, places, NOWHERE)


def find(data: Bytes, starts: Ints, ends: Ints, needle: bytes) -> Ints:
    """Where the needle, which is not empty, first occurs within each span, or NOWHERE."""
    if len(needle) > 1 or len(data) < _GLANCE:
        return first(occurrences(data, needle), starts, ends - len(needle))
    places = _glance(data, starts, needle[0])
    further = np.flatnonzero((places == NOWHERE) & (ends > starts))
    if 2 * len(further) > len(starts):
        return first(occurrences(data, needle), starts, ends - 1)
    if len(further):
        offsets, rest = open_text(cut(data, starts[further], ends[further]))
        found = first(occurrences(rest, needle), offsets[:-1], offsets[1:] - 1)
        places[further] = found + starts[further] - offsets[:-1]
    places[places >= ends] = NOWHERE
    return places


def _glance(data: Bytes, starts: Ints, byte: int) -> Ints:
    """Where `byte` occurs just after each start, as a separator tends to. NOWHERE if unsure."""
    final = len(data) - _GLANCE
    windows = np.ndarray((final + 1,), f"V{_GLANCE}", data, strides=(1,))
    seen = windows[np.minimum(starts, final)].view(np.uint8)
    hits = np.packbits(seen == byte, bitorder="little").view("<u2")
    places: Ints = starts + np.bitwise_count(~hits & (hits - 1))
    places[(hits == 0) | (starts > final)] = NOWHERE
    return places


def last(found: Ints, starts: Ints, limits: Ints) -> Ints:
    """The last of `found` up to each limit, or NOWHERE if that is before the start."""
    places: Ints = np.append(-1, found)[np.searchsorted(found, limits, "right")]
    return np.where(places >= starts, places, NOWHERE)


def own_occurrences(offsets: Ints, data: Bytes, needles: Array) -> Ints:
    """Where each row's own needle starts within that row. Empty needles are not looked for."""
    bounds, wanted = open_text(needles)
    sizes = np.diff(bounds)
    if sizes.max(initial=0) > _LONGEST_NEEDLE:
        raise Unsupported
    if not len(wanted):
        return np.empty(0, np.int64)
    found = np.flatnonzero(
        data == np.repeat(wanted.take(bounds[:-1], mode="clip"), np.diff(offsets))
    )
    rows = owners(np.searchsorted(found, offsets))
    is_match = (sizes[rows] > 0) & (found + sizes[rows] <= offsets[rows + 1])
    undecided = np.flatnonzero(is_match)
    for distance in range(1, sizes.max()):
        undecided = undecided[sizes[rows[undecided]] > distance]
        same = data[found[undecided] + distance] == wanted[bounds[rows[undecided]] + distance]
        is_match[undecided[~same]] = False
        undecided = undecided[same]
    return found[is_match]
