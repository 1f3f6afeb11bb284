"""Turns text files into a stored column.

Plain text is only counted and checked, and then read where it lies. Compressed text cannot be read
in pieces, so its lines are stored.
"""

from __future__ import annotations

from dataclasses import dataclass

from ppl.runtime.data.datasets import Part
from ppl.runtime.data.indexes import Table, numbered
from ppl.runtime.data.lines import CompressedText, TextRange
from ppl.runtime.data.store import PartWriter
from ppl.runtime.execution.commits import Commit, Task
from ppl.runtime.execution.work import Work

LINES = "lines"


@dataclass(frozen=True)
class LineWork(Work):
    pieces: tuple[TextRange | CompressedText, ...]

    @property
    def light(self) -> bool:
        # Counting is hundreds of times quicker than any script.
        return sum(piece.size for piece in self.pieces) < 256 * self.settings.sizes.light_bytes

    def _identity(self) -> object:
        return self.pieces

    def _attempt(self, task: Task, prefix: str) -> Commit:
        commit, settings = Commit(task.number, parts={LINES: []}), self.settings
        for number in range(task.start, task.stop):
            piece = self.pieces[number]
            if isinstance(piece, TextRange):
                block = piece.read()
                if count := block.count():
                    commit.parts[LINES].append(Part(piece, count, len(block.data) + 8 * count))
                continue
            writer = PartWriter(settings.work_folder, f"{prefix}.{number}.arrow", settings.sizes)
            for block in piece.blocks(settings.sizes.batch_bytes):
                lines = block.lines()
                writer.write(Table(numbered(0, lines.size), lines))
            commit.parts[LINES] += writer.close(commit.files)
        return commit
