"""Building, reading and reducing lists."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppl.runtime.kernels.arrays import (
    Array,
    Column,
    Ints,
    Unsupported,
    all_within,
    as_array,
    as_ints,
    as_numpy,
    from_numpy,
    known,
    make_lists,
    open_lists,
    owners,
    running_total,
)
from ppl.runtime.kernels.registry import function

# A row may ask for any number of turns in a branch that it never takes.
_MOST_TURNS = 1 << 24


@function("list")
def list_of(first: Array, *rest: Column) -> Array:
    rows, width = len(first), 1 + len(rest)
    items = _interleave(first, *rest)
    return make_lists(np.arange(0, rows * width + 1, width), items, known(rows))


@function()
def chain(first: Array, *rest: Column) -> Array:
    """The lists, end to end."""
    return flatten(list_of(first, *rest))


def _interleave(first: Array, *rest: Column) -> Array:
    if not rest:
        return first
    stacked = pa.concat_arrays([first, *(as_array(column, len(first)) for column in rest)])
    return stacked.take(from_numpy(np.arange(len(stacked)).reshape(1 + len(rest), -1).T.ravel()))


@function()
def when(test: Array, then: Column) -> Array:
    """The list where the test holds, and an empty one elsewhere."""
    rows = len(test)
    lists, holds = as_array(then, rows), as_numpy(test, rows)
    offsets, items = open_lists(lists)
    valid = known(rows, test) & (known(rows, lists) | ~holds)
    if holds.all():
        return make_lists(offsets, items, valid)
    sizes = np.diff(offsets)
    kept = items.filter(from_numpy(np.repeat(holds, sizes)))
    return make_lists(running_total(sizes * holds), kept, valid)


@function()
def flatten(lists: Array) -> Array:
    outer, inner_lists = open_lists(lists)
    inner, items = open_lists(inner_lists)
    return make_lists(inner[outer], items, known(len(lists), lists))


@function("range")
def count_to(count: Array) -> Array:
    """0, 1 and so on, short of the count."""
    offsets = running_total(np.maximum(as_ints(count, len(count)), 0))
    if offsets[-1] > _MOST_TURNS:
        raise Unsupported
    return make_lists(offsets, positions(offsets), known(len(count), count))


def positions(offsets: Ints) -> Array:
    """For each item, its place in its list."""
    places = np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))
    return from_numpy(places.astype(np.int32))


@function()
def size(lists: Array) -> Array:
    return pc.list_value_length(lists).cast(pa.int32())


@function()
def join(lists: Array, separator: Column) -> Array:
    return pc.binary_join(lists, separator)


@function("sum")
def total(lists: Array) -> Array:
    """Of whole numbers, wrapping round as they do."""
    offsets, items = open_lists(lists)
    numbers = as_numpy(items, len(items))
    sums = np.diff(running_total(numbers)[offsets]).astype(numbers.dtype)
    return from_numpy(sums, known(len(lists), lists))


@function("all")
def all_hold(lists: Array) -> Array:
    offsets, items = open_lists(lists)
    return from_numpy(all_within(offsets, as_numpy(items, len(items))), known(len(lists), lists))


@function()
def distinct(lists: Array) -> Array:
    """The first occurrence of each item."""
    offsets, items = open_lists(lists)
    codes = _codes(items)
    if len(lists) > 1:
        codes = _codes(from_numpy(owners(offsets) * len(items) + codes))
    # Codes are given out in order, so a first occurrence has a higher one than all before it.
    first = np.diff(np.maximum.accumulate(codes), prepend=-1) > 0
    kept = items.filter(from_numpy(first))
    return make_lists(running_total(first)[offsets], kept, known(len(lists), lists))


def _codes(items: Array) -> Ints:
    return as_ints(pc.dictionary_encode(items, null_encoding="encode").indices, len(items))


def get(lists: Array, which: Ints, index: Column) -> Array:
    """For each row, an item of the list that `which` names. The lists are not copied."""
    offsets, items = open_lists(lists)
    starts = offsets[which]
    places = starts + as_ints(index, len(which))
    valid = known(len(lists), lists)[which] & known(len(which), index)
    return items.take(
        from_numpy(places, valid & (starts <= places) & (places < offsets[which + 1]))
    )


def has(lists: Array, which: Ints, item: Column) -> Array:
    """For each row, whether the list that `which` names holds the item."""
    offsets, items = open_lists(lists)
    codes = _codes(pa.concat_arrays([items, as_array(item, len(which))]))
    pairs = from_numpy(np.concatenate([owners(offsets), which]) * len(codes) + codes)
    found = as_numpy(pc.is_in(pairs[len(items) :], pairs[: len(items)]), len(which))
    return from_numpy(found, known(len(lists), lists)[which] & known(len(which), item))


def without_holes(column: Array) -> Array:
    """An input, unknown in the rows that have a null at any depth."""
    if not pa.types.is_large_list(column.type):
        return column
    offsets, items = open_lists(column)
    return make_lists(offsets, without_holes(items), known(len(column), column))
