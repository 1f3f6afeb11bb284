"""What an operation may be, and which records it takes and gives."""

from __future__ import annotations

import inspect
import typing
from collections import abc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from ppl.runtime.errors import UsageError
from ppl.runtime.records.batches import Keyed

_ITERABLES = abc.Iterable, abc.Iterator, abc.Generator, abc.Sequence, list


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


F = TypeVar("F", bound=Callable[..., Any])


class Batched(Generic[F]):
    """A function that takes whole batches. It can still be called directly, as in a unit test."""

    batched = True

    def __init__(self, function: F) -> None:
        self.function = function
        self.__name__ = getattr(function, "__name__", type(function).__name__)

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)


def batched(function: F) -> Any:
    """Marks a function, or a class, as taking a batch of records instead of one."""
    if inspect.isclass(function):
        function.batched = True  # type: ignore[attr-defined]
        return function
    return Batched(function)


@dataclass(frozen=True)
class RecordType:
    """A class by name, so that checking loads no library. Its bases follow, if they are known."""

    names: tuple[str, ...]

    @staticmethod
    def of(declared: Any) -> RecordType | None:
        if isinstance(declared, str):
            # "a.A | b.B" may be either, and so passes for both.
            either = (name.rpartition(".")[2] for name in declared.split(" | "))
            return RecordType((*either, "object"))
        cls = typing.get_origin(declared) or declared
        # Unions, type variables and abstract types rule nothing out.
        vague = not inspect.isclass(cls) or cls.__module__ in ("typing", "types", "collections.abc")
        if vague or cls is object or getattr(cls, "_is_protocol", False):
            return None
        names = tuple(base.__name__ for base in cls.__mro__)
        return RecordType((*names, "float") if "int" in names else names)

    def __str__(self) -> str:
        return "(key, value) pairs" if self.names[0] == "tuple" else f"{self.names[0]} records"


PAIRS = RecordType(("tuple", "object"))


def name_of(operation: Any) -> str:
    name = getattr(operation, "__name__", type(operation).__name__)
    return "lambda" if name == "<lambda>" else str(name)


def _hints(operation: Any) -> tuple[list[Any], Any]:
    """The annotations of its parameters, and of its result."""
    function = operation.function if isinstance(operation, Batched) else operation
    if inspect.isclass(function) and "__call__" not in dir(function):
        return [], function
    method = not inspect.isroutine(function)
    try:
        hints = typing.get_type_hints(function.__call__ if method else function)
        parameters = list(inspect.signature(function.__call__ if method else function).parameters)
    except (NameError, TypeError, ValueError, AttributeError):
        return [], None
    return [hints.get(name) for name in parameters if name != "self"], hints.get("return")


def takes(operation: Any) -> Sequence[RecordType]:
    """Any of these will do. If there are none, anything will."""
    declared = getattr(operation, "takes", None)
    if declared is None and not getattr(operation, "batched", False):
        declared = next(iter(_hints(operation)[0]), None)
    found = map(RecordType.of, declared if isinstance(declared, tuple) else [declared])
    return [record_type for record_type in found if record_type]


def gives(operation: Any, *, several: bool) -> RecordType | None:
    if declared := getattr(operation, "gives", None):
        return RecordType.of(declared)
    result = _hints(operation)[1]
    if getattr(operation, "batched", False):
        return PAIRS if result is Keyed else None
    if several:
        items = typing.get_args(result) if typing.get_origin(result) in _ITERABLES else ()
        result = next(iter(items), None)
    return RecordType.of(result) if inspect.isclass(typing.get_origin(result) or result) else None
