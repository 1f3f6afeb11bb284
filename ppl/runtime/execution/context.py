"""What the steps of one running task share."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from ppl.runtime.activities.base import Workspace
from ppl.runtime.execution.commits import Commit
from ppl.runtime.execution.journal import Journal
from ppl.runtime.execution.logs import TaskLog
from ppl.runtime.execution.scratch import Scratch
from ppl.runtime.execution.settings import Settings
from ppl.runtime.storage import local_copy


@dataclass
class Context:
    settings: Settings
    log: TaskLog
    scratch: Scratch
    journal: Journal | None = None
    # The size of the largest column of the current batch. The next batch is sized by it.
    peak_bytes: int = 0

    @staticmethod
    def of(settings: Settings, prefix: str) -> Context:
        scratch = Scratch(settings.scratch, prefix.replace("/", "-"))
        return Context(settings, TaskLog(settings.work_folder, prefix), scratch)

    def over_the_limit(self) -> bool:
        limit = self.settings.max_failures
        return limit is not None and self.log.failed > limit

    def close(self, commit: Commit, rows: Mapping[str, int]) -> None:
        log = self.log
        self.scratch.close()
        commit.rows, commit.cut_short = dict(rows), self.over_the_limit()
        commit.scratch = list(map(str, self.scratch.roots.values()))
        commit.counts = {processor: dict(+counts) for processor, counts in log.counts.items()}
        commit.failures, commit.recording = log.failures.close(), log.recording.close()
        commit.files |= dict.fromkeys(filter(None, [commit.failures, commit.recording]), 0)

    def workspace(self, processor: str) -> Workspace:
        return Workspace(
            processor=processor,
            new_folder=partial(self.scratch.new_folder, processor=processor),
            reuse_folder=partial(self.scratch.reuse, processor=processor),
            time_limit=self.settings.time_limit,
            jars=tuple(map(local_copy, self.settings.jars)),
            counts=self.log.counts[processor],
        )
