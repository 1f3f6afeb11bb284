"""What a task notes beside its results: counts, failures and recorded invocations."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TextIO

from ppl.runtime.activities.base import ActivityError
from ppl.runtime.data.indexes import Key
from ppl.runtime.values import Value, to_json

_SHOWN_CHARACTERS = 1000
_SHOWN_ITEMS = 10


class JsonLines:
    """A file that exists only once something is written to it."""

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, name
        self._file: TextIO | None = None

    def write(self, entry: Mapping[str, Any]) -> None:
        if self._file is None:
            self._file = (self._folder / self._name).open("w", encoding="ascii")
        self._file.write(json.dumps(entry) + "\n")

    def close(self) -> str | None:
        """Returns its name, if it exists."""
        if self._file is None:
            return None
        self._file.close()
        return self._name


def _abridged(value: Value) -> Any:
    if isinstance(value, list):
        more = [f"... {len(value) - _SHOWN_ITEMS} more"] if len(value) > _SHOWN_ITEMS else []
        return [*map(_abridged, value[:_SHOWN_ITEMS]), *more]
    if isinstance(value, str) and len(value) > _SHOWN_CHARACTERS:
        return value[:_SHOWN_CHARACTERS] + "..."
    if isinstance(value, bytes) and len(value) > _SHOWN_CHARACTERS:
        return f"({len(value)} bytes)"
    return to_json(value)


class TaskLog:
    def __init__(self, folder: Path, prefix: str) -> None:
        self.counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.failures = JsonLines(folder, f"{prefix}.failures")
        self.recording = JsonLines(folder, f"{prefix}.recording")
        self.failed = 0
        # Where invocations or ports have failed, once someone wants to know.
        self.troubled: list[Key] | None = None

    def failure(
        self,
        processor: str,
        index: Key,
        inputs: Mapping[str, Value],
        error: ActivityError,
        port: str | None = None,
    ) -> None:
        """An invocation failed for good, or it left an error on one port."""
        self.counts[processor]["port_errors" if port else "failed"] += 1
        self.failed += port is None
        if self.troubled is not None:
            self.troubled.append(index)
        self.failures.write(
            {
                "index": index,
                "processor": processor,
                "port": port,
                "reason": str(error),
                "inputs": {name: _abridged(value) for name, value in inputs.items()},
                "exit_code": error.exit_code,
                "stderr": error.stderr[-2 * _SHOWN_CHARACTERS :],
            }
        )

    def record(
        self, processor: str, inputs: Mapping[str, Value], outputs: Mapping[str, Value]
    ) -> None:
        self.recording.write(
            {
                "processor": processor,
                "inputs": {name: to_json(value) for name, value in inputs.items()},
                "outputs": {name: to_json(value) for name, value in outputs.items()},
            }
        )
