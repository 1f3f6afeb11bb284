"""Engines only schedule tasks. What a task does is the same on all of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from typing import TYPE_CHECKING, Self

from ppl.runtime.errors import UsageError, suggestion
from ppl.runtime.options import ENGINES, RunOptions
lazy from ppl.runtime.engines.local import LocalEngine
lazy from ppl.runtime.engines.mapreduce import MapReduceEngine
lazy from ppl.runtime.engines.pig import PigEngine
lazy from ppl.runtime.engines.spark import SparkEngine

if TYPE_CHECKING:
    from ppl.runtime.execution.commits import Commit, Task
    from ppl.runtime.execution.work import Work


class Engine(ABC):
    """Use it as a context manager: entering starts it, and leaving ends whatever it started."""

    # How many tasks it runs at once.
    workers: int

    @abstractmethod
    def run(self, work: Work, tasks: Sequence[Task]) -> Generator[Commit]:
        """Each task's commit, as it arrives. Closing the generator abandons the rest."""

    @abstractmethod
    def on_workers[T](self, function: Callable[[], T]) -> list[T]:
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
            return SparkEngine(options, title, wheels)
        case "mapreduce":
            return MapReduceEngine(options, title, wheels)
        case "pig":
            return PigEngine(options, title, wheels)
        case "local":
            if options.master or options.engine_options or options.worker_python:
                raise UsageError(
                    "--master, --engine-options and --worker-python are not for the local engine"
                )
            return LocalEngine(options.workers)
    name = options.engine
    raise UsageError(f"there is no engine '{name}'. {suggestion(name, ENGINES)}")
