"""`String.split`, and a single piece of its result."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppl.runtime.java.regex import sets
from ppl.runtime.java.regex.tree import CharSet, Ranges, Repeat
from ppl.runtime.kernels import lists, re2
from ppl.runtime.kernels.arrays import (
    Array,
    Bytes,
    Ints,
    Unsupported,
    cut,
    from_numpy,
    known,
    make_lists,
    make_text,
    open_lists,
    open_text,
    patch,
    running_total,
)
from ppl.runtime.kernels.patterns import run, translated
from ppl.runtime.kernels.registry import function
from ppl.runtime.kernels.search import NOWHERE, find, occurrences
from ppl.runtime.kernels.units import is_ascii

_BEYOND_ASCII = ((0x80, sets.LAST),)


@function(fixed=1)
def split(text: Array, pattern: str) -> Array:
    return split_with_limit(text, pattern, 0)


@function(fixed=2)
def split_with_limit(text: Array, pattern: str, limit: int) -> Array:
    offsets, pieces = _all_pieces(text, translated(pattern), limit - 1 if limit > 0 else None)
    if limit == 0:
        offsets, pieces = _without_trailing_blanks(offsets, pieces)
    return make_lists(offsets, pieces, known(len(text), text))


def _all_pieces(text: Array, translation: re2.Translation, most: int | None) -> tuple[Ints, Array]:
    """The offsets of each row's pieces, and the pieces, after at most so many cuts."""
    if translation.java.literal:
        found = pc.split_pattern(text, translation.java.literal, max_splits=most)
    elif translation.may_be_empty or translation.has_anchors:
        raise Unsupported  # Arrow searches each rest afresh, as if the text began there
    else:
        offsets, data = open_text(text)
        if most is None and (separators := _separators(offsets, data, translation)):
            before = np.searchsorted(separators[0], offsets)
            starts = np.insert(separators[1], before[:-1], offsets[:-1])
            ends = np.insert(separators[0], before[1:], offsets[1:])
            return before + np.arange(len(offsets)), cut(data, starts, ends)
        found = run(pc.split_pattern_regex, text, translation.source(), max_splits=most)
    return open_lists(found.cast(pa.large_list(text.type)))


def _without_trailing_blanks(offsets: Ints, pieces: Array) -> tuple[Ints, Array]:
    """Java drops the empty pieces at the end, unless the text itself was empty."""
    bounds, data = open_text(pieces)
    sizes = np.diff(offsets)
    rows = np.flatnonzero(sizes > 1)
    rows = rows[bounds[offsets[rows + 1] - 1] == bounds[offsets[rows + 1]]]
    if not len(rows):
        return offsets, pieces
    counts = sizes.copy()
    counts[rows] = np.maximum(np.searchsorted(bounds, bounds[offsets[rows + 1]]) - offsets[rows], 0)
    runs = np.column_stack([counts, sizes - counts]).ravel()
    kept = np.repeat(np.tile([True, False], len(sizes)), runs)
    return running_total(counts), make_text(bounds[np.append(kept, True)], data)


@function(fixed=2)
def piece(text: Array, pattern: str, index: int) -> Array:
    """`split(text, pattern)[index]`, without copying the other pieces."""
    offsets, data = open_text(text)
    span = _span(offsets, data, translated(pattern), index)
    if span is None:
        return _piece_of_all(text, pattern, index)
    starts, ends = span
    pieces = cut(data, starts, ends, known(len(text), text))
    # An empty piece is there only if a later one is not empty.
    doubtful = np.flatnonzero(starts == ends)
    if len(doubtful):
        return patch(
            pieces, doubtful, _piece_of_all(text.take(from_numpy(doubtful)), pattern, index)
        )
    return pieces


def _piece_of_all(text: Array, pattern: str, index: int) -> Array:
    return lists.get(split(text, pattern), np.arange(len(text)), pa.scalar(index))


def _span(
    offsets: Ints, data: Bytes, translation: re2.Translation, index: int
) -> tuple[Ints, Ints] | None:
    """Where a piece starts and ends in each row. Empty in the rows that have fewer pieces."""
    starts, limits = offsets[:-1], offsets[1:]
    if index == 0 and translation.java.literal:
        ends = find(data, starts, limits, translation.java.literal.encode())
    elif separators := _separators(offsets, data, translation):
        following = np.searchsorted(separators[0], starts) + index
        ends = np.append(separators[0], NOWHERE).take(following, mode="clip")
        if index:
            starts = np.append(separators[1], NOWHERE).take(following - 1, mode="clip")
    else:
        return None
    return np.minimum(starts, limits), np.minimum(ends, limits)


def _separators(
    offsets: Ints, data: Bytes, translation: re2.Translation
) -> tuple[Ints, Ints] | None:
    """Where separators start and end, for the patterns that need no engine."""
    if translation.java.literal:
        needle = translation.java.literal.encode()
        found = occurrences(data, needle)
        if len(needle) > 1:
            found = found[found + len(needle) <= offsets[np.searchsorted(offsets, found, "right")]]
            if (np.diff(found) < len(needle)).any():
                return None
        return found, found + len(needle)
    if not (members := byte_set(translation, data)):
        return None
    ranges, as_runs = members
    is_member = np.zeros(len(data), bool)
    for low, high in ranges:
        is_member |= data - np.uint8(low) <= high - low
    found = np.flatnonzero(is_member)
    if not as_runs:
        return found, found + 1
    # Between two members, a run ends unless they are neighbours in the same row.
    is_break = np.concatenate([[True], np.diff(found) > 1, [True]])[: len(found) + 1]
    is_break[np.searchsorted(found, offsets)] = True
    return found[is_break[:-1]], found[is_break[1:]] + 1


def byte_set(translation: re2.Translation, data: Bytes) -> tuple[Ranges, bool] | None:
    """If on this data the pattern is one byte of a set, or a run of them: the set, and which."""
    match translation.java.tree.root:
        case CharSet(ranges) | Repeat(CharSet(ranges), 1, None, "greedy") as root:
            as_runs = isinstance(root, Repeat)
            beyond = sets.intersection(ranges, _BEYOND_ASCII)
            if not beyond or (as_runs and beyond == _BEYOND_ASCII) or is_ascii(data):
                return sets.intersection(ranges, ((0, 0xFF),)), as_runs
    return None
