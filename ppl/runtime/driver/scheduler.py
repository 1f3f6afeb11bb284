"""Gets a piece of work done: takes up what is committed, and gives the rest to the engine."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager

lazy from tqdm import tqdm

from ppl.runtime.driver.ledger import Ledger
from ppl.runtime.engines import Engine
from ppl.runtime.errors import RunError
from ppl.runtime.execution.commits import Commit, Task
from ppl.runtime.execution.work import Work

# Unless the user sets a limit, a run stops when a step with side effects has failed this often
# without once succeeding.
HOPELESS = 1000


class TooManyFailures(RunError):
    pass


@contextmanager
def _progress(title: str, total: int, done: int) -> Iterator[Callable[[int], object]]:
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left"
    with tqdm(
        desc=title, total=total, initial=done, delay=1, leave=False, bar_format=layout
    ) as bar:
        yield bar.update


class Scheduler:
    def __init__(self, engine: Engine, ledger: Ledger, workers: int) -> None:
        self._engine, self._ledger = engine, ledger
        self.workers = workers

    def run(
        self, work: Work, tasks: Sequence[Task], title: str, watched: Sequence[str] = ()
    ) -> tuple[list[Commit], int]:
        """The commits in task order, and how many of them an earlier round made.

        The failures of `watched` processors may go away, so a task that had any is done again.
        """
        work.folder.mkdir(exist_ok=True)
        done: dict[int, Commit] = {}
        for task in tasks if work.settings.round else ():
            commit = work.committed(task)
            if commit and not (commit.failures and watched):
                done[task.number] = commit
                self._ledger.count(commit)
        reused = len(done)
        try:
            if waiting := [task for task in tasks if task.number not in done]:
                self._run(work, tasks, waiting, done, title, watched)
            while (again := work.amended(tasks, done))[1]:
                work, waiting = again
                for task in waiting:
                    self._ledger.count(done.pop(task.number), undo=True)
                self._run(work, tasks, waiting, done, title, watched)
        except TooManyFailures:
            # Positions in uncounted text are known only as far as every task has finished.
            numbers = range(next(n for n in range(len(tasks) + 1) if n not in done))
            counted = not any(commit.lines for commit in done.values())
            self._ledger.add([done[n] for n in (sorted(done) if counted else numbers)])
            raise
        commits = [done[task.number] for task in tasks]
        self._ledger.add(commits)
        return commits, reused

    def _run(
        self,
        work: Work,
        tasks: Sequence[Task],
        waiting: Sequence[Task],
        done: dict[int, Commit],
        title: str,
        watched: Sequence[str],
    ) -> None:
        total = tasks[-1].stop
        with (
            _progress(title, total, total - sum(t.stop - t.start for t in waiting)) as advance,
            closing(self._engine.run(work, waiting)) as commits,
        ):
            for commit in commits:
                done[commit.task] = commit
                self._ledger.count(commit)
                advance(tasks[commit.task].stop - tasks[commit.task].start)
                self._check_failures(work, watched if len(done) < len(tasks) else ())

    def _check_failures(self, work: Work, watched: Sequence[str]) -> None:
        limit = work.settings.max_failures
        if limit is not None:
            if self._ledger.total("failed") > limit:
                raise TooManyFailures(f"stopped, since more than {limit} invocations failed")
            return
        for processor in watched:
            counts = self._ledger.counts[processor]
            if HOPELESS <= counts["failed"] == counts["invocations"]:
                raise TooManyFailures(
                    f"stopped, since '{processor}' failed for all of its first {counts['failed']} "
                    "items (--max-failures none goes on regardless)"
                )
