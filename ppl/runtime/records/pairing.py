"""Joins and crosses: operations that pair the records of two collections."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from ppl.runtime.data import indexes
from ppl.runtime.data.columns import Positions
from ppl.runtime.data.datasets import Dataset
from ppl.runtime.errors import RunError
from ppl.runtime.records import keys
from ppl.runtime.records.batches import Keyed, Values, concat, records, take
from ppl.runtime.records.parts import scan
from ppl.runtime.sizes import Sizes

_UNLIKE = f"{keys.KEY_RULE}, on both sides of a join"


def _matches(left: Keyed, right: Keyed) -> tuple[Positions, Positions]:
    """For each record on the left: where its partners start on the right, and their number."""
    if len(left.key_parts) != len(right.key_parts):
        raise RunError(_UNLIKE)
    starts = keys.group_starts(right)
    distinct = (
        keys.key_table(right).take(starts).append_column("group", pa.array(np.arange(len(starts))))
    )
    left_starts = keys.group_starts(left)
    wanted = keys.key_table(left).take(left_starts)
    names = wanted.column_names
    try:
        for number, name in enumerate(names):
            if {wanted[name].type, distinct[name].type} == {pa.int64(), pa.float64()}:
                wanted, distinct = (
                    side.set_column(number, name, side[name].cast(pa.float64()))
                    for side in (wanted, distinct)
                )
        found = wanted.append_column("row", pa.array(np.arange(len(wanted)))).join(
            distinct, names, join_type="inner", use_threads=False
        )
    except pa.ArrowException:
        raise RunError(_UNLIKE) from None
    rows, groups = found["row"].to_numpy(), found["group"].to_numpy()
    first, counts = np.zeros((2, len(wanted)), np.int64)
    first[rows], counts[rows] = starts[groups], np.diff(starts, append=len(right))[groups]
    lengths = np.diff(left_starts, append=len(left))
    return np.repeat(first, lengths), np.repeat(counts, lengths)


def join(left: Keyed, right: Keyed | None, *, keep_unmatched: bool, step: int) -> Iterator[Values]:
    """(key, (left, right)) for each pair of records with equal keys. Both sides are sorted."""
    nothing = np.zeros(len(left), np.int64)
    first, counts = (nothing, nothing) if right is None else _matches(left, right)
    lengths = np.maximum(counts, keep_unmatched)
    ends = np.cumsum(lengths)
    for start in range(0, int(ends[-1]), step):
        offsets = np.arange(start, min(start + step, int(ends[-1])))
        rows = np.searchsorted(ends, offsets, "right")
        partners = first[rows] + offsets - (ends - lengths)[rows]
        matched = counts[rows] > 0
        others: Values = [] if right is None else take(right.values, partners[matched])
        if not matched.all():
            found = iter(records(others))
            others = [next(found) if has else None for has in matched.tolist()]
        chosen = left.take(rows)
        yield Keyed(chosen.keys, Keyed(chosen.values, others))


def _every_pair(left: Values, right: Values, step: int) -> Iterator[Values]:
    total = len(left) * len(right)
    for start in range(0, total, step):
        offsets = np.arange(start, min(start + step, total))
        outer, inner = indexes.combinations(offsets, [len(left), len(right)])
        yield Keyed(take(left, outer), take(right, inner))


def cross(folder: Path, left: Iterator[Values], right: Dataset, sizes: Sizes) -> Iterator[Values]:
    """(left, right) for each record on the left with every one on the right."""
    step = sizes.batch_rows
    fits = right.nbytes <= sizes.run_bytes
    held = concat(list(scan(folder, right, 0, right.rows))) if fits else None
    for batch in left:
        if held is not None:
            yield from _every_pair(batch, held, step)
            continue
        for row in range(len(batch)):
            for others in scan(folder, right, 0, right.rows):
                yield from _every_pair(take(batch, np.array([row])), others, step)
