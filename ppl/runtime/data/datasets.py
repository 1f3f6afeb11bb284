"""A stored column: parts in index order, each described well enough to plan without reading it."""

from bisect import bisect_left, bisect_right
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Any

from ppl.runtime.data.indexes import Key, Table, key_at
from ppl.runtime.data.lines import TextRange
from ppl.runtime.values import Error, Value, from_json, to_stored


@dataclass(frozen=True)
class ArrowBatch:
    # Relative to the run's work folder, so that the folder can be moved.
    file: str
    number: int


@dataclass(frozen=True)
class Pickled:
    """A pipeline's records."""

    file: str
    offset: int
    length: int


@dataclass(frozen=True)
class Inline:
    keys: list[Key]
    values: list[Value]


_KINDS = {TextRange: "text", ArrowBatch: "arrow", Pickled: "pickled"}


@dataclass(frozen=True)
class Part:
    content: ArrowBatch | Inline | TextRange | Pickled
    rows: int
    nbytes: int
    # Indexes, or for a pipeline's sorted records their keys.
    first: Key = ()
    last: Key = ()
    error: Error | None = None
    # The whole value is that error.
    failed: bool = False
    # What a view makes of the stored index: numbered from `base` if set, then put under `prefix`.
    base: int | None = None
    prefix: Key = ()

    @staticmethod
    def describing(table: Table, content: ArrowBatch | Inline) -> Part:
        rows, column = table
        error = column.errors[min(column.errors)] if column.errors else None
        failed = error is not None and column.cell(0) is error and error.opened == rows.shape[1]
        first, last = key_at(rows, 0), key_at(rows, -1)
        return Part(content, column.size, column.nbytes, first, last, error, failed)

    @staticmethod
    def inline(table: Table) -> Part:
        keys = [tuple(key) for key in table.rows.tolist()]
        return Part.describing(table, Inline(keys, list(table.column.values)))

    def numbered_from(self, base: int) -> Part:
        last = base + self.rows - 1
        return replace(self, base=base, prefix=(), first=(base,), last=(last,), failed=False)

    def under(self, position: int) -> Part:
        return replace(
            self,
            prefix=(position, *self.prefix),
            first=(position, *self.first),
            last=(position, *self.last),
            failed=False,
        )

    def to_json(self) -> list[Any]:
        """For a part as a task committed it, before any view."""
        content: Any = self.content
        if isinstance(content, Inline):
            content = {"keys": content.keys, "values": to_stored(content.values)}
        else:
            content = {_KINDS[type(content)]: astuple(content)}
        error = self.error and astuple(self.error)
        return [content, self.rows, self.nbytes, self.first, self.last, error, self.failed]

    @staticmethod
    def from_json(data: list[Any]) -> Part:
        content, rows, nbytes, first, last, error, failed = data
        match content:
            case {"text": fields}:
                content = TextRange(*fields)
            case {"pickled": fields}:
                content = Pickled(*fields)
            case {"arrow": fields}:
                content = ArrowBatch(*fields)
            case _:
                keys = [tuple(key) for key in content["keys"]]
                content = Inline(keys, [from_json(value) for value in content["values"]])
        return Part(
            content, rows, nbytes, tuple(first), tuple(last), error and Error(*error), failed
        )


@dataclass(frozen=True)
class Dataset:
    rank: int
    depth: int
    parts: tuple[Part, ...]

    @cached_property
    def starts(self) -> list[int]:
        """The position of each part's first row, and the number of rows."""
        return list(accumulate((part.rows for part in self.parts), initial=0))

    @property
    def rows(self) -> int:
        return self.starts[-1]

    @cached_property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in self.parts)

    def part_at(self, position: int) -> int:
        return bisect_right(self.starts, position) - 1

    def parts_under(self, first: Key, last: Key) -> range:
        """The parts that may hold a row whose index starts with a key from `first` to `last`."""
        return range(
            bisect_left(self.parts, first, key=lambda part: part.last[: len(first)]),
            bisect_right(self.parts, last, key=lambda part: part.first[: len(last)]),
        )

    def numbered(self) -> Dataset:
        """Dense positions, from the committed counts."""
        parts = map(Part.numbered_from, self.parts, self.starts)
        return Dataset(1, self.depth, tuple(parts))
