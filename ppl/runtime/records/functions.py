"""Calls an operation's function: per record or per batch, with its errors made plain."""

import copy
import inspect
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import batched
from types import GeneratorType
from typing import Any

import numpy as np
import pyarrow as pa

from ppl.runtime.activities.base import ActivityError
from ppl.runtime.errors import PplError, RunError
from ppl.runtime.modules import own_name
from ppl.runtime.records import text_functions
from ppl.runtime.records.batches import Batch, Keyed, Values, records, take
from ppl.runtime.records.operators import Function
lazy from ppl.runtime.records.running import Task

_FAILED = object()
# These can be iterated, but whoever returns one means it as one record.
_SINGLE_RECORDS = str, bytes, bytearray, tuple, Mapping
_BATCH_TYPES = list, np.ndarray, pa.Array, pa.RecordBatch, Batch


def _truths(results: Values) -> Any:
    if isinstance(results, pa.BooleanArray):
        return results.fill_null(False).to_numpy(zero_copy_only=False)
    return results if isinstance(results, np.ndarray) else list(map(bool, records(results)))


def _describe(error: Exception) -> str:
    """With the deepest line that is the user's own."""
    # Code that was sent to a worker has lost its file name, but its module has not.
    places = [
        (frame.f_globals.get("__file__", frame.f_code.co_filename), line)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    own = [at for at in places if "/ppl/runtime/" not in at[0] and "-packages/" not in at[0]]
    file, line = (own or places)[-1]
    return f"raised {type(error).__name__}: {error} ({own_name(file)}:{line})"


class Running:
    """One operation in one task."""

    def __init__(self, function: Function, task: Task) -> None:
        self._function, self._task = function, task
        self._name = function.name
        self._size = task.context.settings.sizes.batch_rows // 8 or 1
        target = function.target
        with self._explained():
            if inspect.isclass(target) and "__call__" in dir(target):
                target = target()
            elif not (inspect.isroutine(target) or inspect.isclass(target)):
                target = copy.deepcopy(target)
            getattr(target, "setup", lambda: None)()
        self._call: Callable[..., Any] = target

    @contextmanager
    def _explained(self) -> Iterator[None]:
        self._task.operation = self._name
        try:
            yield
        except PplError:
            raise
        except Exception as error:
            raise RunError(f"'{self._name}' {_describe(error)}") from error

    def _failed(self, error: Exception, record: Any) -> None:
        if isinstance(error, PplError):
            raise error
        if not self._task.context.settings.keep_going:
            raise RunError(
                f"'{self._name}' {_describe(error)} for the record {record!r:.200}. "
                "--keep-going lists such records and leaves them out."
            ) from error
        self._task.failure(self._name, f"{record!r:.1000}", ActivityError(_describe(error)))

    def _each(self, items: Sequence[Any]) -> tuple[list[Any], list[int] | None]:
        """The results, and if some failed, the positions of the others."""
        results: list[Any] = []
        calls, complete = map(self._call, items), True
        while len(results) < len(items):
            try:
                results.extend(calls)
                # `map` takes a function's StopIteration for its own.
                if len(results) < len(items):
                    raise RuntimeError("the function raised StopIteration")
            except Exception as error:
                self._failed(error, items[len(results)])
                results.append(_FAILED)
                complete = False
        if complete:
            return results, None
        kept = [i for i, result in enumerate(results) if result is not _FAILED]
        return [results[i] for i in kept], kept

    def _emitted(self, result: Any) -> Iterable[Any]:
        if isinstance(result, _SINGLE_RECORDS) or not isinstance(result, Iterable | None):
            raise RunError(
                f"'{self._name}' returned {result!r:.60}, but a transform yields its records or "
                "returns a list of them. For one result a record, use map."
            )
        return () if result is None else result

    def _transformed(self, items: Sequence[Any]) -> Iterator[list[Any]]:
        call, size = self._call, self._size
        emitted: list[Any] = []
        for record in items:
            before = len(emitted)
            try:
                result = call(record)
                emitted += (
                    result if type(result) in (list, GeneratorType) else self._emitted(result)
                )
            except Exception as error:
                del emitted[before:]
                self._failed(error, record)
            if len(emitted) >= size:
                yield emitted
                emitted = []
        yield emitted

    def _checked(self, pairs: Keyed) -> Keyed:
        for part in *pairs.key_parts, pairs.values, pairs.weights:
            if not (part is None or isinstance(part, list) or hasattr(part, "nbytes")):
                raise RunError(f"'{self._name}' gave {part!r:.60} where a list or an array belongs")
            if part is not None and len(part) != len(pairs):
                raise RunError(f"'{self._name}' gave keys, values or weights of different lengths")
        return pairs

    def _batches(self, result: Any) -> Iterator[Values]:
        if isinstance(result, pa.Table):
            yield from result.to_batches()
        elif isinstance(result, pa.ChunkedArray):
            yield from result.chunks
        elif isinstance(result, _BATCH_TYPES):
            yield self._checked(result) if isinstance(result, Keyed) else result
        elif isinstance(result, Iterator):
            for batch in result:
                yield from self._batches(batch)
        elif result is not None:
            raise RunError(f"'{self._name}' is batched, but returned {result!r:.60} for a batch")

    def _one_for_each(self, batch: Values) -> tuple[Values, Any]:
        """The records that did not fail, and the function's result for each."""
        if (known := text_functions.apply(self._call, batch, flattened=False)) is not None:
            return batch, known
        if not self._function.batched:
            results, kept = self._each(records(batch))
            return batch if kept is None else take(batch, np.array(kept, np.int64)), results
        results = self._call(batch)
        parts = results if isinstance(results, tuple) else [results]
        if any(not hasattr(part, "__len__") or len(part) != len(batch) for part in parts):
            raise RunError(f"'{self._name}' must give one result for each record of its batch")
        return batch, results

    def _process(self, batch: Values) -> Iterator[Values]:
        kind = self._function.kind
        if kind == "transform":
            if self._function.batched:
                yield from self._batches(self._call(batch))
            elif (known := text_functions.apply(self._call, batch, flattened=True)) is not None:
                yield known
            else:
                yield from self._transformed(records(batch))
            return
        batch, results = self._one_for_each(batch)
        if kind == "map":
            yield from self._batches(results)
        elif kind == "split":
            yield self._checked(Keyed(results, batch))
        else:
            positions = np.flatnonzero(_truths(results))
            yield batch if len(positions) == len(batch) else take(batch, positions)

    def _guarded(self, batches: Iterator[Values]) -> Iterator[Values]:
        """Later operations run between two of these, and their errors are not this one's."""
        while True:
            with self._explained():
                batch = next(batches, None)
            if batch is None:
                return
            yield batch

    def process(self, batch: Values) -> Iterator[Values]:
        # An empty batch may carry a header that a saver needs.
        if not len(batch):
            return iter(
                [batch] if self._function.kind == "filter" or isinstance(batch, Batch) else []
            )
        return self._guarded(self._process(batch))

    def _in_lists(self, items: Iterable[Any]) -> Iterator[Values]:
        return map(list, batched(items, self._size, strict=False))

    def _finish(self) -> Iterator[Values]:
        result = getattr(self._call, "finish", lambda: None)()
        if self._function.batched:
            yield from self._batches(result)
        else:
            yield from self._in_lists(self._emitted(result))

    def finish(self) -> Iterator[Values]:
        return self._guarded(self._finish())

    def _summaries(self, groups: Iterator[tuple[Any, Iterator[Any]]]) -> Iterator[Any]:
        for key, values in groups:
            try:
                result = self._call(key, values)
                yield from result if isinstance(result, GeneratorType) else [(key, result)]
            except Exception as error:
                self._failed(error, (key, ...))

    def summarize(self, groups: Iterator[tuple[Any, Iterator[Any]]]) -> Iterator[Values]:
        yield from self._guarded(self._in_lists(self._summaries(groups)))
        yield from self.finish()
