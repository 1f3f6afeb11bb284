"""The methods of java.lang.String that take no regular expression."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppl.runtime.java.utf16 import UP_TO_SPACE
from ppl.runtime.kernels import search
from ppl.runtime.kernels.arrays import (
    Array,
    Bytes,
    Column,
    Ints,
    Mask,
    Unsupported,
    as_ints,
    as_numpy,
    cut,
    from_numpy,
    known,
    make_text,
    only,
    open_text,
    text_scalar,
)
from ppl.runtime.kernels.registry import function
from ppl.runtime.kernels.search import NOWHERE
from ppl.runtime.kernels.units import Units, is_ascii

_PAST_THE_END = 1 << 60
# Characters whose case Arrow maps as Java does: one to one, and the same in any context and any
# recent Unicode. That is most Latin, Greek and Cyrillic letters, and scripts without case.
_PLAIN_CASE = (
    r"\x00-\x{de}\x{e0}-\x{12f}\x{131}-\x{148}\x{14a}-\x{17f}\x{200}-\x{233}\x{300}-\x{344}"
    r"\x{386}-\x{38f}\x{391}-\x{3a1}\x{3a4}-\x{3af}\x{3b1}-\x{3ce}\x{400}-\x{52f}\x{590}-\x{e7f}"
    r"\x{1e00}-\x{1e95}\x{1ea0}-\x{1eff}\x{2000}-\x{2125}\x{2190}-\x{2bff}\x{3000}-\x{9fff}"
    r"\x{ac00}-\x{d7a3}\x{fe00}-\x{ffff}\x{1f000}-\x{1faff}"
)


@function(symmetric=True)
def concat(*parts: Column) -> Array:
    arrays = [index for index, part in enumerate(parts) if not isinstance(part, pa.Scalar)]
    if len(arrays) > 1 or not known(1, *parts[: arrays[0]], *parts[arrays[0] + 1 :])[0]:
        return pc.binary_join_element_wise(*parts, text_scalar(""))
    # Adding a fixed prefix or suffix takes well under half the time of a join.
    text = parts[arrays[0]]
    for place, fixed in (0, parts[: arrays[0]]), (_PAST_THE_END, parts[arrays[0] + 1 :]):
        if fixed:
            addition = "".join(part.as_py() for part in fixed)
            text = pc.binary_replace_slice(text, place, place, addition)
    return text


@function()
def trim(text: Array) -> Array:
    return pc.ascii_trim(text, UP_TO_SPACE)


@function()
def length(text: Array) -> Array:
    offsets, data = open_text(text)
    lengths = np.diff(Units(data).from_bytes(offsets))
    return from_numpy(lengths.astype(np.int32), known(len(text), text))


@function()
def substring(text: Array, begin: Column, end: Column | None = None) -> Array:
    offsets, data = open_text(text)
    units = Units(data)
    bounds = units.from_bytes(offsets)
    lengths = np.diff(bounds)
    first = as_ints(begin, len(text))
    last = lengths if end is None else as_ints(end, len(text))
    valid = known(len(text), text, begin, begin if end is None else end)
    valid &= (first >= 0) & (first <= last) & (last <= lengths)
    starts = _skip(first * valid, offsets, bounds, units)
    ends = offsets[1:] if end is None else _skip(last * valid, offsets, bounds, units)
    return cut(data, starts, ends, valid & units.are_whole(starts) & units.are_whole(ends))


def _skip(counts: Ints, offsets: Ints, bounds: Ints, units: Units) -> Ints:
    """The byte positions that are so many units into each row."""
    return units.to_bytes(bounds[:-1] + counts) if counts.any() else offsets[:-1]


@function()
def starts_with(text: Array, prefix: Column) -> Array:
    if isinstance(prefix, pa.Scalar) and prefix.is_valid:
        return pc.starts_with(text, prefix.as_py())
    offsets, data = open_text(text)
    ends = np.minimum(offsets[:-1] + _sizes(prefix, len(text)), offsets[1:])
    return pc.equal(cut(data, offsets[:-1], ends, known(len(text), text)), prefix)


@function()
def ends_with(text: Array, suffix: Column) -> Array:
    if isinstance(suffix, pa.Scalar) and suffix.is_valid:
        return pc.ends_with(text, suffix.as_py())
    offsets, data = open_text(text)
    starts = np.maximum(offsets[1:] - _sizes(suffix, len(text)), offsets[:-1])
    return pc.equal(cut(data, starts, offsets[1:], known(len(text), text)), suffix)


@function()
def contains(text: Array, needle: Column) -> Array:
    offsets, data = open_text(text)
    places = _find(offsets, data, offsets[:-1], needle)
    return from_numpy(places != NOWHERE, known(len(text), text, needle))


@function()
def index_of(text: Array, needle: Column, begin: Column | None = None) -> Array:
    offsets, data = open_text(text)
    units = Units(data)
    bounds, starts = units.from_bytes(offsets), offsets[:-1]
    valid = known(len(text), text, needle)
    if begin is not None:
        starts = _skip(as_ints(begin, len(text)).clip(0, np.diff(bounds)), offsets, bounds, units)
        valid &= known(len(text), begin)
    return _indexes(_find(offsets, data, starts, needle), bounds, units, valid)


@function()
def last_index_of(text: Array, needle: Column) -> Array:
    offsets, data = open_text(text)
    units, sizes = Units(data), _sizes(needle, len(text))
    places = search.last(_occurrences(offsets, data, needle), offsets[:-1], offsets[1:] - sizes)
    places = np.where(sizes, places, offsets[1:])
    return _indexes(places, units.from_bytes(offsets), units, known(len(text), text, needle))


def _sizes(text: Column, rows: int) -> Ints:
    return as_ints(pc.binary_length(text), rows)


def _occurrences(offsets: Ints, data: Bytes, needle: Column) -> Ints:
    if not isinstance(needle, pa.Scalar):
        return search.own_occurrences(offsets, data, needle)
    return search.occurrences(data, needle.as_py().encode()) if needle.as_py() else offsets[:0]


def _find(offsets: Ints, data: Bytes, starts: Ints, needle: Column) -> Ints:
    if isinstance(needle, pa.Scalar) and needle.as_py():
        return search.find(data, starts, offsets[1:], needle.as_py().encode())
    sizes = _sizes(needle, len(starts))
    places = search.first(_occurrences(offsets, data, needle), starts, offsets[1:] - sizes)
    return np.where(sizes, places, starts)


def _indexes(places: Ints, bounds: Ints, units: Units, valid: Mask) -> Array:
    is_found = places != NOWHERE
    indexes = np.where(is_found, units.from_bytes(places * is_found) - bounds[:-1], -1)
    return from_numpy(indexes.astype(np.int32), valid)


@function(fixed=2)
def replace(text: Array, old: str, new: str) -> Array:
    if not old:
        raise Unsupported
    if len(old.encode()) == len(new.encode()) == 1:
        offsets, data = open_text(text)
        # Arithmetic, unlike a masked assignment, has no branch to mispredict.
        change = (data == ord(old)).view(np.uint8) * np.uint8(ord(old) ^ ord(new))
        return make_text(offsets, data ^ change, known(len(text), text))
    return pc.replace_substring(text, old, new)


@function()
def lower(text: Array) -> Array:
    return pc.ascii_lower(text) if _is_ascii(text) else pc.utf8_lower(_plain(text, "ß"))


@function()
def upper(text: Array) -> Array:
    return pc.ascii_upper(text) if _is_ascii(text) else pc.utf8_upper(_plain(text, "Σ"))


@function()
def fold_case(text: Array) -> Array:
    """Equal for two texts exactly if `equalsIgnoreCase` holds."""
    if _is_ascii(text):
        return pc.ascii_lower(text)
    return pc.utf8_lower(pc.utf8_upper(_plain(text, "ßΣ")))


def _is_ascii(text: Array) -> bool:
    return is_ascii(open_text(text)[1])


def _plain(text: Array, also: str) -> Array:
    """The text, unknown in the rows with a character whose case is not plain."""
    plain = pc.match_substring_regex(text, f"^[{_PLAIN_CASE}{also}]*$")
    return only(as_numpy(plain, len(text)), text)
