"""A finished run, as its folder describes it."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ppl.runtime.driver.folder import FORMAT_VERSION
from ppl.runtime.driver.names import FAILURES, REPORT, is_folder_name, is_run
from ppl.runtime.errors import UsageError
from ppl.runtime.wording import plural

_MOST_FAILURES = 100


class Stage(NamedTuple):
    processors: list[str]
    rows: int
    tasks: int
    seconds: float

    @property
    def work(self) -> str:
        return f"{plural(self.rows, 'row')}, {plural(self.tasks, 'task')}, {self.seconds:.2f} s"


class Failure(NamedTuple):
    processor: str
    item: str
    reason: str
    inputs: str
    stderr: str


@dataclass(frozen=True)
class Run:
    folder: Path
    report: dict[str, Any]
    name: str
    kind: str
    status: str
    engine: str
    seconds: float
    fingerprint: str
    # Of each output, how many values and errors it holds.
    outputs: dict[str, tuple[int, int]]
    counts: dict[str, Counter[str]]
    stages: list[Stage]
    notes: list[str]
    # Only the first ones.
    failures: list[Failure]

    @property
    def total_failures(self) -> int:
        return sum(map(self.failed, self.counts))

    def failed(self, processor: str) -> int:
        counts = self.counts.get(processor, Counter())
        return counts["failed"] + counts["port_errors"]

    def counted(self, processor: str) -> str:
        counts = self.counts.get(processor, Counter())
        return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())


def _failures(table: Path) -> Iterator[Failure]:
    with table.open("rb") as lines:
        for failure in map(json.loads, islice(lines, _MOST_FAILURES)):
            port = f"On port '{failure['port']}': " if failure["port"] else ""
            yield Failure(
                str(failure["processor"]),
                str(failure["index"]),
                port + failure["reason"],
                json.dumps(failure["inputs"], ensure_ascii=False),
                str(failure["stderr"]),
            )


def read_run(folder: Path) -> Run:
    if not (folder / REPORT).is_file():
        advice = "Finish it with --resume" if is_run(folder) else "Give the --out folder of a run"
        raise UsageError(f"{folder} holds no finished run. {advice}.")
    try:
        report = json.loads((folder / REPORT).read_bytes())
        if report["version"] > FORMAT_VERSION:
            raise UsageError(f"{folder} was written by a later release of ppl")
        if not all(map(is_folder_name, report["outputs"])):
            raise ValueError("an output's name is no folder's")
        return Run(
            folder=folder,
            report=report,
            name=str(report["workflow"]),
            kind=str(report["kind"]),
            status=str(report["status"]),
            engine=str(report["engine"]),
            seconds=float(report["seconds"]),
            fingerprint=report["fingerprints"]["job"],
            outputs={p: (int(n["values"]), int(n["errors"])) for p, n in report["outputs"].items()},
            counts={
                processor: Counter({name: int(count) for name, count in counts.items()})
                for processor, counts in report["processors"].items()
            },
            stages=[
                Stage(
                    list(map(str, s["processors"])),
                    int(s["rows"]),
                    int(s["tasks"]),
                    float(s["seconds"]),
                )
                for s in report["stages"]
            ],
            notes=list(map(str, report["notes"])),
            failures=list(_failures(folder / FAILURES)) if (folder / FAILURES).is_file() else [],
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise UsageError(f"the run in {folder} is damaged: {error!r}") from None
