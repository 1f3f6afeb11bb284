"""What is kept of a file's report: plain data, small enough to send between processes."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ppl.checking.codes import CLUSTER_ONLY
from ppl.runtime.options import ENGINES
from ppl.taverna.diagnostics import Diagnostic, Status, status_of
from ppl.taverna.report import Report


@dataclass(frozen=True)
class Processor:
    path: str
    kind: str
    stand_in: bool
    mode: str | None
    declined: str


@dataclass(frozen=True)
class Verdict:
    path: Path
    diagnostics: tuple[Diagnostic, ...]
    processors: tuple[Processor, ...] = ()
    targets: tuple[str, ...] = ENGINES
    # How many warnings the user knows of. They are no longer among the diagnostics.
    accepted: int = 0

    @staticmethod
    def of(report: Report) -> Verdict:
        processors = (
            Processor(n.path, n.kind, n.stand_in, n.mode, n.declined) for n in report.nodes
        )
        return Verdict(report.path, tuple(report.diagnostics), tuple(processors))

    @property
    def status(self) -> Status:
        return status_of(self.diagnostics)

    def failures(self, strict: bool) -> list[Diagnostic]:
        """What makes the check fail."""
        return [d for d in self.diagnostics if strict or d.severity == "error"]

    def on(self, targets: Collection[str]) -> Verdict:
        """With only what concerns these targets."""
        chosen = replace(self, targets=tuple(dict.fromkeys(targets)))
        return replace(
            chosen, diagnostics=tuple(d for d in self.diagnostics if chosen.covers(d.code))
        )

    def covers(self, code: str) -> bool:
        return code not in CLUSTER_ONLY or self.targets != ("local",)

    def accepting(self, is_known: Callable[[Diagnostic], bool]) -> Verdict:
        """Errors cannot be accepted."""
        kept = tuple(d for d in self.diagnostics if d.severity == "error" or not is_known(d))
        accepted = self.accepted + len(self.diagnostics) - len(kept)
        return replace(self, diagnostics=kept, accepted=accepted)

    def warnings_by_target(self) -> dict[str, list[str]]:
        """Their codes. All targets share one runtime, so an error stops every one."""
        return {
            target: [d.code for d in self.on([target]).diagnostics if d.severity == "warning"]
            for target in self.targets
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "path": str(self.path),
            "status": self.status,
            "targets": {
                target: {"status": self.status, "warnings": codes}
                for target, codes in self.warnings_by_target().items()
            },
            "processors": [
                {key: value for key, value in vars(processor).items() if value or key == "path"}
                for processor in self.processors
            ],
            "diagnostics": [
                {
                    "code": diagnostic.code,
                    "severity": diagnostic.severity,
                    "processor": diagnostic.processor,
                    "message": diagnostic.message,
                    "line": diagnostic.position.line,
                    "entry": diagnostic.position.entry or None,
                }
                for diagnostic in self.diagnostics
            ],
            "accepted": self.accepted,
        }
