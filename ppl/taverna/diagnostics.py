"""What `ppl check` has to say about a workflow."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True, slots=True)
class Position:
    line: int | None = None
    # The document inside a bundle. Empty for a .t2flow.
    entry: str = ""


@dataclass(frozen=True)
class Diagnostic:
    code: str
    # "invalid": Taverna would refuse it too. "blocked": it needs something from the user.
    verdict: Literal["invalid", "blocked", "warning"]
    reason: str
    # The way forward, as a sentence.
    advice: str
    # The path through nested workflows, such as "Outer/Inner".
    processor: str | None = None
    position: Position = Position()

    @property
    def severity(self) -> Literal["error", "warning"]:
        return "warning" if self.verdict == "warning" else "error"

    @property
    def message(self) -> str:
        return f"{self.reason} {self.advice}"


class WorkflowError(Exception):
    """Raised where a reader or a service cannot go on."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic.message)
        self.diagnostic = diagnostic


class _Located(Protocol):
    @property
    def position(self) -> Position: ...


@dataclass(frozen=True)
class Findings:
    """Collects the diagnostics of one workflow, which may be nested in the processor at `path`."""

    diagnostics: list[Diagnostic]
    path: str = ""

    def path_of(self, processor: str) -> str:
        return f"{self.path}/{processor}" if self.path else processor

    def invalid(
        self, code: str, reason: str, advice: str, at: _Located, processor: str | None = None
    ) -> None:
        path = self.path_of(processor) if processor else self.path or None
        self.diagnostics.append(Diagnostic(code, "invalid", reason, advice, path, at.position))
