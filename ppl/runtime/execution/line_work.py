"""Turns text files into a stored column.

Plain text is only counted and checked, and then read where it lies. The lines of compressed and of
tiny files are stored.
"""

from dataclasses import dataclass
from itertools import groupby

from ppl.runtime.data.datasets import Part
from ppl.runtime.data.indexes import Table, numbered
from ppl.runtime.data.lines import TextRange, WholeText
from ppl.runtime.execution.commits import Commit, Task
from ppl.runtime.execution.sinks import StoreSink
from ppl.runtime.execution.work import Work

LINES = "lines"


@dataclass(frozen=True)
class LineWork(Work):
    pieces: tuple[TextRange | WholeText, ...]

    @property
    def light(self) -> bool:
        # Counting is hundreds of times quicker than any script.
        return sum(piece.size for piece in self.pieces) < 256 * self.settings.sizes.light_bytes

    def _identity(self) -> object:
        return self.pieces

    def _attempt(self, task: Task, prefix: str) -> Commit:
        commit, settings = Commit(task.number, parts={LINES: []}), self.settings
        runs = groupby(self.pieces[task.start : task.stop], type)
        for number, (_, pieces) in enumerate(runs):
            sink = StoreSink(LINES, f"{prefix}.{number}.arrow", settings)
            for piece in pieces:
                if isinstance(piece, WholeText):
                    for block in piece.blocks(settings.sizes.batch_bytes):
                        lines = block.lines()
                        sink.add(Table(numbered(0, lines.size), lines))
                elif count := (block := piece.read()).count():
                    commit.parts[LINES].append(Part(piece, count, len(block.data) + 8 * count))
            sink.commit(commit)
        return commit
