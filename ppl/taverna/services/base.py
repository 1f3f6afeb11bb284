"""A service is an activity as the file configures it. Built at a site, it becomes runnable."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ppl.runtime.activities.base import Activity, Port
from ppl.taverna.diagnostics import Diagnostic, Position, WorkflowError


@dataclass(frozen=True)
class Site:
    """One use of a service: the processor that holds it, and what the user said about it."""

    processor: str
    # The connected ports, under the activity's names and with the processor's depths.
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    position: Position = Position()
    # Inputs that a string constant reaches through links and nested ports alone.
    constants: Mapping[str, str] = field(default_factory=dict)
    # From the overrides file: how a tool's ports enter its command, and paths that have moved.
    marks: Mapping[str, Literal["word", "words", "shell"]] = field(default_factory=dict)
    relocate: Callable[[str], str] = str
    run_locally: bool = False
    force_jvm: bool = False
    # The jar files, and folders of them, that the user gave.
    jars: Sequence[Path] = ()
    warnings: list[Diagnostic] = field(default_factory=list)

    def warn(self, code: str, reason: str, advice: str) -> None:
        self.warnings.append(
            Diagnostic(code, "warning", reason, advice, self.processor, self.position)
        )

    def blocked(self, code: str, reason: str, advice: str) -> WorkflowError:
        return WorkflowError(
            Diagnostic(code, "blocked", reason, advice, self.processor, self.position)
        )

    def invalid(self, code: str, reason: str, advice: str) -> WorkflowError:
        return WorkflowError(
            Diagnostic(code, "invalid", reason, advice, self.processor, self.position)
        )


class Service(ABC):
    @property
    @abstractmethod
    def kind(self) -> str:
        """The name that `ppl check` shows, such as "beanshell", "tool" or "wsdl"."""

    @abstractmethod
    def build(self, site: Site) -> Activity:
        """Raises WorkflowError if it cannot run here. Executes nothing and opens no file."""
