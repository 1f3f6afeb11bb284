"""Sum, mean and count. All three combine to a total and a count for each key."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppl.runtime.errors import RunError
from ppl.runtime.kernels.arrays import TEXT
from ppl.runtime.records.batches import Keyed, Values, concat, records, weights_of
from ppl.runtime.records.keys import key_array, to_array, with_key_arrays

_WIDE = pa.decimal256(76, 0)


def _numbers(values: Values, kind: str) -> pa.Array:
    try:
        try:
            array = to_array(values)
        except OverflowError:
            array = pa.array(records(values), _WIDE)
    except (pa.ArrowException, TypeError) as error:
        raise RunError(f"{kind}() needs numbers: {error}") from None
    if pa.types.is_decimal(array.type) and not array.type.scale:
        array = array.cast(_WIDE)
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


def combine(batches: Sequence[Keyed], kind: str) -> Keyed:
    """Each key once, in no order: its total as the value, and its count as the weight.

    The batches' keys are arrays already.
    """
    if len({(type(batch.keys) is tuple, len(batch.key_parts)) for batch in batches}) > 1:
        raise RunError("some keys are tuples of another length than the others")
    parts = zip(*(batch.key_parts for batch in batches), strict=True)
    columns = {f"key{i}": _key_column(chunks) for i, chunks in enumerate(parts)}
    names = list(columns)
    aggregates: list[Any] = [([], "count_all")]
    if (weights := weights_of(batches)) is not None:
        columns["weight"], aggregates = pa.array(weights, pa.int64()), [("weight", "sum")]
    if kind != "count":
        columns["value"] = _numbers(concat([batch.values for batch in batches]), kind)
        aggregates.append(("value", "sum"))
    grouped = pa.table(columns).group_by(names, use_threads=False).aggregate(aggregates)
    *keys, counts = (grouped[i].combine_chunks() for i in range(len(names) + 1))
    totals = counts if kind == "count" else grouped["value_sum"].combine_chunks()
    is_tuple = isinstance(batches[0].keys, tuple)
    return with_key_arrays(Keyed(tuple(keys) if is_tuple else keys[0], totals, counts.to_numpy()))


def conclude(combined: Keyed, kind: str) -> Keyed:
    totals: Any = combined.values
    counts = combined.weights
    assert counts is not None
    if pa.types.is_decimal(totals.type):
        totals = [int(total) for total in totals.to_pylist()]
    if kind != "mean":
        return Keyed(combined.keys, totals)
    present = np.flatnonzero(counts)
    means = np.array(records(totals), np.float64) / np.maximum(counts, 1)
    return Keyed(combined.keys, means).take(present)
