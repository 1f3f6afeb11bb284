"""Runs a Taverna workflow on each record of a pipeline."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ppl.runtime.data.columns import Column
from ppl.runtime.driver.binding import depth_of
from ppl.runtime.errors import RunError, UsageError
from ppl.runtime.execution.dispatcher import Dispatcher
from ppl.runtime.execution.jobs import Jobs
from ppl.runtime.execution.runner import open_program
from ppl.runtime.records.batches import Keyed, Values, piece, records, take
from ppl.runtime.records.keys import as_pairs
from ppl.runtime.records.operators import Embedded
from ppl.runtime.records.task import resolved
from ppl.runtime.values import Value, wrap
lazy from ppl.runtime.records.running import Task


class RunningWorkflow:
    """A pair keeps its key. A record whose output holds an error is listed and left out."""

    def __init__(self, embedded: Embedded, task: Task) -> None:
        self._embedded, self._task = embedded, task
        step = embedded.step
        self._outputs = (
            [embedded.output] if embedded.output else [port.name for port in step.outputs]
        )
        self._dispatcher = Dispatcher(step, self._outputs, task.context, open_program)

    def _column(self, values: Sequence[Any], port: str, depth: int) -> Column:
        try:
            extra = depth - depth_of(list(values), depth + 1, port) + 1
        except UsageError as error:
            raise RunError(f"'{self._embedded.name}': {error}") from None
        if extra < 0:
            raise RunError(f"'{self._embedded.name}': input '{port}' is too deep; flatten it first")
        cells: Sequence[Value] = [wrap(value, extra) for value in values] if extra else values
        return Column.of(cells, depth)

    def _input(self, batch: Values, port: str, depth: int) -> Column:
        embedded = self._embedded
        if port in embedded.constants:
            return self._column([resolved(embedded.constants[port])], port, depth).repeat(
                len(batch)
            )
        if embedded.input:
            is_text = isinstance(batch, pa.LargeStringArray) and not batch.null_count
            if is_text and not depth:
                return Column.from_arrow(batch)
            return self._column(records(batch), port, depth)
        rows = records(batch)
        if not all(isinstance(row, Mapping) and port in row for row in rows):
            raise RunError(f"'{embedded.name}' needs records that are dicts with the key '{port}'")
        return self._column([row[port] for row in rows], port, depth)

    def _apply(self, batch: Values) -> Values:
        pairs, step, start = as_pairs(batch), self._embedded.step, self._task.position
        given = batch if pairs is None else pairs.values
        inputs = {port.name: self._input(given, port.name, port.depth) for port in step.inputs}
        results = self._dispatcher.apply(Jobs(inputs, len(batch), lambda row: (start + row,)), [])
        self._task.position += len(batch)
        columns = [results[port] for port in self._outputs]
        values: Values
        if self._embedded.output:
            (column,) = columns
            values = list(column.values) if column.in_python or column.odd else column.array
        else:
            cells = [column.values for column in columns]
            values = [
                dict(zip(self._outputs, row, strict=True)) for row in zip(*cells, strict=True)
            ]
        if pairs is not None:
            values = Keyed(pairs.keys, values)
        failed = sorted({row for column in columns for row in column.errors})
        self._task.context.log.counts[self._embedded.name]["records_left_out"] += len(failed)
        return take(values, np.delete(np.arange(len(values)), failed)) if failed else values

    def process(self, batch: Values) -> Iterator[Values]:
        if not self._task.context.journal:
            yield from [self._apply(batch)] if len(batch) else []
            return
        for row in range(len(batch)):
            self._task.next_item()
            results = self._apply(piece(batch, row, row + 1))
            self._task.context.scratch.release(
                keep=self._task.context.settings.scratch.name in repr(records(results))
            )
            yield results

    def finish(self) -> Iterator[Values]:
        return iter(())
