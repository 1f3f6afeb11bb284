"""What an operation may be, and which records it takes and gives."""

import inspect
import types
import typing
from annotationlib import Format
from collections import abc
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar

from ppl.runtime.errors import UsageError
from ppl.runtime.records.batches import Keyed

_ITERABLES = abc.Iterable, abc.Iterator, abc.Generator, abc.Sequence, list
_VAGUE_MODULES = "typing", "types", "collections.abc", "numbers"


class PipelineError(UsageError):
    """The pipeline is put together wrongly."""


class Operation:
    """An optional base for operations that are classes. Each task gets its own instance."""

    batched: ClassVar[bool] = False
    # Record classes as "module.Name". Annotations of `__call__` say the same for per-record ones.
    takes: ClassVar[str | tuple[str, ...] | None] = None
    gives: ClassVar[str | None] = None
    wheels: ClassVar[tuple[str, ...]] = ()
    programs: ClassVar[tuple[str, ...]] = ()
    # Even a small input is worth all cores.
    costly: ClassVar[bool] = False
    # It spends its time outside Python and is safe in threads, which start sooner than processes.
    native: ClassVar[bool] = False

    def setup(self) -> None:
        """Called once in each task, before the first record."""

    def finish(self) -> Any:
        """Called after a task's last record. A transform may give further records."""
        return None


class Batched[F: Callable[..., Any]]:
    """A function that takes whole batches. It can still be called directly, as in a unit test."""

    batched = True

    def __init__(self, function: F) -> None:
        self.function = function
        self.__name__ = getattr(function, "__name__", type(function).__name__)

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)

    def __getattr__(self, name: str) -> Any:
        """What an `Operation` declares, and its `setup` and `finish`."""
        if name.startswith("_") or name == "function":
            raise AttributeError(name)
        return getattr(self.function, name)


def batched[F: Callable[..., Any]](function: F) -> Any:
    """Marks a function, or a class, as taking a batch of records instead of one."""
    if inspect.isclass(function):
        function.batched = True  # type: ignore[attr-defined]
        return function
    return Batched(function)


@dataclass(frozen=True)
class RecordType:
    """A class by name, so that checking loads no library. Its bases follow, if they are known."""

    names: tuple[str, ...]
    # Of a pair.
    value: RecordType | None = field(default=None, compare=False)

    @staticmethod
    def of(declared: Any) -> RecordType | None:
        if isinstance(declared, str):
            # "a.A | b.B" may be either, and so passes for both.
            either = (name.rpartition(".")[2] for name in declared.split(" | "))
            return RecordType((*either, *["float"] * (declared == "builtins.int"), "object"))
        declared = _unaliased(declared)
        cls = typing.get_origin(declared) or declared
        cls = dict if typing.is_typeddict(cls) else cls
        # Unions, type variables and abstract types rule nothing out.
        vague = not inspect.isclass(cls) or cls.__module__ in _VAGUE_MODULES
        if vague or cls is object or inspect.isabstract(cls) or getattr(cls, "_is_protocol", False):
            return None
        names, items = tuple(base.__name__ for base in cls.__mro__), typing.get_args(declared)
        value = RecordType.of(items[1]) if cls is tuple and len(items) == 2 else None
        return RecordType((*names, "float") if "int" in names else names, value)

    def __str__(self) -> str:
        return "(key, value) pairs" if self.names[0] == "tuple" else f"{self.names[0]} records"


PAIRS = RecordType(("tuple", "object"))


def _unaliased(declared: Any) -> Any:
    """None if it names something that exists only for type checkers."""
    while isinstance(declared, typing.TypeAliasType):
        try:
            declared = declared.__value__
        except NameError, ImportError:
            return None
    return declared


def name_of(operation: Any) -> str:
    name = getattr(operation, "__name__", type(operation).__name__)
    return "lambda" if name == "<lambda>" else str(name)


