"""Starts servers on loopback, and ends them with all of their children."""

import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

HOST = "127.0.0.1"
_PATIENCE_SECONDS = 240


def free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        servers = [held.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]


class Daemon:
    def __init__(self, words: Sequence[str], environment: Mapping[str, str], log: Path) -> None:
        self._log = log
        with log.open("wb") as file:
            self._process = psutil.Popen(
                words,
                env=environment,
                cwd=log.parent,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
            )

    def wait_for(self, text: str) -> None:
        """Until its log says so."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while text not in (log := self._log.read_text(errors="replace")):
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{self._log.stem} did not start:\n{log[-3000:]}")
            time.sleep(0.2)

    def family(self) -> list[psutil.Process]:
        with suppress(psutil.NoSuchProcess):
            return [self._process, *self._process.children(recursive=True)]
        return []

    def kill(self) -> None:
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._process.wait()


@contextmanager
def daemons(folder: Path, environment: Mapping[str, str]) -> Iterator[Callable[..., Daemon]]:
    """Gives `start(name, *words)`."""
    with ExitStack() as started:

        def start(name: str, *words: object) -> Daemon:
            daemon = Daemon(list(map(str, words)), environment, folder / f"{name}.log")
            started.callback(daemon.kill)
            return daemon

        yield start
