"""What Spark, MapReduce and Pig have in common."""

import re
import sys
import tempfile
from abc import abstractmethod
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from ppl.runtime.bundle import LIBRARIES, ROOT, WHEELS, files_in, install_libraries, runtime_files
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
        self._has_submitted = False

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
        # However small the run, some of it is done by the engine that the user asked for.
        may_stay = not work.last or (self._has_submitted and len(tasks) == 1)
        if may_stay and work.light:
            yield from map(work.run, tasks)
        else:
            self._has_submitted = True
            limits = len(tasks), work.max_tasks, self._options.workers
            yield from self._submit(work, tasks, min(filter(None, limits)))

    def _temporary_folder(self) -> Path:
        return Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="ppl-engine-")))

    def _packaged(self, name: str) -> Path | None:
        package = self._options.package
        return (package / name).absolute() if package and (package / name).exists() else None

    def _code_in_place(self, *, local: bool, python: str) -> list[str]:
        """Where tasks find the runtime without being sent it: they are here, in this Python."""
        if not local or python != sys.executable or self._options.bundle_wheels:
            return []
        return [str(folder) for folder in (ROOT, self._packaged(LIBRARIES)) if folder]

    def _code_to_send(self) -> Iterator[tuple[str, bytes]]:
        """The runtime, and the third-party libraries if they are to be bundled."""
        yield from runtime_files()
        libraries = self._packaged(LIBRARIES)
        if libraries is None and self._options.bundle_wheels:
            libraries = self._temporary_folder()
            install_libraries([*WHEELS, *self._wheels], libraries)
        if libraries:
            yield from files_in(libraries)

    def _failure(self, doing: str, cause: str, details: str = "") -> RunError:
        if "No module named" in cause:
            cause += ". Install it on the workers, or add --bundle-wheels."
        elif re.search(r"Cannot run program|PYTHON_VERSION_MISMATCH", cause):
            cause += f". Name the workers' Python {PYTHON_VERSION} with --worker-python."
        return self._log.failure(f"{self.name} failed {doing}", cause, details)
