"""Keys as Arrow arrays, so that they can be sorted and compared a batch at a time."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppl.runtime.data.columns import Positions
from ppl.runtime.errors import RunError
from ppl.runtime.records.batches import Batch, Keyed, Values, records

# A key's parts. A key that is no tuple has one.
type Bound = tuple[Any, ...]

KEY_RULE = "Keys must all be text, all numbers, all booleans, or tuples that are alike"


def _is_pair(record: object) -> bool:
    return type(record) is tuple and len(record) == 2


def as_pairs(batch: Values) -> Keyed | None:
    """The batch as keys and values, if its records are pairs."""
    if isinstance(batch, Keyed):
        return batch
    if not (isinstance(batch, list) and batch and _is_pair(batch[0])):
        return None
    if set(map(type, batch)) != {tuple} or set(map(len, batch)) != {2}:
        other = next(record for record in batch if not _is_pair(record))
        raise RunError(f"the record {other!r:.80} is among (key, value) pairs, but is not one")
    return Keyed([key for key, _ in batch], [value for _, value in batch])


def to_array(batch: Values) -> pa.Array:
    if isinstance(batch, pa.Array):
        return batch.dictionary_decode() if pa.types.is_dictionary(batch.type) else batch
    return pa.array(records(batch) if isinstance(batch, Batch) else batch, from_pandas=False)


def key_array(part: Values) -> pa.Array:
    try:
        array = to_array(part)
        if pa.types.is_integer(array.type):
            array = array.cast(pa.int64())
    except (pa.ArrowException, OverflowError, UnicodeError, TypeError) as error:
        raise RunError(f"{KEY_RULE}: {error}") from None
    if pa.types.is_floating(array.type):
        # Adding zero makes -0.0 and 0.0 one key.
        array = pc.add(array.cast(pa.float64()), 0.0)
        if pc.any(pc.is_nan(array)).as_py():
            raise RunError("a key is NaN, which equals nothing")
    elif array.type in (pa.string(), pa.string_view()):
        array = array.cast(pa.large_string())
    if array.null_count:
        raise RunError("a key is None. Filter such records out, or give them a key.")
    if array.type not in (pa.int64(), pa.float64(), pa.large_string(), pa.bool_()):
        raise RunError(f"{KEY_RULE}, but one is {array[0].as_py()!r:.80}")
    return array


def with_key_arrays(batch: Keyed) -> Keyed:
    """The batch must not be empty."""
    keys = batch.keys
    if isinstance(keys, list) and type(keys[0]) is tuple:
        if set(map(type, keys)) != {tuple} or len(set(map(len, keys))) > 1 or not keys[0]:
            raise RunError(f"{KEY_RULE}; one is {keys[0]!r:.80}, and another differs")
        keys = tuple(map(list, zip(*keys, strict=True)))
    arrays = tuple(map(key_array, keys)) if isinstance(keys, tuple) else key_array(keys)
    return Keyed(arrays, batch.values, batch.weights)


def key_table(batch: Keyed) -> pa.Table:
    return pa.table({f"key{i}": part for i, part in enumerate(batch.key_parts)})


def sort(batch: Keyed) -> Keyed:
    """Stable, so the values of a key keep their order."""
    batch = with_key_arrays(batch)
    table = key_table(batch)
    order = pc.sort_indices(table, [(name, "ascending") for name in table.column_names])
    return batch.take(order.to_numpy().astype(np.int64))


def bound_at(batch: Keyed, row: int) -> Bound:
    parts: Sequence[Any] = batch.key_parts
    return tuple(part[row].as_py() for part in parts)


def position_of(batch: Keyed, key: Bound, *, after: bool) -> int:
    """Where the key's records start in a sorted batch, or with `after` where they end."""
    bisect = bisect_right if after else bisect_left
    return bisect(range(len(batch)), key, key=lambda row: bound_at(batch, row))


def group_starts(batch: Keyed) -> Positions:
    """Where each key of a sorted batch starts."""
    differs = np.zeros(len(batch), bool)
    differs[:1] = True
    parts: Sequence[Any] = batch.key_parts
    for part in parts:
        differs[1:] |= pc.not_equal(part[1:], part[:-1]).to_numpy(zero_copy_only=False)
    return np.flatnonzero(differs)
