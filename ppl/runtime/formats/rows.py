"""A batch of a table's rows, whose columns are decoded when they are first used."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import pyarrow as pa

from ppl.runtime.data.columns import Positions, to_arrow
from ppl.runtime.errors import RunError, suggestion
from ppl.runtime.records.batches import Batch


class Rows(Batch):
    """`rows["name"]` is a column, as an Arrow array. Its records are dicts."""

    def __init__(
        self, names: Sequence[str], length: int, nbytes: int, decode: Callable[[str], pa.Array]
    ) -> None:
        self.names = tuple(names)
        self._length, self._nbytes, self._decode = length, nbytes, decode
        self._columns: dict[str, pa.Array] = {}

    @classmethod
    def of(cls, columns: Any) -> Self:
        """From a record batch, or from a dict of columns as in a unit test."""
        batch = pa.record_batch(columns)
        rows = cls(batch.schema.names, len(batch), batch.nbytes, batch.column)
        rows._columns = dict(zip(rows.names, batch.columns, strict=True))
        return rows

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, name: str) -> pa.Array:
        if name not in self._columns:
            if name not in self.names:
                raise KeyError(f"there is no column {name!r}. {suggestion(str(name), self.names)}")
            self._columns[name] = self._decode(name)
        return self._columns[name]

    def to_arrow(self, *names: str) -> pa.RecordBatch:
        """These columns, or all."""
        return pa.record_batch({name: self[name] for name in names or self.names})

    @property
    def nbytes(self) -> int:
        if len(self._columns) < len(self.names):
            return self._nbytes
        return sum(column.nbytes for column in self._columns.values())

    def records(self) -> Sequence[dict[str, Any]]:
        try:
            return list(self.to_arrow().to_pylist())
        except (OverflowError, ValueError) as error:
            raise RunError(
                f"a value does not fit Python's types ({error}). "
                "Leave its column out with columns=, or use a batched operation."
            ) from None

    def take(self, positions: Positions) -> Self:
        wanted = to_arrow(positions)
        if len(self._columns) == len(self.names):
            return self.of(self.to_arrow().take(wanted))
        # It keeps this batch in memory, and so counts as no smaller.
        nbytes = self.nbytes * max(len(positions), len(self)) // max(len(self), 1)
        return type(self)(self.names, len(positions), nbytes, lambda name: self[name].take(wanted))

    def joined(self, others: Sequence[Self]) -> Self | None:
        first, *rest = (rows.to_arrow() for rows in (self, *others))
        if any(batch.schema != first.schema for batch in rest):
            return None
        return self.of(pa.concat_batches([first, *rest]))

    def __reduce__(self) -> tuple[Any, ...]:
        return self.of, (self.to_arrow(),)
