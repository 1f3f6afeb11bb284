"""Applies operations to a batch of rows, in memory.

A stage and a nested workflow run the same way. In a nested workflow each index starts with the
number of the job that the row belongs to, and every column is in the batch. In a stage, a column
that is not in the batch comes from storage.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from ppl.runtime.data import indexes
from ppl.runtime.data.columns import Column, merge
from ppl.runtime.data.indexes import Index, Key, Table, key_at
from ppl.runtime.data.reader import Reader
from ppl.runtime.execution.context import Context
from ppl.runtime.execution.dispatcher import Dispatcher
from ppl.runtime.execution.invoker import RunProgram
from ppl.runtime.execution.jobs import Jobs
from ppl.runtime.operations import (
    ONCE,
    Argument,
    Cross,
    Expand,
    Group,
    Join,
    Literal,
    Lookup,
    Merge,
    Operation,
    Pack,
    Program,
    Summarize,
    Transform,
    column_of,
    reads,
    writes,
)


def blank(index: Index) -> Table:
    """Rows that have no values of their own."""
    return Table(index, Column.of([""]).repeat(len(index)))


@dataclass
class Batch:
    rows: dict[str, Index]
    tables: dict[str, Table] = field(default_factory=dict)
    # One of these is set: the stage's storage, or the place of each of the nested workflow's jobs.
    reader: Reader | None = None
    outer: Callable[[int], Key] | None = None

    def table(self, argument: Argument, rows: str) -> Table:
        return Table(self.rows[rows], self.column(argument, rows))

    def column(self, argument: Argument, rows: str) -> Column:
        index = self.rows[rows]
        match argument:
            case Literal(value, depth):
                return Column.of([value], depth).repeat(len(index))
            case Lookup(column, start, stop) if self.reader:
                return self.reader.look_up(column, index[:, start:stop])
            case Lookup(column, start, stop):
                keys = index[:, [0, *range(start + 1, stop + 1)]]
                return indexes.look_up(self.tables[column], keys)
        if self.reader and argument not in self.tables:
            self.tables[argument] = Table(index, self.reader.look_up(argument, index))
        return self.tables[argument].column

    def summarize(self, column: str, rows: str) -> Column:
        groups = self.rows[rows]
        table = self.reader.under(column, groups) if self.reader else self.tables[column]
        return indexes.summarize(table, groups)

    def where(self, rows: str) -> Callable[[int], Key]:
        index, outer = self.rows[rows], self.outer
        if outer is None:
            return lambda row: key_at(index, row)
        return lambda row: outer(int(index[row, 0])) + key_at(index, row)[1:]

    def add_rows(self, name: str, table: Table) -> None:
        self.rows[name], self.tables[name] = table.rows, table


class Runner:
    def __init__(
        self, operations: Sequence[Operation], keep: Collection[str], context: Context
    ) -> None:
        self._operations, self._context = operations, context
        self._steps: dict[int, Callable[[Jobs, Sequence[Column]], dict[str, Column]]] = {}
        # A column goes after its last use, so that a long chain needs no more memory than a short.
        last_use = {
            column: number
            for number, operation in enumerate(operations)
            for column in (*writes(operation), *reads(operation))
        }
        self._spent: defaultdict[int, list[str]] = defaultdict(list)
        for column, number in last_use.items():
            if column not in keep:
                self._spent[number].append(column)

    def run(self, batch: Batch) -> None:
        context = self._context
        for number, operation in enumerate(self._operations):
            self._apply(number, operation, batch)
            for column in writes(operation):
                rows, cells = batch.tables[column]
                if len(rows) > 1 or context.journal is None:
                    nbytes = rows.nbytes + (0 if cells.constant else cells.nbytes)
                    context.peak_bytes = max(context.peak_bytes, nbytes)
            for column in self._spent[number]:
                batch.tables.pop(column, None)

    def _apply(self, number: int, operation: Operation, batch: Batch) -> None:
        match operation:
            case Transform():
                self._transform(number, operation, batch)
            case Merge(items, result, rows):
                merged = merge([batch.column(item, rows) for item in items])
                batch.tables[result] = Table(batch.rows[rows], merged)
            case Summarize(column, result, rows):
                batch.tables[result] = Table(batch.rows[rows], batch.summarize(column, rows))
            case Expand(column, into, rows):
                batch.add_rows(into, indexes.expand(batch.table(column, rows)))
            case Pack(column, into, rows):
                index, cells = batch.table(column, rows)
                # One more level, because only the last level of an index is free of gaps.
                first = np.pad(index[:1], ((0, 0), (0, 1)))
                batch.add_rows(into, Table(first, cells.nest(np.full(len(first), cells.size))))
            case Group(column, rank, into):
                batch.add_rows(into, blank(indexes.group(batch.tables[column].rows, rank + 1)))
            case Join(columns, into):
                index, *others = (batch.tables[column].rows for column in columns)
                for other in others:
                    index = index[indexes.has(other, index)]
                batch.add_rows(into, blank(index))
            case Cross(columns, into):
                sides = [batch.tables[column].rows for column in columns]
                batch.add_rows(into, blank(indexes.cross_within(sides, len(batch.rows[ONCE]))))
            case _:
                raise TypeError(f"{operation} does not run on a batch")

    def _open(self, transform: Transform) -> Callable[[Jobs, Sequence[Column]], dict[str, Column]]:
        if isinstance(transform.step, Program):
            run = open_program(transform.step, self._context)
            return lambda jobs, _: run(jobs)
        return Dispatcher(transform.step, transform.outputs, self._context, open_program).apply

    def _transform(self, number: int, transform: Transform, batch: Batch) -> None:
        rows = transform.rows
        index = batch.rows[rows]
        if len(index):
            if number not in self._steps:
                self._steps[number] = self._open(transform)
            inputs = {port: batch.column(source, rows) for port, source in transform.inputs.items()}
            unless = [batch.column(check, rows) for check in transform.unless]
            results = self._steps[number](Jobs(inputs, len(index), batch.where(rows)), unless)
        else:
            results = {port.name: Column.of([], port.depth) for port in transform.step.outputs}
        for port, column in transform.outputs.items():
            batch.tables[column] = Table(index, results[port])


def open_program(program: Program, context: Context) -> RunProgram:
    keep = {column for result in program.results.values() if (column := column_of(result))}
    runner = Runner(program.operations, keep, context)

    def run(jobs: Jobs) -> dict[str, Column]:
        once = indexes.numbered(0, jobs.size)
        tables = {name: Table(once, column) for name, column in jobs.columns.items()}
        batch = Batch({ONCE: once}, tables, outer=jobs.where)
        runner.run(batch)
        if program.dots:
            sizes = Counter({name: len(index) for name, index in batch.rows.items()})
            for dot in program.dots:
                context.log.counts[dot.processor]["dropped"] += dot.dropped(sizes)
        return {port: batch.column(result, ONCE) for port, result in program.results.items()}

    return run
