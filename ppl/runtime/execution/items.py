"""Runs the items of a stage with side effects: in order, each journaled, and cleaned up after."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence

from ppl.runtime.activities.base import Effect
from ppl.runtime.activities.tool import Tool
from ppl.runtime.data.indexes import Index, Table, key_at
from ppl.runtime.data.reader import Reader
from ppl.runtime.execution.context import Context
from ppl.runtime.execution.journal import Item, Journal, digest
from ppl.runtime.execution.scratch import mentions
from ppl.runtime.job import Scan, Stage
from ppl.runtime.operations import ONCE, Join, reads
from ppl.runtime.steps import effects_of, steps_in

# Quick items share the cost of a batch. Slow ones, which may be large, run alone.
_MOST_ITEMS = 64
_BATCH_SECONDS = 0.2


def only_waits(stage: Stage) -> bool:
    """Whether the stage does little but wait for tools, so that threads can run its tasks."""
    # A thread's fork would hold another's input file open, which a tool then cannot execute.
    tools = [
        activity
        for activity in stage.activities
        if isinstance(activity, Tool) and not any(tag.file or tag.items for tag in activity.tags)
    ]
    in_python = [activity for activity in stage.activities if activity.mode() != "column"]
    return bool(tools) and tools == in_python and Effect.NETWORK not in stage.effects


def _largest_batch(stage: Stage) -> int:
    """A batch goes step by step, which keeps the order of effects only if one step has any."""
    steps = list(steps_in(stage.operations))
    with_effects = sum(bool(effects_of(step.activities())) for step in steps)
    return _MOST_ITEMS if with_effects == 1 and not any(step.loop for step in steps) else 1


def _items(stage: Stage, index: Index, reader: Reader) -> list[Item]:
    keys = list(map(tuple, index.tolist()))
    match stage.source:
        case Scan(column):
            columns: Iterable[str] = [column]
        case Join():
            columns = reads(stage.source)
        case _:
            return [Item(key, "") for key in keys]
    rows = zip(*(reader.look_up(column, index).values for column in columns), strict=True)
    return list(map(Item, keys, map(digest, rows)))


class ItemRunner:
    def __init__(self, stage: Stage, context: Context, journal: Journal, reader: Reader) -> None:
        self._stage, self._context, self._journal, self._reader = stage, context, journal, reader

    def run(self, pieces: Sequence[Index], process: Callable[[Index], list[Table]]) -> None:
        """`process` returns all that leaves the stage for these items."""
        context = self._context
        for index in self._batches(pieces):
            self._journal.begin_batch(_items(self._stage, index, self._reader))
            context.log.troubled = []
            tables = process(index)
            if context.log.troubled:
                self._mark_failed(tables, index.shape[1])
            if context.scratch.folders:
                # A resumed run repeats only the failed ones of the steps that run once.
                needed = self._stage.rows == ONCE or any(
                    mentions(column, context.settings.scratch) for _, column in tables
                )
                context.scratch.release(keep=needed)
            if context.over_the_limit():
                return

    def _batches(self, pieces: Sequence[Index]) -> Iterator[Index]:
        size, most = 1, _largest_batch(self._stage)
        limit, log = self._context.settings.max_failures, self._context.log
        for index in pieces:
            while len(index):
                if limit is not None:
                    size = int(min(size, limit - log.failed + 1))
                batch, index, started = index[:size], index[size:], time.monotonic()
                yield batch
                fitting = _BATCH_SECONDS * len(batch) / (time.monotonic() - started + 1e-6)
                size = max(1, min(int(fitting), 8 * size, most))

    def _mark_failed(self, tables: Sequence[Table], rank: int) -> None:
        """A pure step may fail on what a tool gave it, and the tool may do better next time."""
        spoiled = {key_at(rows, row)[:rank] for rows, column in tables for row in column.errors}
        for key in spoiled & {index[:rank] for index in self._context.log.troubled or ()}:
            self._journal.mark_failed(key)
