"""The operations that a plan is made of.

Data is held in named **columns**. A column has one cell for each of a named set of **rows**, and a
row is known by its index. Rows are always in index order. A cell holds a whole value, so a list can
be spread over rows or sit in one cell; `Expand` and `Group` with `Summarize` move between the two.

Rows exist only where there is a cell. A position that has no row, but lies before one, stands for
an empty list, which is exactly how Taverna rebuilds the results of an iteration.

An operation that makes new rows names them, and their first column, `into`.

A pipeline's collection is one such column, with rows of its own. Its records have an order but
need no index, so it is grouped and joined by key.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ppl.runtime.activities.base import Port
from ppl.runtime.values import Value
lazy from ppl.runtime.formats.base import Loader, Saver
lazy from ppl.runtime.records.operators import Operator, Reducer
lazy from ppl.runtime.steps import Step

# The single row that a workflow starts with. Its index is empty.
ONCE = "(once)"


@dataclass(frozen=True)
class Lookup:
    """The cell of `column` whose index is levels `start` to `stop` of the current row's index."""

    column: str
    start: int = 0
    stop: int = 0


@dataclass(frozen=True)
class Literal:
    value: Value
    depth: int = 0


# A bare name is a column of the operation's own rows.
type Argument = str | Lookup | Literal


@dataclass(frozen=True)
class Dot:
    """Notes that a processor's dot product made `rows` out of the rows of `sides`."""

    processor: str
    sides: tuple[str, ...]
    rows: str

    def dropped(self, sizes: Mapping[str, int]) -> int:
        return sum(sizes[side] - sizes[self.rows] for side in self.sides)


@dataclass(frozen=True)
class Program:
    """Operations that run for each row of a batch, under that row's index."""

    # Each input is a column of ONCE, named after its port.
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    operations: tuple[Operation, ...]
    results: Mapping[str, Argument]
    dots: tuple[Dot, ...] = ()


@dataclass(frozen=True)
class Transform:
    """Applies a step to each row. A row in which any `unless` is an error gets that error."""

    step: Step | Program
    rows: str = ONCE
    inputs: Mapping[str, Argument] = field(default_factory=dict)
    outputs: Mapping[str, str] = field(default_factory=dict)
    unless: tuple[Argument, ...] = ()


@dataclass(frozen=True)
class Merge:
    """Makes a list of the arguments in each row."""

    items: tuple[Argument, ...]
    result: str
    rows: str = ONCE


@dataclass(frozen=True)
class Expand:
    """One row for each item of each cell."""

    column: str
    into: str
    rows: str = ONCE


@dataclass(frozen=True)
class Pack:
    """One row for each batch, with the batch's cells as a list. Combiners work on these."""

    column: str
    into: str
    rows: str


@dataclass(frozen=True)
class Group:
    """One row for each index prefix of length `rank`, those of empty lists included."""

    column: str
    rank: int
    into: str


@dataclass(frozen=True)
class Summarize:
    """Rebuilds, as one list, the cells of `column` that lie under each row."""

    column: str
    result: str
    rows: str = ONCE


@dataclass(frozen=True)
class Join:
    """The rows whose index every column has."""

    columns: tuple[str, ...]
    into: str


@dataclass(frozen=True)
class Cross:
    """One row for each combination of rows, the first column's outermost."""

    columns: tuple[str, ...]
    into: str


@dataclass(frozen=True)
class Save:
    """Writes a column as a workflow output, or as the item at `prefix` of one."""

    column: str
    port: str
    rows: str = ONCE
    prefix: tuple[int, ...] = ()
    # Nothing is written if one of these checks is an error. A Save with `only_error` writes that.
    unless: tuple[str, ...] = ()
    only_error: bool = False
    # For a pipeline's output that is one file.
    saver: Saver | None = None


@dataclass(frozen=True)
class Read:
    """A pipeline's input: the records in the files that the port names."""

    port: str
    loader: Loader[Any]
    into: str


@dataclass(frozen=True)
class Apply:
    """A pipeline's transform: any number of records for each record."""

    operator: Operator
    column: str
    into: str
    rows: str


@dataclass(frozen=True)
class GroupByKey:
    """Brings equal keys together from sorted runs, and summarizes each group."""

    column: str
    reducer: Reducer
    into: str


@dataclass(frozen=True)
class JoinByKey:
    columns: tuple[str, str]
    into: str
    keep_unmatched: bool = False


@dataclass(frozen=True)
class Load:
    """A workflow input: a single cell, or one row for each item of its outermost list."""

    port: str
    into: str


@dataclass(frozen=True)
class Union:
    """The rows of each column in turn, under a new leading index."""

    columns: tuple[str, ...]
    into: str


@dataclass(frozen=True)
class Concatenate:
    """The same cells, numbered from 0 as one flat list."""

    column: str
    into: str


@dataclass(frozen=True)
class Check:
    """A single cell: the first error in these columns, else empty text.

    Under --keep-going only one of `whole` that is nothing but an error counts.
    """

    whole: tuple[str, ...]
    inside: tuple[str, ...]
    into: str


@dataclass(frozen=True)
class Gate:
    """The column as it is, or the error in `check` in its place."""

    column: str
    check: str
    into: str


# Views describe stored columns anew, from their committed counts. They read no data.
View = Load | Union | Concatenate | Check | Gate
# These need rows from beyond one batch, so a stage starts at each.
Shuffle = Group | Join | Cross | GroupByKey | JoinByKey
Source = Shuffle | Read
RowOperation = Transform | Merge | Expand | Pack | Summarize | Apply | Save
type Operation = RowOperation | Source | View


def arguments(operation: Operation) -> Iterator[Argument]:
    """What an operation reads. Whatever may lie in other rows than its own is a Lookup."""
    match operation:
        case Transform():
            yield from operation.inputs.values()
            yield from operation.unless
        case Merge():
            yield from operation.items
        case Expand() | Pack() | Apply():
            yield operation.column
        case Save():
            yield operation.column
            yield from map(Lookup, operation.unless)
        case Group() | GroupByKey() | Summarize() | Concatenate():
            yield Lookup(operation.column)
        case Join() | JoinByKey() | Cross() | Union():
            yield from map(Lookup, operation.columns)
        case Check():
            yield from map(Lookup, operation.whole + operation.inside)
        case Gate():
            yield from (Lookup(operation.column), Lookup(operation.check))


def column_of(argument: Argument) -> str | None:
    match argument:
        case str():
            return argument
        case Lookup():
            return argument.column
    return None


def reads(operation: Operation) -> list[str]:
    return [column for argument in arguments(operation) if (column := column_of(argument))]


def writes(operation: Operation) -> tuple[str, ...]:
    match operation:
        case Transform():
            return tuple(operation.outputs.values())
        case Merge() | Summarize():
            return (operation.result,)
        case Save():
            return ()
    return (operation.into,)
