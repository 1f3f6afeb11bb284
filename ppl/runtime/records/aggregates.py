"""Sum, mean and count. All three combine to a total and a count for each key."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppl.runtime.data.columns import Positions
from ppl.runtime.errors import RunError
from ppl.runtime.kernels.arrays import TEXT
from ppl.runtime.records import float_sums
from ppl.runtime.records.batches import Keyed, Values, concat, records, weights_of
from ppl.runtime.records.keys import group_starts, key_array, to_array, with_key_arrays

_WIDE = pa.decimal256(76, 0)


def _numbers(values: Values, kind: str) -> pa.Array:
    try:
        try:
            array = to_array(values)
        except OverflowError:
            array = pa.array(records(values), _WIDE)
    except (pa.ArrowException, TypeError) as error:
        raise RunError(f"{kind}() needs numbers: {error}") from None
    if pa.types.is_decimal(array.type):
        array = array.cast(pa.decimal256(_WIDE.precision, array.type.scale))
    elif pa.types.is_floating(array.type):
        array = array.cast(pa.float64())
    elif pa.types.is_integer(array.type) or pa.types.is_boolean(array.type):
        # Arrow's integer sums wrap around.
        largest = max(abs(end.as_py() or 0) for end in pc.min_max(array).values())
        array = array.cast(pa.int64() if largest * len(array) < 2**63 else _WIDE)
    else:
        raise RunError(f"{kind}() needs numbers, but a value is {array[0].as_py()!r:.80}")
    if array.null_count:
        raise RunError(f"{kind}() needs numbers, but a value is None")
    return array


def to_be_counted(batch: Values) -> Keyed:
    """Pairs are counted by key, and other records by themselves. Values are not kept."""
    nothing = pa.nulls(len(batch))
    if isinstance(batch, Keyed):
        return Keyed(batch.keys, nothing, batch.weights)
    return Keyed(batch, nothing)


def _key_column(chunks: Sequence[Any]) -> pa.ChunkedArray:
    alike = len({chunk.type for chunk in chunks}) == 1
    column = pa.chunked_array(chunks if alike else [key_array(concat(chunks))])
    # Arrow groups by text with 32-bit offsets seven times as fast.
    return column.cast(pa.string()) if column.type == TEXT and column.nbytes < 2**31 else column


def _groups(columns: Sequence[pa.ChunkedArray]) -> Positions:
    """A number from 0 for each row, which is the same where all columns are."""
    groups = None
    for column in columns:
        codes = column.combine_chunks().dictionary_encode().indices.cast(pa.int64())
        if groups is not None:
            codes = pc.add(pc.multiply(groups, len(codes)), codes).dictionary_encode().indices
        groups = codes.cast(pa.int64())
    return np.asarray(groups)


def _combine_floats(
    keys: Sequence[pa.ChunkedArray], values: pa.Array, weights: Positions | None
) -> Keyed:
    groups = _groups(keys)
    rows = np.empty(groups.max() + 1, np.int64)
    rows[groups] = np.arange(len(groups))
    owners, terms = float_sums.condensed(groups, len(rows), values.to_numpy())
    counts = np.bincount(groups, weights, len(terms)).astype(np.int64)
    return Keyed(tuple(part.take(rows[owners]).combine_chunks() for part in keys), terms, counts)


def _combine_exact(
    keys: Sequence[pa.ChunkedArray], values: pa.Array | None, weights: Positions | None
) -> Keyed:
    columns = {f"key{i}": part for i, part in enumerate(keys)}
    names = list(columns)
    aggregates: list[Any] = [([], "count_all")]
    if weights is not None:
        columns["weight"], aggregates = pa.array(weights, pa.int64()), [("weight", "sum")]
    if values is not None:
        columns["value"] = values
        aggregates.append(("value", "sum"))
    grouped = pa.table(columns).group_by(names, use_threads=False).aggregate(aggregates)
    *distinct, counts = (grouped[i].combine_chunks() for i in range(len(names) + 1))
    totals = counts if values is None else grouped["value_sum"].combine_chunks()
    return Keyed(tuple(distinct), totals, counts.to_numpy())


def combine(batches: Sequence[Keyed], kind: str) -> Keyed:
    """Each key, in no order, with its total as the value and its count as the weight.

    A total of floats may take several pairs. The batches' keys are arrays already.
    """
    if len({(type(batch.keys) is tuple, len(batch.key_parts)) for batch in batches}) > 1:
        raise RunError("some keys are tuples of another length than the others")
    keys = list(map(_key_column, zip(*(batch.key_parts for batch in batches), strict=True)))
    values = None if kind == "count" else _numbers(concat([b.values for b in batches]), kind)
    has_floats = values is not None and values.type == pa.float64()
    found = (_combine_floats if has_floats else _combine_exact)(keys, values, weights_of(batches))
    parts = found.key_parts if isinstance(batches[0].keys, tuple) else found.key_parts[0]
    return with_key_arrays(Keyed(parts, found.values, found.weights))


def conclude(combined: Keyed, kind: str) -> Keyed:
    """Takes what `combine` gives, in key order."""
    totals: Any = combined.values
    counts = combined.weights
    assert counts is not None
    if isinstance(totals, np.ndarray):
        starts = group_starts(combined)
        totals, counts = float_sums.rounded(totals, starts), np.add.reduceat(counts, starts)
        combined = combined.take(starts)
    elif pa.types.is_decimal(totals.type):
        totals = list(map(float if totals.type.scale else int, totals.to_pylist()))
    if kind != "mean":
        return Keyed(combined.keys, totals)
    present = np.flatnonzero(counts)
    means = np.array(records(totals), np.float64) / np.maximum(counts, 1)
    return Keyed(combined.keys, means).take(present)
