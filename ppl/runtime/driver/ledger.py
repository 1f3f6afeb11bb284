"""Adds up the commits of a run."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Any

from ppl.runtime.execution.commits import Commit, Saved
from ppl.runtime.execution.stage_work import RANGE_STRIDE
from ppl.runtime.operations import Save


@dataclass
class Ledger:
    work_folder: Path
    inputs: dict[str, dict[str, int]] = field(default_factory=dict)
    stages: list[dict[str, Any]] = field(default_factory=list)
    counts: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    rows: dict[str, int] = field(default_factory=dict)
    saves: list[tuple[Save, list[Saved]]] = field(default_factory=list)
    recordings: list[Path] = field(default_factory=list)
    scratch: set[Path] = field(default_factory=set)
    keeps_scratch: bool = False
    notes: list[str] = field(default_factory=list)
    # Each file, with the first position of each range if its rows were read uncounted.
    _failures: list[tuple[Path, Mapping[int, int]]] = field(default_factory=list)

    def total(self, count: str) -> int:
        return sum(counts[count] for counts in self.counts.values())

    def count(self, commit: Commit, *, undo: bool = False) -> None:
        for processor, counts in commit.counts.items():
            (self.counts[processor].subtract if undo else self.counts[processor].update)(counts)

    def add(self, commits: Sequence[Commit]) -> None:
        """Takes a stage's commits, in task order."""
        lines = [count for commit in commits for count in commit.lines]
        starts = dict(enumerate(accumulate(lines, initial=0))) if lines else {}
        rows: Counter[str] = Counter()
        for commit in commits:
            rows.update(commit.rows)
            self.scratch.update(map(Path, commit.scratch))
            self.keeps_scratch |= commit.keeps_scratch
            if commit.failures:
                self._failures.append((self.work_folder / commit.failures, starts))
            if commit.recording:
                self.recordings.append(self.work_folder / commit.recording)
        self.rows |= rows

    def failures(self) -> Iterator[str]:
        """The lines of the failure table."""
        for path, starts in self._failures:
            with path.open() as lines:
                yield from (_with_position(line, starts) for line in lines) if starts else lines


def _with_position(line: str, starts: Mapping[int, int]) -> str:
    failure = json.loads(line)
    number, offset = divmod(failure["index"][0], RANGE_STRIDE)
    failure["index"][0] = starts[number] + offset
    return json.dumps(failure) + "\n"
