"""What the steps of one running task share."""

from __future__ import annotations

from dataclasses import dataclass

from ppl.runtime.activities.base import Workspace
from ppl.runtime.execution.journal import Journal
from ppl.runtime.execution.logs import TaskLog
from ppl.runtime.execution.scratch import Scratch
from ppl.runtime.execution.settings import Settings


@dataclass
class Context:
    settings: Settings
    log: TaskLog
    scratch: Scratch
    journal: Journal | None = None
    # The size of the largest column of the current batch. The next batch is sized by it.
    peak_bytes: int = 0

    def workspace(self, processor: str) -> Workspace:
        return Workspace(
            processor=processor,
            new_folder=self.scratch.new_folder,
            time_limit=self.settings.time_limit,
            jars=self.settings.jars,
            counts=self.log.counts[processor],
        )