def _called(operation: Any) -> Any:
    """What is called with the records. A class that has no `__call__` makes them."""
    target = operation.function if isinstance(operation, Batched) else operation
    if inspect.isclass(target):
        return types.MethodType(target.__call__, target) if "__call__" in dir(target) else target
    return target if inspect.isroutine(target) or isinstance(target, partial) else target.__call__


def _refusal(function: Any, *arguments: object) -> str | None:
    """Why it cannot be called so. Built-in functions may not say."""
    try:
        inspect.signature(function, annotation_format=Format.FORWARDREF).bind(*arguments)
    except TypeError as error:
        return str(error)
    except ValueError:
        pass
    return None


def check_shape(kind: str, operation: Any) -> None:
    """Refuses what could not work as this kind of operation, whatever the records."""
    name, is_class = name_of(operation), inspect.isclass(operation)
    if isinstance(operation, Operation) or (is_class and issubclass(operation, Operation)):
        if "__call__" not in dir(operation):
            raise PipelineError(f"'{name}' needs a __call__ method, which gets the records")
    elif not callable(operation):
        raise PipelineError(f"{kind} needs a function or a class, not {operation!r:.60}")
    if is_class and "__call__" in dir(operation) and (reason := _refusal(operation)):
        raise PipelineError(f"write {name}(...) with its arguments: {reason}")
    function = _called(operation)
    if kind == "summarize":
        if reason := _refusal(function, "key", "values"):
            raise PipelineError(f"'{name}' will be called with a key and its values: {reason}")
    elif reason := _refusal(function, "record"):
        raise PipelineError(
            f"'{name}' will be called with one record or batch, which may be a pair: {reason}"
        )
    if kind in ("map", "filter", "split") and yields(operation):
        raise PipelineError(f"'{name}' yields, so it is for transform; {kind} needs one result")


def yields(operation: Any) -> bool:
    return inspect.isgeneratorfunction(_called(operation))


def _hints(operation: Any) -> tuple[list[Any], Any]:
    """The annotations of its parameters, and of its result."""
    function = _called(operation)
    if inspect.isclass(function):
        return [], function
    try:
        hints = typing.get_type_hints(function, format=Format.FORWARDREF)
        hints = {name: _unaliased(hint) for name, hint in hints.items()}
        parameters = inspect.signature(function, annotation_format=Format.FORWARDREF).parameters
    except NameError, ImportError, TypeError, ValueError, AttributeError:
        return [], None
    return [hints.get(name) for name in parameters], hints.get("return")


def _item(annotation: Any) -> Any:
    items = typing.get_args(annotation) if typing.get_origin(annotation) in _ITERABLES else ()
    return next(iter(items), None)


def takes(operation: Any, *, grouped: bool = False) -> Sequence[RecordType]:
    """Any of these will do. If there are none, anything will. `grouped` asks for the values."""
    declared = getattr(operation, "takes", None)
    if declared is None and not getattr(operation, "batched", False):
        first, second, *_ = *_hints(operation)[0], None, None
        declared = _item(second) if grouped else first
        if isinstance(declared, types.UnionType):
            declared = typing.get_args(declared)
    found = list(map(RecordType.of, declared if isinstance(declared, tuple) else [declared]))
    return list(filter(None, found)) if all(found) else []


def gives(operation: Any, *, several: bool) -> RecordType | None:
    if declared := getattr(operation, "gives", None):
        return RecordType.of(declared)
    result = _hints(operation)[1]
    if getattr(operation, "batched", False):
        return PAIRS if result is Keyed else None
    return RecordType.of(_item(result) if several else result)


def summary(operation: Any) -> RecordType | None:
    """What a summarizer gives: the records that it yields, or each key with what it returns."""
    if getattr(operation, "gives", None) or yields(operation):
        return gives(operation, several=True)
    returned = RecordType.of(_hints(operation)[1])
    # Unless it says otherwise, it may return another function's generator.
    return returned and RecordType(PAIRS.names, returned)
