"""Engines only schedule tasks. What a task does is the same on all of them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from typing import TYPE_CHECKING, Self, TypeVar

from ppl.runtime.errors import UsageError, suggestion
from ppl.runtime.options import ENGINES, RunOptions

if TYPE_CHECKING:
    from ppl.runtime.execution.commits import Commit, Task
    from ppl.runtime.execution.work import Work

T = TypeVar("T")


class Engine(ABC):
    """Use it as a context manager: entering starts it, and leaving ends whatever it started."""

    # How many tasks it runs at once.
    workers: int

    @abstractmethod
    def run(self, work: Work, tasks: Sequence[Task]) -> Generator[Commit]:
        """Each task's commit, as it arrives. Closing the generator abandons the rest."""

    @abstractmethod
    def on_workers(self, function: Callable[[], T]) -> list[T]:
        """Calls a function on as many of the machines as can be reached."""

    def commands(self) -> str:
        """What a run would start, for --dry-run."""
        return "# The local engine starts no command."

    def __enter__(self) -> Self:
        return self

    @abstractmethod
    def __exit__(self, *exception: object) -> None: ...


def create(options: RunOptions, title: str, wheels: Sequence[str] = ()) -> Engine:
    """`wheels` are what the job's tasks need, besides the runtime's own."""
    match options.engine:
        case "spark":
            from ppl.runtime.engines.spark import SparkEngine

            return SparkEngine(options, title, wheels)
        case "mapreduce":
            from ppl.runtime.engines.mapreduce import MapReduceEngine

            return MapReduceEngine(options, title, wheels)
        case "pig":
            from ppl.runtime.engines.pig import PigEngine

            return PigEngine(options, title, wheels)
        case "local":
            from ppl.runtime.engines.local import LocalEngine

            if options.master or options.engine_options or options.worker_python:
                raise UsageError(
                    "--master, --engine-options and --worker-python are not for the local engine"
                )
            return LocalEngine(options.workers)
    name = options.engine
    raise UsageError(f"there is no engine '{name}'. {suggestion(name, ENGINES)}")
