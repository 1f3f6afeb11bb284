"""Where an engine's own output goes. The file stays only if a message has named it."""

import atexit
import os
import tempfile
from functools import cache
from pathlib import Path

from ppl.runtime.errors import RunError

_LONGEST_CAUSE = 500


class EngineLog:
    def __init__(self, engine: str) -> None:
        descriptor, name = tempfile.mkstemp(prefix=f"ppl-{engine}-", suffix=".log")
        os.close(descriptor)
        self.path = Path(name)
        atexit.register(self._remove)

    def _remove(self) -> None:
        self.path.unlink(missing_ok=True)

    def write(self, text: str) -> None:
        with self.path.open("a", encoding="utf-8", errors="backslashreplace") as file:
            print(text, file=file)

    def end(self) -> int:
        return self.path.stat().st_size

    def since(self, position: int) -> str:
        with self.path.open("rb") as file:
            file.seek(position)
            return file.read().decode(errors="replace")

    def failure(self, what: str, cause: str, details: str = "") -> RunError:
        atexit.unregister(self._remove)
        self.write(details)
        return RunError(f"{what}: {cause[:_LONGEST_CAUSE]}\nThe full log is in {self.path}")


@cache
def log_of(engine: str) -> EngineLog:
    """One for each process, because Spark's JVM goes on writing to it in later runs."""
    return EngineLog(engine)
