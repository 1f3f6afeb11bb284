"""Where a code host should show a diagnostic."""

from pathlib import Path
from typing import NamedTuple

from ppl.taverna.diagnostics import Diagnostic


class Place(NamedTuple):
    file: Path
    line: int
    message: str


def _from_here(path: Path) -> Path:
    """Hosts match paths from the top of the repository, where a CI job starts."""
    path = path.resolve()
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def place_of(path: Path, diagnostic: Diagnostic) -> Place:
    entry, line = diagnostic.position.entry, diagnostic.position.line
    if entry and not (path.is_dir() and (path / entry).is_file()):
        # A host cannot look inside a zip.
        inside = f"{entry}:{line}" if line else entry
        return Place(_from_here(path), 1, f"{diagnostic.statement} (in {inside})")
    return Place(_from_here(path) / entry, line or 1, diagnostic.statement)
