"""MapReduce and Pig: engines where a job is a command that feeds task lines to `worker`."""

import os
import shlex
import shutil
import sys
import tempfile
from abc import abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ppl.runtime.activities import processes
from ppl.runtime.bundle import LIBRARIES, write_worker
from ppl.runtime.engines import hadoop
from ppl.runtime.engines.cluster import PYTHON_VERSION, ClusterEngine
from ppl.runtime.engines.local import cores
from ppl.runtime.engines.worker import OPEN, POSTED, Crash, Order, decode, encode
from ppl.runtime.errors import RunError, UsageError, suggestion
from ppl.runtime.execution.commits import Commit, Task
from ppl.runtime.execution.work import Work, run_shared
from ppl.runtime.options import RunOptions
from ppl.runtime.storage import remove

_MASTERS = ("local", "yarn")
# YARN does not say how large a job may get. Tasks are also bounded in size, so they grow with data.
_ASSUMED_WORKERS = 8
_WIDEST = 999
_NATIVE_TASKS_PER_CONTAINER = 8
_POLL_SECONDS = 0.5
# Each look lists the whole mailbox, which a name node should not have to do all the time.
_POLL_SECONDS_PER_TASK = 0.0005
_PATIENCE_SECONDS = 30


@dataclass(frozen=True)
class BatchJob:
    # Unique, and safe in any path or script.
    id: str
    title: str
    tasks: int
    width: int


def _call[T](function: Callable[[], T], _: Task) -> T:
    return function()


