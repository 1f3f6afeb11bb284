"""Runs tasks on this computer: in this thread, in threads, or in worker processes."""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from typing import Any

lazy from loky import ProcessPoolExecutor

from ppl.runtime.activities import processes
from ppl.runtime.engines import Engine
from ppl.runtime.errors import RunError
from ppl.runtime.execution.commits import Commit, Task
from ppl.runtime.execution.work import Work, run_shared

# About twice what it takes to start worker processes.
_WORTH_PROCESSES_SECONDS = 0.8
# The share of the cores that threads may leave unused.
_TOO_IDLE = 0.3
# One interpreter can keep this many of even the shortest tools going.
_MOST_TOOL_THREADS = 4


def cores() -> int:
    return os.process_cpu_count() or 1


def _start_worker(driver: int, collect_after: int) -> None:
    def end_with_driver() -> None:
        # A worker that outlived a killed driver would race with the resumed run.
        while os.getppid() == driver:
            time.sleep(0.05)
        os._exit(1)

    # Ctrl-C is the driver's to handle. Unlike SIG_IGN, a handler is not passed on to tools.
    signal.signal(signal.SIGINT, lambda *_: None)
    os.dup2(2, 1)
    gc.set_threshold(collect_after)
    threading.Thread(target=end_with_driver, daemon=True).start()


def _at_most[T](count: int, submit: Callable[[Task], Future[T]], tasks: deque[Task]) -> Iterator[T]:
    running: set[Future[T]] = set()
    while tasks or running:
        while tasks and len(running) < count:
            running.add(submit(tasks.popleft()))
        done, running = wait(running, return_when=FIRST_COMPLETED)
        for future in done:
            yield future.result()


def _in_threads(work: Work, waiting: deque[Task], width: int) -> Generator[Commit]:
    crew = processes.Crew()
    with ThreadPoolExecutor(width, initializer=crew.join) as threads, closing(crew):
        yield from _at_most(width, lambda task: threads.submit(work.run, task), waiting)


def _while_parallel(work: Work, waiting: deque[Task], width: int) -> Iterator[Commit]:
    """Runs tasks in threads, unless they turn out to wait for each other in Python."""
    wall, processor = time.monotonic(), time.process_time()
    mine = waiting.copy()
    waiting.clear()
    with closing(_in_threads(work, mine, width)) as commits:
        for done, commit in enumerate(commits, 1):
            yield commit
            seconds = time.monotonic() - wall
            idle = 1 - (time.process_time() - processor) / seconds / min(width, cores())
            to_gain = idle * seconds * len(mine) / max(done, width)
            if idle > _TOO_IDLE and to_gain > _WORTH_PROCESSES_SECONDS:
                waiting += mine
                mine.clear()


class LocalEngine(Engine):
    def __init__(self, workers: int | None) -> None:
        self.workers = workers or cores()
        self._cleanup = ExitStack()
        self._cleanup.enter_context(processes.scope())
        self._pool: Any = None

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def on_workers[T](self, function: Callable[[], T]) -> list[T]:
        return [function()]

    def run(self, work: Work, tasks: Sequence[Task]) -> Generator[Commit]:
        waiting = deque(tasks)
        width = min(self.workers, len(tasks), work.max_tasks or self.workers)
        if width <= 1:
            yield from map(work.run, tasks)
            return
        if work.native:
            yield from _while_parallel(work, waiting, width)
        elif work.waits and width <= _MOST_TOOL_THREADS:
            yield from _in_threads(work, waiting, width)
        elif not (work.costly or self._pool):
            yield from self._while_quick(work, waiting)
        yield from self._in_processes(work, waiting, width)

    def _while_quick(self, work: Work, waiting: deque[Task]) -> Iterator[Commit]:
        """Runs tasks here for as long as the rest would be done before processes could help."""
        seconds = 0.0
        while waiting and (len(waiting) == 1 or seconds * len(waiting) < _WORTH_PROCESSES_SECONDS):
            # The first task also pays for imports, so the second is a better guide.
            started = time.monotonic()
            first = waiting[0].number == 0
            yield work.run(waiting.popleft())
            seconds = max(0.0, time.monotonic() - started - 0.1 * first)

    def _in_processes(self, work: Work, waiting: deque[Task], width: int) -> Iterator[Commit]:
        if not waiting:
            return
        if self._pool is None:
            self._pool = ProcessPoolExecutor(
                self.workers,
                initializer=_start_worker,
                initargs=(os.getpid(), gc.get_threshold()[0]),
            )
            self._cleanup.callback(self._pool.shutdown, kill_workers=True)
        shared = work.share()
        # With one task more than there are workers, none of them waits for the driver.
        count = width + (width == self.workers)
        try:
            for result in _at_most(
                count, lambda t: self._pool.submit(run_shared, shared, t), waiting
            ):
                if isinstance(result, RunError):
                    raise result
                yield result
        except BrokenExecutor:
            raise RunError(
                f"a worker process of {work.name} died. It may have run out of memory."
            ) from None
