"""Engines only schedule tasks. What a task does is the same on all of them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from typing import TYPE_CHECKING, Self, TypeVar

from ppl.runtime.errors import UsageError, suggestion
from ppl.runtime.options import ENGINES

if TYPE_CHECKING:
    from ppl.runtime.execution.commits import Commit, Task
    from ppl.runtime.execution.work import Work

T = TypeVar("T")


class Engine(ABC):
    """Use it as a context manager: leaving ends whatever it started."""

    # How many tasks it runs at once.
    workers: int

    @abstractmethod
    def run(self, work: Work, tasks: Sequence[Task]) -> Generator[Commit]:
        """Each task's commit, as it arrives. Closing the generator abandons the rest."""

    @abstractmethod
    def on_workers(self, function: Callable[[], T]) -> list[T]:
        """Calls a function on as many of the machines as can be reached."""

    def __enter__(self) -> Self:
        return self

    @abstractmethod
    def __exit__(self, *exception: object) -> None: ...


def create(name: str, master: str | None, workers: int | None, title: str) -> Engine:
    if name not in ENGINES:
        raise UsageError(f"there is no engine '{name}'. {suggestion(name, ENGINES)}")
    if name == "spark":
        from ppl.runtime.engines.spark import SparkEngine

        return SparkEngine(master, workers, title)
    if master:
        raise UsageError("--master is for --engine spark")
    from ppl.runtime.engines.local import LocalEngine

    return LocalEngine(workers)