class BatchEngine(ClusterEngine):
    """A job's command runs in a folder with the engine's script, `ppl-worker` and `tasks.tsv`.

    It leaves `receipts.tsv` there.
    """

    script: str

    def __init__(self, options: RunOptions, title: str, wheels: Sequence[str]) -> None:
        super().__init__(options, title, wheels)
        self._hadoop = hadoop.find_program("hadoop")
        master = options.master or ("yarn" if self._hadoop else "local")
        if master not in _MASTERS:
            raise UsageError(
                f"{self.name} has no master '{master}'. {suggestion(master, _MASTERS)}"
            )
        self._local = master == "local"
        self.workers = options.workers or (cores() if self._local else _ASSUMED_WORKERS)

    @abstractmethod
    def _check_installation(self) -> None: ...

    @abstractmethod
    def _command(self, job: BatchJob) -> list[str]: ...

    def _leftovers(self, job: BatchJob) -> list[str]:
        """What the command leaves on HDFS unless it runs to its end."""
        return []

    def commands(self) -> str:
        example = BatchJob("ppl-ID", f"{self._title} STAGE", self.workers, self.workers)
        return (
            f"# For each stage, in a folder with {self.script}, ppl-worker and tasks.tsv:\n"
            + shlex.join(self._command(example))
        )

    def _start(self) -> None:
        self._check_installation()
        if not (self._local or self._hadoop):
            raise UsageError(
                "--master yarn needs Hadoop: put `hadoop` on the PATH, or set HADOOP_HOME"
            )
        self._folder = self._temporary_folder()
        chosen = self._options.worker_python
        self._pythons = (
            [chosen] if chosen else [sys.executable, f"python{PYTHON_VERSION}", "python3"]
        )
        paths = self._code_in_place(local=self._local, python=self._pythons[0])
        files = () if paths else self._code_to_send()
        write_worker(self._folder / "ppl-worker", self._pythons, files, paths)
        script = self._packaged(self.script) or Path(__file__).with_name(self.script)
        shutil.copy(script, self._folder)

    def on_workers[T](self, function: Callable[[], T]) -> list[T]:
        if self._local:
            return [function()]
        tasks = [Task(number, 0, 0) for number in range(self.workers)]
        order = Order(partial(_call, function), None, None)
        return list(self._results("its call to the workers", order, tasks, len(tasks)))

    def _widest(self, work: Work, tasks: int) -> int:
        if self._local:
            return self.workers
        # Starting a container takes longer than a task that is all Arrow.
        packed = max(self.workers, tasks // _NATIVE_TASKS_PER_CONTAINER)
        return min(packed if work.native else tasks, _WIDEST)

    def _submit(self, work: Work, tasks: Sequence[Task], width: int) -> Generator[Commit]:
        # A cluster's job outlives a driver that was killed. This ends it.
        for earlier in work.folder.glob("mailbox-*"):
            remove(earlier)
        mailbox = work.folder / f"mailbox-{os.urandom(4).hex()}"
        mailbox.mkdir()
        (mailbox / OPEN).write_bytes(b"")
        order = Order(
            partial(run_shared, work.share()), mailbox, Path.cwd() if self._local else None
        )
        width = min(width, self._widest(work, len(tasks)))
        with closing(self._results(work.name, order, tasks, width)) as results:
            for result in results:
                if isinstance(result, RunError):
                    raise result
                yield result

    def _results(
        self, name: str, order: Order, tasks: Sequence[Task], width: int
    ) -> Generator[Any]:
        job = BatchJob(f"ppl-{os.urandom(6).hex()}", f"{self._title} {name}", len(tasks), width)
        waiting, start = {str(task.number) for task in tasks}, self._log.end()

        def taken(number: str, text: str) -> Any:
            waiting.remove(number)
            if isinstance(result := decode(text), Crash):
                raise self._failure(f"in {name}", *result)
            return result

        def posted() -> Iterator[Any]:
            for letter in order.mailbox.iterdir() if order.mailbox else ():
                if letter.name in waiting:
                    yield taken(letter.name, letter.read_text())

        folder = self._stage(job, order, tasks)
        with self._running(job, folder, order.mailbox) as command:
            while not wait([command], _POLL_SECONDS + len(tasks) * _POLL_SECONDS_PER_TASK).done:
                yield from posted()
                if server := hadoop.silent_server(self._log.since(start)):
                    raise self._failure("to start", f"{server} does not answer")
            yield from posted()
            if command.result().exit_code:
                raise self._failure(f"in {name}", self._cause(self._log.since(start)))
        for line in (folder / "receipts.tsv").read_text().splitlines() if waiting else ():
            number, _, receipt = line.partition("\t")
            if number in waiting and receipt != POSTED:
                yield taken(number, receipt)
        if waiting:
            raise self._failure(f"in {name}", f"it lost {len(waiting)} of {len(tasks)} tasks")

    def _stage(self, job: BatchJob, order: Order, tasks: Sequence[Task]) -> Path:
        folder, encoded = Path(tempfile.mkdtemp(dir=self._folder)), encode(order)
        for name in ("ppl-worker", self.script):
            (folder / name).hardlink_to(self._folder / name)
        if libraries := self._packaged(LIBRARIES):
            (folder / LIBRARIES).symlink_to(libraries)
        (folder / "receipts.tsv").touch()
        (folder / "tasks.tsv").write_text(
            "".join(
                f"{place % job.width}\t{task.number}\t{task.start}\t{task.stop}\t{encoded}\n"
                for place, task in enumerate(tasks)
            )
        )
        return folder

    def _execute(
        self, words: Sequence[str], folder: Path, time_limit: float | None = None
    ) -> processes.Finished:
        self._log.write(f"$ {shlex.join(words)}")
        logged = ["/bin/sh", "-c", 'exec "$@" >> "$0" 2>&1', str(self._log.path), *words]
        arguments = list(map(os.fsencode, logged))
        return processes.run(arguments, folder, time_limit=time_limit)

    @contextmanager
    def _running(
        self, job: BatchJob, folder: Path, mailbox: Path | None
    ) -> Iterator[Future[processes.Finished]]:
        start = self._log.end()
        # Leaving the scope kills the command, and with it a local engine's tasks.
        with ThreadPoolExecutor(1) as thread, processes.scope():
            command = thread.submit(self._execute, self._command(job), folder)
            try:
                yield command
            except BaseException:
                if submitted := hadoop.jobs_in(self._log.since(start)):
                    self._withdraw(job, submitted[-1], command, folder)
                raise
            finally:
                with suppress(OSError):
                    if mailbox:
                        remove(mailbox)

    def _withdraw(
        self, job: BatchJob, submitted: str, command: Future[processes.Finished], folder: Path
    ) -> None:
        def tell_hadoop(*words: str) -> None:
            self._execute([str(self._hadoop), *words], folder, _PATIENCE_SECONDS)

        if not command.done():
            tell_hadoop("job", "-kill", submitted)
            wait([command], _PATIENCE_SECONDS)
        if leftovers := self._leftovers(job):
            tell_hadoop("fs", "-rm", "-r", "-f", "-skipTrash", *leftovers)

    def _cause(self, log: str) -> str:
        match hadoop.worker_status(log):
            case 127:
                return (
                    f"a worker has no Python {PYTHON_VERSION} (tried {', '.join(self._pythons)}). "
                    "Name it with --worker-python."
                )
            case int(status) if 128 < status < 160:
                return f"a task was killed by signal {status - 128}. It may have run out of memory."
        return hadoop.cause_in(log)
