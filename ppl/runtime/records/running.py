"""One running task of a pipeline, as its operations see it."""

import itertools
from collections.abc import Mapping
from typing import Any

from ppl.runtime.activities.base import ActivityError
from ppl.runtime.data.datasets import Dataset
from ppl.runtime.errors import PplError, RunError
from ppl.runtime.execution.context import Context
from ppl.runtime.execution.journal import Journal
from ppl.runtime.records.batches import records
from ppl.runtime.records.parts import scan
from ppl.runtime.records.task import Side
from ppl.runtime.storage import local_copy_with_companions


class Task:
    def __init__(self, context: Context, prefix: str, start: int, sides: Mapping[str, Any]) -> None:
        self.context = context
        # The name of the operation that is running, and the position of a workflow's next record.
        self.operation = ""
        self.position = start
        self._prefix, self._start, self._sides = prefix, start, sides
        self._opened: dict[str, Any] = {}
        self._files, self._items = itertools.count(), itertools.count()

    def count(self, event: str, amount: int = 1) -> None:
        self.context.log.counts[self.operation][event] += int(amount)

    def failure(self, operation: str, record: str, error: ActivityError) -> None:
        self.context.log.failure(operation, (), {"record": record}, error)

    def new_file(self, suffix: str) -> str:
        """A name in the run's work folder."""
        return f"{self._prefix}.{next(self._files)}.{suffix}"

    def next_item(self) -> Journal:
        assert self.context.journal
        self.context.journal.begin((self._start, next(self._items)))
        return self.context.journal

    def side(self, side: Side[Any]) -> Any:
        if side.name not in self._opened:
            try:
                self._opened[side.name] = self._open(side)
            except PplError:
                raise
            except Exception as error:
                raise RunError(f"'{side.name}' cannot be opened: {error!r}") from error
        return self._opened[side.name]

    def _open(self, side: Side[Any]) -> Any:
        if side.name not in self._sides:
            raise RunError(f"'{side.name}' is used by an operation that was added before it")
        match self._sides[side.name]:
            case Dataset() as dataset:
                batches = scan(self.context.settings.work_folder, dataset, 0, dataset.rows)
                return side.opener([*records(batch) for batch in batches])
            case ("file", location):
                return side.opener(str(local_copy_with_companions(location)))
            case ("text", text):
                return side.opener(text)
            case (_, default):
                return default
