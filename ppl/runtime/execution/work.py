"""What an engine is asked to do: run numbered tasks, anywhere and in any order."""

import hashlib
import os
import pickle
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
lazy import cloudpickle

from ppl.runtime.errors import RunError
from ppl.runtime.execution.commits import Commit, Task
from ppl.runtime.execution.settings import Settings
from ppl.runtime.modules import install
from ppl.runtime.sizes import MIB
from ppl.runtime.storage import path_of


@dataclass(frozen=True)
class Work(ABC):
    # Also the name of its folder.
    name: str
    settings: Settings
    # It is the job's last stage.
    last: bool = field(default=False, kw_only=True)

    @abstractmethod
    def _attempt(self, task: Task, prefix: str) -> Commit:
        """Does the task, in files whose names start with `prefix`."""

    @abstractmethod
    def _identity(self) -> object:
        """All that the results depend on, besides the job and the task."""

    @property
    def native(self) -> bool:
        """Nearly all of the time is spent outside Python, so threads run tasks in parallel."""
        return True

    @property
    def waits(self) -> bool:
        """Nearly all of the time is spent waiting for tools."""
        return False

    @property
    def costly(self) -> bool:
        """Even a small task may take long."""
        return False

    @property
    def light(self) -> bool:
        """Pure, and so small that starting a job on a cluster would take longer than doing it."""
        return False

    @property
    def max_tasks(self) -> int | None:
        return None

    def amended(self, tasks: Sequence[Task], done: Mapping[int, Commit]) -> tuple[Work, list[Task]]:
        """The tasks that turn out to need another go, once all have had one, and their work."""
        return self, []

    @property
    def folder(self) -> Path:
        return self.settings.work_folder / self.name

    @cached_property
    def _digest(self) -> str:
        return hashlib.blake2b(ascii(self._identity()).encode(), digest_size=8).hexdigest()

    def _commit_path(self, task: Task) -> Path:
        return self.folder / f"{task.start}-{task.stop}-{self._digest}.commit"

    def committed(self, task: Task) -> Commit | None:
        return Commit.read(self._commit_path(task), self.settings.work_folder)

    def run(self, task: Task) -> Commit:
        prefix = f"{self.name}/{task.number}-{os.urandom(6).hex()}"
        work_folder = self.settings.work_folder
        # Once glibc has freed a block this large, it reuses the memory of smaller ones. Otherwise
        # each batch's arrays come from the kernel page by page, which can double the time.
        np.empty(30 * MIB, np.uint8)
        try:
            commit = self._attempt(task, prefix)
            if commit.cut_short:
                return commit
            commit.files = {file: (work_folder / file).stat().st_size for file in commit.files}
            commit.write(self._commit_path(task), work_folder / f"{prefix}.new")
        except OSError as error:
            raise RunError(f"{self.name} broke off: {error}") from error
        return commit

    def share(self) -> str:
        """Puts the work where other processes can read it. They pass the result to `run_shared`."""
        path = self.folder / f"work-{os.urandom(6).hex()}.pickle"
        _ = self._digest
        try:
            path.write_bytes(pickle.dumps((self.settings.modules, cloudpickle.dumps(self))))
        except (TypeError, pickle.PicklingError) as error:
            raise RunError(
                f"{self.name} cannot be sent to the workers: {error}. Let the operation make "
                "that object in its setup method."
            ) from error
        return str(path)


@lru_cache(maxsize=1)
def _load(path: str) -> Work:
    try:
        modules, pickled = pickle.loads(path_of(path).read_bytes())
    except FileNotFoundError:
        raise RunError(
            f"the worker {os.uname().nodename} cannot see {path_of(path).parents[1]}. "
            "Give --out a folder that all machines share."
        ) from None
    install(modules)
    work: Work = pickle.loads(pickled)
    return work


def run_shared(path: str, task: Task) -> Commit | RunError:
    """Returns a RunError instead of raising it, since another attempt would end the same way."""
    try:
        return _load(path).run(task)
    except RunError as error:
        return error
