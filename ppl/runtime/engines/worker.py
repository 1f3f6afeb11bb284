"""The program behind a MapReduce mapper and behind Pig's STREAM.

It reads a line for each task, and writes a receipt for each. An engine shows a job's output only
at the end, so results are posted to a mailbox in the run folder, where the driver finds them at
once. A result that cannot be posted travels in its receipt.

Only the standard library is imported here, so that a node without the others can still say so.
"""

import base64
import os
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ppl.runtime.storage import move
lazy from ppl.runtime.execution.commits import Task

POSTED = "posted"
# A mailbox has this file for as long as the driver wants its results.
OPEN = "open"
_HEARTBEAT_SECONDS = 3


@dataclass(frozen=True)
class Order:
    """What is to be done with each task of a job."""

    function: Callable[[Task], object]
    mailbox: Path | None
    # On one computer, relative paths mean what they do to the driver.
    directory: Path | None


class Crash(NamedTuple):
    cause: str
    traceback: str


def encode(value: object) -> str:
    return base64.b64encode(pickle.dumps(value)).decode()


def decode(text: str) -> Any:
    return pickle.loads(base64.b64decode(text))


def _crash(error: Exception) -> Crash:
    cause = f"{type(error).__name__} on {os.uname().nodename}: {error}"
    return Crash(cause, "".join(traceback.format_exception(error)))


def _is_open(mailbox: Path) -> bool:
    try:
        (mailbox / OPEN).stat()
    except FileNotFoundError:
        return False
    return True


class _Worker:
    def __init__(self) -> None:
        self._status = "starting"
        self._mailbox: Path | None = None
        threading.Thread(target=self._beat, daemon=True).start()

    def _beat(self) -> None:
        """Keeps Hadoop from taking a slow tool for a hung task, and ends an abandoned one."""
        while True:
            os.write(2, f"\nreporter:status:{self._status}\n".encode())
            time.sleep(_HEARTBEAT_SECONDS)
            with suppress(OSError):
                if self._mailbox and not _is_open(self._mailbox):
                    os._exit(0)

    def receipt(self, number: int, start: int, stop: int, encoded: str) -> str:
        self._status = f"task {number}"
        try:
            return self._do(number, start, stop, decode(encoded))
        except Exception as error:
            return encode(_crash(error))

    def _do(self, number: int, start: int, stop: int, order: Order) -> str:
        if order.directory:
            os.chdir(order.directory)
        task, mailbox = Task(number, start, stop), order.mailbox
        if mailbox is None:
            return encode(order.function(task))
        if not _is_open(mailbox):
            cause = f"the worker {os.uname().nodename} cannot see {mailbox.parents[2]}"
            return encode(Crash(f"{cause}. Give --out a folder that all machines share.", ""))
        self._mailbox = mailbox
        # When Hadoop tries a mapper again, it has finished some of its tasks.
        if not (mailbox / str(number)).exists():
            try:
                result = order.function(task)
            except Exception as error:
                result = _crash(error)
            draft = mailbox / f"{number}-{os.urandom(4).hex()}.new"
            draft.write_text(encode(result))
            move(draft, mailbox / str(number))
        return POSTED


def main() -> None:
    lines = sys.stdin.readlines()
    # Whatever a script prints must not be taken for a receipt.
    with os.fdopen(os.dup(1), "w") as receipts:
        os.dup2(2, 1)
        worker = _Worker()
        for line in lines:
            *_, number, start, stop, order = line.split()
            receipt = worker.receipt(int(number), int(start), int(stop), order)
            if receipt != POSTED:
                os.write(2, b"\nreporter:counter:ppl,results in receipts,1\n")
            print(number, receipt, sep="\t", file=receipts, flush=True)
