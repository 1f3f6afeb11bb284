"""Times whole processes, for the benchmarks."""

import os
import resource
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

PPL = [sys.executable, "-m", "ppl"]


class Measurement(NamedTuple):
    seconds: float
    # The most that the process and all of its children held at once.
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.peak_mb:.0f} MB"


def _resident(process: psutil.Process) -> int:
    total = 0
    with suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            total += member.memory_info().rss
    return total


def timed(
    command: Sequence[str | Path] | str, statuses: Sequence[int] = (0,), **options: Any
) -> Measurement:
    """Text is a shell command. Raises if it exits with none of `statuses`."""
    peak, ended = 0, threading.Event()

    def watch(pid: int) -> None:
        nonlocal peak
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            while not ended.wait(min(0.25, 0.02 + (time.perf_counter() - started) / 10)):
                peak = max(peak, _resident(process))

    options.setdefault("stdout", subprocess.DEVNULL)
    started = time.perf_counter()
    with subprocess.Popen(command, shell=isinstance(command, str), **options) as child:
        threading.Thread(target=watch, args=[child.pid], daemon=True).start()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        ended.set()
    if (code := os.waitstatus_to_exitcode(status)) not in statuses:
        raise subprocess.CalledProcessError(code, command)
    # A child's own peak starts at this process's, so it says something only above that.
    own = usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return Measurement(seconds, max(peak / 2**20, own * usage.ru_maxrss / 2**10))


def best_of(rounds: int, measure: Callable[[], Measurement]) -> Measurement:
    return min(measure() for _ in range(rounds))
