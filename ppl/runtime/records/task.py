"""What an operation or a loader can ask of the task that runs it."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Protocol, Self

from ppl.runtime.errors import UsageError


class RunningTask(Protocol):
    # In `setup`, straight after a `cache`: the position of the task's first record among all.
    position: int

    def count(self, event: str, amount: int = 1) -> None:
        """Adds to a count of the running operation. It appears in run.json and is reported."""

    def side(self, side: Side[Any]) -> Any: ...


current: ContextVar[RunningTask] = ContextVar("task")


def count(event: str, amount: int = 1) -> None:
    """Counts something that the user should hear of. Outside a run it does nothing."""
    if amount and (task := current.get(None)):
        task.count(event, amount)


@dataclass(frozen=True, eq=False)
class Side[T]:
    """A side file, a parameter or a small result. A task opens it once, on first use."""

    name: str
    # Takes the file's local path, the parameter's text, or the result's records.
    opener: Callable[[Any], T]

    @property
    def value(self) -> T:
        if not (task := current.get(None)):
            raise UsageError(f"'{self.name}' has a value only inside an operation that is running")
        value: T = task.side(self)
        return value

    def __deepcopy__(self, _: object) -> Self:
        return self


def resolved[T](setting: T | Side[T]) -> T:
    """For a setting that may be given directly, as in a unit test, or as a side value."""
    return setting.value if isinstance(setting, Side) else setting
