"""BCF's typed values, read for many records in step."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppl.runtime.data.columns import Positions
from ppl.runtime.formats.arrays import Bytes, Mask, numbers_at, ranges

_INTEGERS = {1: "<i1", 2: "<i2", 3: "<i4"}
NUMBERS = _INTEGERS | {5: "<f4"}
_WIDTHS = np.array([0, 1, 2, 4, -1, 4, -1, 1, *[-1] * 8])
# A count of this or more follows as a value of its own.
_LONG = 15


class BadValueError(ValueError):
    def __init__(self, place: int) -> None:
        self.place = place


class Vectors(NamedTuple):
    kinds: NDArray[Any]
    counts: Positions
    starts: Positions
    stops: Positions

    @property
    def widths(self) -> Positions:
        return np.asarray(_WIDTHS.take(self.kinds))


def _require(is_sound: Mask, limits: Positions) -> None:
    if not is_sound.all():
        raise BadValueError(int(limits[is_sound.argmin()]) - 1)


def integers_at(data: Bytes, places: Positions, kinds: NDArray[Any]) -> Positions:
    """-1 where the kind is not an integer's."""
    numbers = np.full(len(places), -1)
    for kind, dtype in _INTEGERS.items():
        is_kind = kinds == kind
        numbers[is_kind] = numbers_at(data, places[is_kind], dtype)
    return numbers


def _count(data: Bytes, at: Positions, limits: Positions) -> tuple[Positions, Positions]:
    """And where it stops."""
    _require(at < limits, limits)
    kinds = data[at] & 0xF
    stops = at + 1 + _WIDTHS[kinds]
    _require(stops <= limits, limits)
    numbers = integers_at(data, at + 1, kinds)
    _require(numbers >= 0, limits)
    return numbers, stops


def vectors(data: Bytes, at: Positions, limits: Positions, repeats: int = 1) -> Vectors:
    """Raises BadValueError, with a place in the record, if one runs past its limit."""
    _require(at < limits, limits)
    kinds, counts, starts = data[at] & 0xF, (data[at] >> 4).astype(np.int64), at + 1
    if (is_long := counts == _LONG).any():
        counts[is_long], starts[is_long] = _count(data, starts[is_long], limits[is_long])
    widths = _WIDTHS[kinds]
    stops = starts + counts * widths * repeats
    _require(((widths > 0) | (counts == 0)) & (stops <= limits), limits)
    return Vectors(kinds, counts, starts, stops)


def as_floats(values: NDArray[Any]) -> NDArray[np.float64]:
    """BCF marks a missing value and a vector's end with NaNs, or with the lowest integers."""
    with np.errstate(invalid="ignore"):
        floats = values.astype(np.float64)
    if values.dtype.kind == "i":
        floats[values <= np.iinfo(values.dtype).min + 1] = np.nan
    return floats


def floats_of(data: Bytes, found: Vectors) -> NDArray[np.float64]:
    """The items of numeric vectors, end to end."""
    places = ranges(found.starts, found.counts, found.widths)
    kinds, floats = np.repeat(found.kinds, found.counts), np.empty(len(places))
    for kind, dtype in NUMBERS.items():
        is_kind = kinds == kind
        floats[is_kind] = as_floats(numbers_at(data, places[is_kind], dtype))
    return floats
