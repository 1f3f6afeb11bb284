"""The methods of java.lang.String that take no regular expression."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppl.runtime.kernels.arrays import (
    Array,
    Column,
    Ints,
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
from ppl.runtime.kernels.search import NOWHERE, Utf16, find, find_last, is_ascii

_UP_TO_SPACE = "".join(map(chr, range(0x21)))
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
    return pc.ascii_trim(text, _UP_TO_SPACE)


@function()
def length(text: Array) -> Array:
    offsets, data = open_text(text)
    lengths = np.diff(Utf16(data).from_bytes(offsets))
    return from_numpy(lengths.astype(np.int32), known(len(text), text))


@function()
def substring(text: Array, begin: Column, end: Column | None = None) -> Array:
    rows = len(text)
    offsets, data = open_text(text)
    utf16 = Utf16(data)
    units = utf16.from_bytes(offsets)
    first = units[:-1] + as_ints(begin, rows)
    last = units[1:] if end is None else units[:-1] + as_ints(end, rows)
    valid = known(rows, text, begin) if end is None else known(rows, text, begin, end)
    valid &= (units[:-1] <= first) & (first <= last) & (last <= units[1:])
    starts, ends = (utf16.to_bytes(np.where(valid, at, units[:-1])) for at in (first, last))
    valid &= utf16.between_characters(starts) & utf16.between_characters(ends)
    return cut(data, starts, ends, valid)


@function(fixed=1)
def starts_with(text: Array, prefix: str) -> Array:
    return pc.starts_with(text, prefix)


@function(fixed=1)
def ends_with(text: Array, suffix: str) -> Array:
    return pc.ends_with(text, suffix)


@function(fixed=1)
def contains(text: Array, needle: str) -> Array:
    offsets, data = open_text(text)
    places = find(data, offsets[:-1], offsets[1:], needle.encode())
    return from_numpy(places != NOWHERE, known(len(text), text))


@function(fixed=1)
def index_of(text: Array, begin: Column, needle: str) -> Array:
    offsets, data = open_text(text)
    utf16 = Utf16(data)
    units = utf16.from_bytes(offsets)
    starts = utf16.to_bytes(np.clip(units[:-1] + as_ints(begin, len(text)), units[:-1], units[1:]))
    places = find(data, starts, offsets[1:], needle.encode())
    return from_numpy(_indexes(places, utf16, units), known(len(text), text, begin))


@function(fixed=1)
def last_index_of(text: Array, needle: str) -> Array:
    offsets, data = open_text(text)
    utf16 = Utf16(data)
    places = find_last(data, offsets[:-1], offsets[1:], needle.encode())
    return from_numpy(_indexes(places, utf16, utf16.from_bytes(offsets)), known(len(text), text))


def _indexes(places: Ints, utf16: Utf16, units: Ints) -> Array:
    return np.where(places == NOWHERE, -1, utf16.from_bytes(places) - units[:-1]).astype(np.int32)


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
    return pc.ascii_lower(text) if _all_ascii(text) else pc.utf8_lower(_with_plain_case(text))


@function()
def upper(text: Array) -> Array:
    return pc.ascii_upper(text) if _all_ascii(text) else pc.utf8_upper(_with_plain_case(text))


@function()
def fold_case(text: Array) -> Array:
    """Equal for two texts exactly if `equalsIgnoreCase` holds."""
    return pc.ascii_lower(text) if _all_ascii(text) else pc.utf8_lower(upper(text))


def _all_ascii(text: Array) -> bool:
    return is_ascii(open_text(text)[1])


def _with_plain_case(text: Array) -> Array:
    plain = pc.match_substring_regex(text, f"^[{_PLAIN_CASE}]*$")
    return only(as_numpy(plain, len(text)), text)
