"""What `ppl check` has to say about a workflow."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

type Status = Literal["translatable", "blocked", "invalid"]


def printable(text: str) -> str:
    """A stranger's text as one line, which can neither steer a terminal nor forge a CI command."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    # GitHub Actions and Azure Pipelines obey lines of a log that have these.
    text = text.replace("::", ": :", 1) if text.lstrip().startswith("::") else text
    return text.replace("##[", "## [").replace("##vso[", "## vso[")


@dataclass(frozen=True, slots=True)
class Position:
    line: int | None = None
    # The document inside a bundle. Empty for a .t2flow.
    entry: str = ""


@dataclass(frozen=True)
class Diagnostic:
    code: str
    # "invalid": Taverna cannot run it either. "blocked": a stand-in or an option makes it run.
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

    @property
    def statement(self) -> str:
        return f"{self.processor}: {self.message}" if self.processor else self.message

    def as_line(self, path: Path) -> str:
        entry, line = self.position.entry, self.position.line
        place = f"{path}{entry and f'/{entry}'}{f':{line}' if line else ''}"
        return printable(f"{place}: {self.severity}[{self.code}]: {self.statement}")


def status_of(diagnostics: Iterable[Diagnostic]) -> Status:
    verdicts = {diagnostic.verdict for diagnostic in diagnostics}
    if "invalid" in verdicts:
        return "invalid"
    return "blocked" if "blocked" in verdicts else "translatable"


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
