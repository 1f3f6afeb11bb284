"""Runs tools so that none of them outlives the run.

A tool joins a process group that is led by a keeper: a shell that waits on a pipe from this process
and kills the group when the pipe closes, which it does however this process dies. Groups are
reused, one for each call in flight, so a call costs one spawn and no thread.
"""

import atexit
import os
import select
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import NamedTuple

# A tool that asks the terminal for a password would be stopped for good, so it is killed instead.
_KEEPER = "trap '' HUP INT QUIT TERM; trap 'kill -9 0' TTIN TTOU; echo; read _; kill -9 0"
_CHUNK = 1 << 16
_LARGEST_PIPE = 1 << 20
# How soon the end of a command is noticed when a background child holds on to its streams.
_TICK = 0.1


class Interrupted(KeyboardInterrupt):
    """Closing its crew cut a call short. The item has not failed: it is still to be done."""


class Finished(NamedTuple):
    # None if the time limit ended it. 128 + n after signal n, as in the shell.
    exit_code: int | None
    stdout: bytes
    stderr: bytes


class _Group:
    def __init__(self) -> None:
        self.keeper = subprocess.Popen(
            ["/bin/sh", "-c", _KEEPER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd="/",
            process_group=0,
        )
        self.tool: subprocess.Popen[bytes] | None = None
        assert self.keeper.stdout
        with self.keeper.stdout as ready:
            ready.read(1)
        _groups.add(self)

    def kill(self) -> None:
        tool = self.tool
        # `timeout` and `setsid` leave the group, but can still be found through their parents.
        running = [tool.pid, *_descendants(tool.pid)] if tool and tool.returncode is None else []
        if self.keeper.returncode is None:
            running.insert(0, -self.keeper.pid)
        for target in running:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(target, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        _groups.discard(self)
        if self.tool:
            self.tool.wait()
        self.keeper.wait()
        self.let_go()

    def let_go(self) -> None:
        assert self.keeper.stdin
        self.keeper.stdin.close()


class Crew:
    """Threads whose calls are ended together."""

    def __init__(self) -> None:
        self.ended = False
        self.busy: set[_Group] = set()

    def join(self) -> None:
        _crew.set(self)

    def close(self) -> None:
        """Kills the crew's tools. Its calls raise `Interrupted` from now on."""
        self.ended = True
        for group in list(self.busy):
            group.kill()


_crew = ContextVar("crew", default=Crew())  # noqa: B039
_groups: set[_Group] = set()
_idle: list[_Group] = []
_scopes: list[object] = []


@contextmanager
def scope() -> Iterator[None]:
    """One run. What its tools leave running ends with it."""
    _scopes.append(token := object())
    try:
        yield
    finally:
        _scopes.remove(token)
        if not _scopes:
            _kill_all()


def run(
    arguments: Sequence[bytes],
    folder: Path,
    *,
    program: str | None = None,
    environment: Mapping[bytes, bytes] | None = None,
    stdin: bytes = b"",
    keep_stdout: bool = True,
    keep_stderr: bool = True,
    time_limit: float | None = None,
) -> Finished:
    """Run a program to its end. Raises OSError if it cannot start.

    Without `keep_stderr`, only the end of standard error is returned.
    """
    crew = _crew.get()
    if crew.ended:
        raise Interrupted
    crew.busy.add(group := _take_idle() or _Group())
    reusable = False
    # Descriptors by the stream that they stand for: 0, 1 and 2.
    ours: dict[int, int] = {}
    theirs: dict[int, int] = {}
    try:
        try:
            if stdin:
                theirs[0], ours[0] = os.pipe()
            if keep_stdout:
                ours[1], theirs[1] = os.pipe()
            ours[2], theirs[2] = os.pipe()
            group.tool = tool = subprocess.Popen(
                arguments,
                executable=program,
                stdin=theirs.get(0, _nothing()),
                stdout=theirs.get(1, _nothing()),
                stderr=theirs[2],
                cwd=folder,
                env=environment,
                process_group=group.keeper.pid,
            )
        except OSError:
            if crew.ended:
                raise Interrupted from None
            reusable = group.keeper.poll() is None
            raise
        finally:
            for descriptor in theirs.values():
                os.close(descriptor)
        if not crew.ended:
            finished = _communicate(tool, ours, stdin, keep_stderr, time_limit)
            reusable = finished.exit_code is not None and group.keeper.poll() is None
        if crew.ended:
            raise Interrupted
        return finished
    finally:
        crew.busy.discard(group)
        if reusable and not crew.ended:
            _idle.append(group)
        else:
            group.close()
        for descriptor in ours.values():
            os.close(descriptor)


def _communicate(
    tool: subprocess.Popen[bytes],
    pipes: dict[int, int],
    stdin: bytes,
    keep_stderr: bool,
    time_limit: float | None,
) -> Finished:
    """Feed and drain the pipes until the tool exits, even if its children keep them open."""
    stdout, stderr = bytearray(), bytearray()
    buffers = {pipes[2]: stderr}
    if 1 in pipes:
        buffers[pipes[1]] = stdout
    poller = select.poll()
    for descriptor in buffers:
        poller.register(descriptor, select.POLLIN)
    unsent = memoryview(stdin)
    if unsent:
        os.set_blocking(pipes[0], False)
        poller.register(pipes[0], select.POLLOUT)

    now = time.monotonic()
    deadline = float("inf") if time_limit is None else now + time_limit
    next_look = now + _TICK
    while (buffers or unsent) and tool.returncode is None and now < deadline:
        if now >= next_look:
            next_look = now + _TICK
            tool.poll()
        # Once it has exited, one more read empties each pipe.
        exited = tool.returncode is not None
        for descriptor, event in poller.poll(0 if exited else 1000 * min(_TICK, deadline - now)):
            if descriptor not in buffers:
                unsent = unsent[_send(descriptor, unsent) :]
                if not unsent:
                    poller.unregister(descriptor)
                    os.close(pipes.pop(0))
            elif event != select.POLLHUP and (
                chunk := os.read(descriptor, _LARGEST_PIPE if exited else _CHUNK)
            ):
                buffers[descriptor] += chunk
                if not keep_stderr:
                    del stderr[:-_CHUNK]
            else:
                poller.unregister(descriptor)
                del buffers[descriptor]
        now = time.monotonic()

    try:
        code = tool.wait(None if time_limit is None else max(deadline - now, 0))
    except subprocess.TimeoutExpired:
        return Finished(None, bytes(stdout), bytes(stderr))
    return Finished(code if code >= 0 else 128 - code, bytes(stdout), bytes(stderr))


def _send(descriptor: int, data: memoryview) -> int:
    try:
        return os.write(descriptor, data)
    except BrokenPipeError:
        return len(data)


def _descendants(pid: int) -> Iterator[int]:
    """Known on Linux only."""
    with suppress(OSError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in map(int, listing.read_text().split()):
                yield child
                yield from _descendants(child)


@cache
def _nothing() -> int:
    return os.open(os.devnull, os.O_RDWR)


def _take_idle() -> _Group | None:
    try:
        return _idle.pop()
    except IndexError:
        return None


@atexit.register
def _kill_all() -> None:
    # A busy group is closed by the call that holds it.
    for busy in list(_groups):
        busy.kill()
    while idle := _take_idle():
        idle.close()


def _disown() -> None:
    """A forked child must not hold the keepers' pipes open, nor share their groups."""
    for group in _groups:
        group.let_go()
        group.keeper.poll()
    _groups.clear()
    _idle.clear()


os.register_at_fork(after_in_child=_disown)
