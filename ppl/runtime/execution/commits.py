"""The commit protocol.

Each attempt at a task writes files under a name of its own. It commits by renaming a record of them
into place, so a task has either finished or left nothing that anyone reads. The driver learns
everything from these records, and a resumed run takes them up again.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ppl.runtime.data.datasets import Part
from ppl.runtime.data.indexes import Key
from ppl.runtime.storage import move


@dataclass(frozen=True)
class Task:
    number: int
    start: int
    stop: int


@dataclass
class Saved:
    """What one task wrote for one Save."""

    file: str | None = None
    values: int = 0
    errors: int = 0
    # The first and last row that it was given. Empty lists may stand between two tasks' rows.
    first: Key | None = None
    last: Key | None = None
    # From a pipeline's saver.
    note: Any = None


def _key(levels: list[int] | None) -> Key | None:
    return None if levels is None else tuple(levels)


@dataclass
class Commit:
    task: int
    parts: dict[str, list[Part]] = field(default_factory=dict)
    saved: list[Saved] = field(default_factory=list)
    # How many rows there were, by the name of the rows.
    rows: dict[str, int] = field(default_factory=dict)
    counts: dict[str, dict[str, int]] = field(default_factory=dict)
    failures: str | None = None
    recording: str | None = None
    # For text that was read before it was counted: the lines of each range.
    lines: list[int] = field(default_factory=list)
    # Where tools' folders were made, and whether an output names one of them.
    scratch: list[str] = field(default_factory=list)
    keeps_scratch: bool = False
    # The task stopped at the failure limit. It reports its failures, but commits nothing.
    cut_short: bool = False
    # For a pipeline's split: where its first record starts, and where the next split's must.
    extent: list[int | None] | None = None
    # Why it was cut short, if that may only be because it guessed that start wrongly.
    error: str | None = None
    # Every file that the attempt wrote, with its size.
    files: dict[str, int] = field(default_factory=dict)

    def write(self, path: Path, temporary: Path) -> None:
        data = vars(self) | {
            "parts": {
                name: [part.to_json() for part in parts] for name, parts in self.parts.items()
            },
            "saved": [list(vars(saved).values()) for saved in self.saved],
        }
        temporary.write_text(json.dumps(data))
        move(temporary, path)

    @staticmethod
    def read(path: Path, work_folder: Path) -> Commit | None:
        """The commit, if it and all of its files are there in full."""
        try:
            data: dict[str, Any] = json.loads(path.read_text())
            if any(
                (work_folder / file).stat().st_size != size for file, size in data["files"].items()
            ):
                return None
        except FileNotFoundError, ValueError:
            return None
        data["parts"] = {
            name: list(map(Part.from_json, parts)) for name, parts in data["parts"].items()
        }
        data["saved"] = [
            Saved(file, values, errors, _key(first), _key(last), note)
            for file, values, errors, first, last, note in data["saved"]
        ]
        return Commit(**data)
