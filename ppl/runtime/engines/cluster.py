"""What Spark, MapReduce and Pig have in common."""

from __future__ import annotations

import sys
import tempfile
from abc import abstractmethod
from collections.abc import Generator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from ppl.runtime.bundle import LIBRARIES, WHEELS, install_libraries
from ppl.runtime.engines import Engine
from ppl.runtime.engines.log import log_of
from ppl.runtime.errors import RunError
from ppl.runtime.execution.commits import Commit, Task
from ppl.runtime.execution.work import Work
from ppl.runtime.options import RunOptions

PYTHON_VERSION = "{}.{}".format(*sys.version_info)


class ClusterEngine(Engine):
    # For messages.
    name: str

    def __init__(self, options: RunOptions, title: str, wheels: Sequence[str]) -> None:
        self._options, self._title, self._wheels = options, title, wheels
        self._log = log_of(options.engine)
        self._cleanup = ExitStack()

    @abstractmethod
    def _start(self) -> None: ...

    @abstractmethod
    def _submit(self, work: Work, tasks: Sequence[Task], width: int) -> Generator[Commit]:
        """Runs the tasks as one job, in at most `width` parts."""

    def __enter__(self) -> Self:
        with ExitStack() as on_failure:
            on_failure.push(self._cleanup)
            self._start()
            on_failure.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def run(self, work: Work, tasks: Sequence[Task]) -> Generator[Commit]:
        if work.light:
            yield from map(work.run, tasks)
        else:
            limits = len(tasks), work.max_tasks, self._options.workers
            yield from self._submit(work, tasks, min(filter(None, limits)))

    def _temporary_folder(self) -> Path:
        return Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="ppl-engine-")))

    def _packaged(self, name: str) -> Path | None:
        package = self._options.package
        return (package / name).absolute() if package and (package / name).exists() else None

    def _libraries(self) -> Path | None:
        """The folder of third-party libraries that workers are sent, if any."""
        libraries = self._packaged(LIBRARIES)
        if libraries is None and self._options.bundle_wheels:
            libraries = self._temporary_folder()
            install_libraries([*WHEELS, *self._wheels], libraries)
        return libraries

    def _failure(self, doing: str, cause: str, details: str = "") -> RunError:
        if "No module named" in cause:
            cause += ". Install it on the workers, or add --bundle-wheels."
        return self._log.failure(f"{self.name} failed {doing}", cause, details)
