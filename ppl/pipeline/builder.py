"""The fluent builder. Each call adds operations to a plan; nothing runs until the plan does."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, overload
from typing import Concatenate as Leading

from ppl.pipeline import operations
from ppl.pipeline.operations import PAIRS, Operation, PipelineError, RecordType, name_of
from ppl.plan.graph import Plan
from ppl.runtime.activities.base import Needs
from ppl.runtime.driver.names import is_folder_name
from ppl.runtime.formats.base import Loader, Saver
from ppl.runtime.formats.text import Text, TextFile
from ppl.runtime.operations import (
    Apply,
    Concatenate,
    Cross,
    GroupByKey,
    JoinByKey,
    Read,
    Save,
    Union,
)
from ppl.runtime.operations import Operation as PlanOperation
from ppl.runtime.records.batches import Values
from ppl.runtime.records.job import REQUIRED, Setting
from ppl.runtime.records.keys import as_pairs
from ppl.runtime.records.operators import (
    Aggregate,
    Embedded,
    Execute,
    Function,
    Operator,
    Reducer,
    Sort,
)
from ppl.runtime.records.task import Side
from ppl.runtime.steps import Step

# Its `__call__` may take batches, and so says nothing of the records.
type Class = type | Operation


@dataclass(frozen=True)
class Workflow:
    """A Taverna workflow that a pipeline embeds. It is read when the pipeline is translated."""

    path: Path
    # Keywords of `ppl.check`, such as `overrides`.
    reading: Mapping[str, Any] = field(default_factory=dict)


def _require_instance(given: object, kind: type) -> None:
    if isinstance(given, type) and issubclass(given, kind):
        raise PipelineError(f"write {given.__name__}() with its parentheses")
    if not isinstance(given, kind):
        raise PipelineError(f"a {kind.__name__} is needed here, not {given!r:.60}")


class Pipeline:
    """`wheels` and `programs` say what its own operations need where they run."""

    def __init__(
        self, name: str = "pipeline", *, wheels: Sequence[str] = (), programs: Sequence[str] = ()
    ) -> None:
        self.name = name
        self.plan = Plan()
        self.inputs: dict[str, Setting | None] = {}
        self.outputs: list[str] = []
        self.needs = Needs(wheels=("networkx>=3.7", *wheels), programs=tuple(programs))
        self.costly: set[str] = set()
        # By the node that runs each.
        self.workflows: dict[int, Workflow] = {}
        # The globals of the module that is building it, which say what has to travel with it.
        self.origin: Mapping[str, Any] = sys._getframe(1).f_globals
        # Whatever is added after a `collect` may use it, and so has to wait for it.
        self._collected: list[int] = []

    def _input(self, name: str, setting: Setting | None) -> None:
        if name in self.inputs:
            raise PipelineError(f"the pipeline already has an input '{name}'")
        if not (isinstance(name, str) and name) or set(name) & set("/=*"):
            raise PipelineError(
                f'{name!r} cannot be the name of an input. Give it one such as "data", '
                "and its path when the pipeline runs: -i data=PATH."
            )
        self.inputs[name] = setting

    def add(self, operation: PlanOperation, *users: Any) -> int:
        """For collections. `users` are the objects that say what the operation needs."""
        for user in users:
            wheels, programs = (tuple(getattr(user, need, ())) for need in ("wheels", "programs"))
            self.needs |= Needs(wheels=wheels, programs=programs)
            if getattr(user, "costly", False):
                self.costly.add(getattr(operation, "into", ""))
        return self.plan.add(operation, self._collected)

    def load[U](self, port: str, loader: Loader[U]) -> Collection[U]:
        """The records of the files that input `port` names: a path, a folder, a glob or a URL."""
        _require_instance(loader, Loader)
        self._input(port, None)
        self.add(Read(port, loader, name := self.plan.name(port)), loader)
        return Collection(self, name, RecordType.of(loader.record_type))

    def load_text(self, port: str) -> Collection[str]:
        return self.load(port, Text())

    def side_file[U](
        self,
        port: str,
        opener: Callable[[str], U] = str,  # type: ignore[assignment]
        default: Any = REQUIRED,
    ) -> Side[U]:
        """A file that operations can read. Each task calls `opener` once, with its local path."""
        self._input(port, Setting("file", default))
        return Side(port, opener)

    def parameter[U](
        self,
        port: str,
        convert: Callable[[str], U] = str,  # type: ignore[assignment]
        default: Any = REQUIRED,
    ) -> Side[U]:
        self._input(port, Setting("text", default, convert))
        return Side(port, convert)


class _Half(Operation):
    batched = True

    def __init__(self, index: int) -> None:
        self._index = index

    def __call__(self, batch: Values) -> Values:
        pairs = as_pairs(batch)
        if pairs is None:
            raise TypeError("the records are not (key, value) pairs")
        if self._index:
            return pairs.values
        return list(pairs.key_records()) if isinstance(pairs.keys, tuple) else pairs.keys


@dataclass(frozen=True)
class _Joined:
    separator: str

    def __call__(self, key: Any, values: Iterator[Any]) -> str:
        return self.separator.join(map(str, values))


@dataclass(frozen=True)
class Collection[T]:
    """Records, in order. One that is a 2-tuple is a (key, value) pair."""

    pipeline: Pipeline
    column: str
    # None where nothing says what they are.
    record_type: RecordType | None
    value_type: RecordType | None = None
    # If these are the result of `group`: its column, and the pairs that were grouped.
    _grouped: tuple[str, Collection[Any]] | None = field(default=None, repr=False)

    def _ungrouped(self) -> Collection[Any]:
        """What follows `group` works on each key's values, not on a single list of them."""
        return self._grouped[1] if self._grouped and self._grouped[0] == self.column else self

    def _of(self, column: str, record_type: RecordType | None) -> Collection[Any]:
        return Collection(self.pipeline, column, record_type, record_type and record_type.value)

    def _require(self, wanted: Sequence[RecordType], name: str, given: RecordType | None) -> None:
        if given and wanted and not any(one.names[0] in given.names for one in wanted):
            hint = " Give them a key with split." if wanted[0] == PAIRS else ""
            raise PipelineError(
                f"'{name}' takes {' or '.join(map(str, wanted))}, "
                f"but '{self.column}' gives {given}.{hint}"
            )

    def _same_pipeline(self, other: Collection[Any]) -> None:
        _require_instance(other, Collection)
        if other.pipeline is not self.pipeline:
            raise PipelineError(f"'{self.column}' and '{other.column}' are of different pipelines")

    def _apply(self, operator: Operator, *users: Any) -> str:
        self.pipeline.add(Apply(operator, self.column, operator.name, self.column), *users)
        return operator.name

    def _function(self, kind: Any, target: Any, name: str = "") -> Function:
        operations.check_shape(kind, target)
        grouped = kind == "summarize"
        given = self.value_type if grouped else self.record_type
        self._require(operations.takes(target, grouped=grouped), name_of(target), given)
        return Function(self.pipeline.plan.name(name or name_of(target)), kind, target)

    @overload
    def transform[U](self, operation: Callable[[T], Iterable[U] | None]) -> Collection[U]: ...
    @overload
    def transform(self, operation: Class) -> Collection[Any]: ...
    def transform(self, operation: Any) -> Collection[Any]:
        """Any number of records for each record."""
        column = self._apply(self._function("transform", operation), operation)
        return self._of(column, operations.gives(operation, several=True))

    @overload
    def map[U](self, operation: Callable[[T], U]) -> Collection[U]: ...
    @overload
    def map(self, operation: Class) -> Collection[Any]: ...
    def map(self, operation: Any) -> Collection[Any]:
        """One record for each record."""
        column = self._apply(self._function("map", operation), operation)
        return self._of(column, operations.gives(operation, several=False))

    def filter(self, operation: Callable[[T], object] | Class) -> Collection[T]:
        """The records for which the operation is true."""
        return replace(self, column=self._apply(self._function("filter", operation), operation))

    @overload
    def split[K](self, operation: Callable[[T], K]) -> Collection[tuple[K, T]]: ...
    @overload
    def split(self, operation: Class) -> Collection[tuple[Any, T]]: ...
    def split(self, operation: Any) -> Collection[Any]:
        """Each record under the key that the operation gives it."""
        column = self._apply(self._function("split", operation), operation)
        return Collection(self.pipeline, column, PAIRS, self.record_type)

    def keys[K, V](self: Collection[tuple[K, V]]) -> Collection[K]:
        self._require([PAIRS], "keys", self.record_type)
        return Collection(self.pipeline, self._apply(self._function("map", _Half(0), "keys")), None)

    def values[K, V](self: Collection[tuple[K, V]]) -> Collection[V]:
        self._require([PAIRS], "values", self.record_type)
        column = self._apply(self._function("map", _Half(1), "values"))
        return self._of(column, self.value_type)

    def pipe[**P, U](
        self, steps: Callable[Leading[Collection[T], P], U], *args: P.args, **options: P.kwargs
    ) -> U:
        """Calls a function that adds several operations, without breaking the chain."""
        return steps(self, *args, **options)

    def _sorted(self, name: str, aggregate: Aggregate | None = None) -> str:
        if aggregate != "count":
            self._require([PAIRS], name, self.record_type)
        return self._apply(Sort(self.pipeline.plan.name(f"sort for {name}"), aggregate))

    def _group(self, name: str, reducer: Reducer, *users: Any) -> Collection[Any]:
        runs = self._sorted(name, reducer if isinstance(reducer, str) else None)
        self.pipeline.add(GroupByKey(runs, reducer, name), *users)
        return Collection(self.pipeline, name, PAIRS)

    def sort[K, V](self: Collection[tuple[K, V]]) -> Collection[tuple[K, V]]:
        """The pairs in key order. Those of one key stay in the order that they had."""
        return replace(
            self._group(self.pipeline.plan.name("sort"), None), value_type=self.value_type
        )

    def group[K, V](self: Collection[tuple[K, V]]) -> Collection[tuple[K, list[V]]]:
        """Each key with the list of its values. `summarize` needs no such list, and no `group`."""
        function = self._function("summarize", _listed, "group")
        return replace(self._group(function.name, function), _grouped=(function.name, self))

    def summarize[K, V](
        self: Collection[tuple[K, V]], operation: Callable[[K, Iterator[V]], Any] | Class
    ) -> Collection[Any]:
        """Calls the operation with each key and its values, which it can read once.

        What it returns becomes the key's value. A generator yields any records it likes instead.
        """
        pairs = self._ungrouped()
        function = pairs._function("summarize", operation)
        grouped = pairs._group(function.name, function, operation)
        return self._of(grouped.column, operations.summary(operation))

    def _aggregate(self, kind: Aggregate) -> Collection[Any]:
        pairs = self._ungrouped()
        if kind != "count":
            numbers = [RecordType(("float",)), RecordType(("number",)), RecordType(("Decimal",))]
            pairs._require(numbers, kind, pairs.value_type)
        return pairs._group(self.pipeline.plan.name(kind), kind)

    def sum[K, V](self: Collection[tuple[K, V]]) -> Collection[tuple[K, V]]:
        return self._aggregate("sum")

    def mean[K](self: Collection[tuple[K, Any]]) -> Collection[tuple[K, float]]:
        return self._aggregate("mean")

    def count(self) -> Collection[tuple[Any, int]]:
        """How many pairs each key has, or how often each other record occurs."""
        return self._aggregate("count")

    def concat[K](
        self: Collection[tuple[K, Any]], separator: str = ""
    ) -> Collection[tuple[K, str]]:
        """Each key's values as one text."""
        function = self._function("summarize", _Joined(separator), "concat")
        joined = self._ungrouped()._group(function.name, function)
        return replace(joined, value_type=RecordType.of(str))

    def execute[K](
        self: Collection[tuple[K, Any]],
        command: str,
        saver: Saver | None = None,
        loader: Loader[Any] | None = None,
        **settings: object,
    ) -> Collection[tuple[K, Any]]:
        """Runs a shell command for each key, and gives the records of its output under that key.

        The command finds the key's values in the file $INPUT, the key in $KEY, and each of
        `settings` in the variable of its name. Its output is the file $OUTPUT, else what it prints.
        """
        saver, loader = saver or TextFile(), loader or Text()
        _require_instance(saver, Saver)
        _require_instance(loader, Loader)
        name, pairs = self.pipeline.plan.name("execute"), self._ungrouped()
        pairs._require(_saved_types(saver), name, pairs.value_type)
        grouped = pairs._group(name, Execute(name, command, saver, loader, settings), saver, loader)
        return replace(grouped, value_type=RecordType.of(loader.record_type))

    def join[K, V, U](
        self: Collection[tuple[K, V]],
        other: Collection[tuple[K, U]],
        how: Literal["inner", "left"] = "inner",
    ) -> Collection[tuple[K, tuple[V, U]]]:
        """A pair for each two with equal keys. "left" also keeps this side's others, with None."""
        self._same_pipeline(other)
        if how not in ("inner", "left"):
            raise PipelineError(f"a join is 'inner' or 'left', not {how!r}")
        name = self.pipeline.plan.name("join")
        self.pipeline.add(JoinByKey((self._sorted(name), other._sorted(name)), name, how == "left"))
        return Collection(self.pipeline, name, PAIRS, PAIRS)

    def cross[U](self, other: Collection[U]) -> Collection[tuple[T, U]]:
        """Each record with every one of the other's."""
        self._same_pipeline(other)
        self.pipeline.add(
            Cross((self.column, other.column), name := self.pipeline.plan.name("cross"))
        )
        return Collection(self.pipeline, name, PAIRS, other.record_type)

    def union[U](self, other: Collection[U]) -> Collection[T | U]:
        """These records, then the other's."""
        self._same_pipeline(other)
        self.pipeline.add(
            Union((self.column, other.column), name := self.pipeline.plan.name("union"))
        )
        alike = (self.record_type, self.value_type) == (other.record_type, other.value_type)
        like: Collection[Any] = self if alike else Collection(self.pipeline, name, None)
        return replace(like, column=name)

    def cache(self) -> Collection[T]:
        """Commits the records, so that what follows shares them out anew and resumes from here."""
        name = self.pipeline.plan.name(f"{self.column} (cached)")
        self.pipeline.add(Concatenate(self.column, name))
        return replace(self, column=name)

    def collect[U](self, opener: Callable[[list[T]], U] = list) -> Side[U]:  # type: ignore[assignment]
        """All records, for operations that are added later. Each task holds them in memory."""
        cached = self.cache()
        self.pipeline._collected.append(self.pipeline.plan.producers[cached.column])
        return Side(cached.column, opener)

    def workflow(
        self,
        path: str | os.PathLike[str],
        input: str | None = None,
        output: str | None = None,
        constants: Mapping[str, Any] | None = None,
        **reading: Any,
    ) -> Collection[Any]:
        """Runs a Taverna workflow for each record, or for each pair's value.

        The record goes to port `input`, or is a dict of ports. `constants` feed the other ports.
        The result is port `output`, or a dict of them all. Paths start at the pipeline's file.
        """
        folder = Path(self.pipeline.origin.get("__file__", "pipeline.py")).absolute().parent
        reading |= {
            key: folder / reading[key] for key in ("overrides", "replay") if reading.get(key)
        }
        name = self.pipeline.plan.name(Path(path).stem)
        unread = Step(name, (), (), ())
        # It may have side effects, so it gets only records whose reading has been verified.
        column = self.cache()._apply(Embedded(name, input, output, constants or {}, unread))
        self.pipeline.workflows[self.pipeline.plan.producers[column]] = Workflow(
            folder / path, reading
        )
        return Collection(self.pipeline, column, PAIRS if self.record_type == PAIRS else None)

    def save(self, port: str, saver: Saver | None = None) -> None:
        """Makes the records an output: in the run's --format, or as one file of the saver's."""
        if port in self.pipeline.outputs or not is_folder_name(port):
            raise PipelineError(f"{port!r} is taken, or cannot be the name of an output's folder")
        if saver:
            _require_instance(saver, Saver)
            self._require(_saved_types(saver), type(saver).__name__, self.record_type)
        self.pipeline.outputs.append(port)
        self.pipeline.add(Save(self.column, port, self.column, saver=saver), saver)


def _saved_types(saver: Saver) -> list[RecordType]:
    return list(filter(None, [RecordType.of(saver.record_type)]))


def _listed[V](key: Any, values: Iterator[V]) -> list[V]:
    return list(values)
