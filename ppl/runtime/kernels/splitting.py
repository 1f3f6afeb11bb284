"""`String.split`, and a single piece of its result."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppl.runtime.kernels import re2
from ppl.runtime.kernels.arrays import (
    Array,
    Bytes,
    Ints,
    Mask,
    Unsupported,
    cut,
    from_numpy,
    known,
    make_lists,
    open_lists,
    open_text,
    patch,
    running_total,
)
from ppl.runtime.kernels.patterns import run, translated
from ppl.runtime.kernels.registry import function
from ppl.runtime.kernels.search import find, occurrences


@function(fixed=1)
def split(text: Array, pattern: str) -> Array:
    return split_with_limit(text, pattern, 0)


@function(fixed=2)
def split_with_limit(text: Array, pattern: str, limit: int) -> Array:
    offsets, data, starts, ends = _pieces(text, translated(pattern), limit)
    valid = known(len(text), text)
    if limit == 0:
        counts, sizes = _counts(text, offsets, ends > starts), np.diff(offsets)
        if (counts < sizes).any():
            runs = np.column_stack([counts, sizes - counts]).ravel()
            kept = np.repeat(np.tile([True, False], len(text)), runs)
            offsets, starts, ends = running_total(counts), starts[kept], ends[kept]
    return make_lists(offsets, cut(data, starts, ends), valid)


@function(fixed=2)
def piece(text: Array, pattern: str, index: int) -> Array:
    """`split(text, pattern)[index]`, without copying the other pieces."""
    translation = translated(pattern)
    if index == 0 and translation.java.literal:
        return _first_piece(text, translation)
    return _piece(text, translation, index)


def _first_piece(text: Array, translation: re2.Translation) -> Array:
    offsets, data = open_text(text)
    starts, limits = offsets[:-1], offsets[1:]
    ends = np.minimum(find(data, starts, limits, str(translation.java.literal).encode()), limits)
    pieces = cut(data, starts, ends, known(len(text), text))
    # An empty first piece is there only if another one is not empty.
    doubtful = np.flatnonzero((ends == starts) & (limits > starts))
    if len(doubtful):
        return patch(pieces, doubtful, _piece(text.take(from_numpy(doubtful)), translation, 0))
    return pieces


def _piece(text: Array, translation: re2.Translation, index: int) -> Array:
    offsets, data, starts, ends = _pieces(text, translation, 0)
    valid = known(len(text), text) & (index < _counts(text, offsets, ends > starts))
    if not len(starts):
        return text
    places = np.minimum(offsets[:-1] + index * valid, len(starts) - 1)
    return cut(data, starts[places], np.where(valid, ends[places], starts[places]), valid)


def _counts(text: Array, offsets: Ints, is_filled: Mask) -> Ints:
    """How many pieces Java keeps: none of the empty ones at the end, but one of an empty text."""
    counts = np.diff(offsets)
    rows = np.flatnonzero(counts)
    rows = rows[~is_filled[offsets[rows + 1] - 1]]
    if len(rows):
        filled = np.append(-1, np.flatnonzero(is_filled))
        last = filled[np.searchsorted(filled, offsets[rows + 1]) - 1]
        counts[rows] = np.maximum(last + 1 - offsets[rows], counts[rows] == 1)
    return counts


def _pieces(
    text: Array, translation: re2.Translation, limit: int
) -> tuple[Ints, Bytes, Ints, Ints]:
    """Every piece, as a span of a buffer, and which pieces belong to each row."""
    offsets, data = open_text(text)
    if limit <= 0 and (separators := _separators(offsets, data, translation)):
        before = np.searchsorted(separators[0], offsets)
        starts = np.insert(separators[1], before[:-1], offsets[:-1])
        ends = np.insert(separators[0], before[1:], offsets[1:])
        return before + np.arange(len(offsets)), data, starts, ends

    most = limit - 1 if limit > 0 else None
    if translation.java.literal:
        pieces = pc.split_pattern(text, translation.java.literal, max_splits=most)
    elif translation.may_be_empty or translation.has_anchors:
        raise Unsupported  # Arrow searches each rest afresh, as if the text began there
    else:
        pieces = run(pc.split_pattern_regex, text, translation.source(), max_splits=most)
    offsets, items = open_lists(pieces.cast(pa.large_list(text.type)))
    bounds, data = open_text(items)
    return offsets, data, bounds[:-1], bounds[1:]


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
    if not translation.byte_set:
        return None
    ranges, as_runs = translation.byte_set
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
