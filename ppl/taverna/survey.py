"""Checks many files at once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ppl.runtime.errors import UsageError
from ppl.taverna.readers import is_unpacked_bundle
from ppl.taverna.report import Report

_SUFFIXES = {".t2flow", ".wfbundle"}


def _workflows(path: Path, *, named: bool) -> Iterator[Path]:
    is_workflow = path.suffix.lower() in _SUFFIXES
    if not path.is_dir():
        yield from [path] if named or is_workflow else []
    elif is_workflow or is_unpacked_bundle(path):
        yield path
    elif named or not path.is_symlink():
        for entry in sorted(path.iterdir()):
            yield from () if entry.name.startswith(".") else _workflows(entry, named=False)


def find_workflows(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for every Taverna workflow beneath it. Loading a pipeline executes it."""
    found: list[Path] = []
    for path in paths:
        if not path.exists():
            raise UsageError(f"there is no file or folder {path}")
        try:
            inside = list(_workflows(path, named=True))
        except OSError as error:
            raise UsageError(f"cannot search {path}: {error}") from None
        if not inside:
            raise UsageError(f"there is no .t2flow or .wfbundle in {path}")
        found += inside
    return list(dict.fromkeys(found))


def _counted(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {what}" for what, count in counts.most_common())


def describe(reports: Sequence[Report]) -> Iterator[str]:
    for report in reports:
        yield from map(report.line, report.diagnostics)
        scripts = [node for node in report.nodes if node.mode]
        modes = _counted(Counter(f"{node.mode}" for node in scripts))
        yield f"{report.path}: {report.status}" + (f" (script modes: {modes})" if modes else "")
        # For one workflow there is room to show them all.
        for node in (node for node in scripts if len(reports) == 1 or node.mode == "jvm"):
            yield f"  {node.path}: {node.mode} mode" + (
                f" ({node.declined})" if node.declined else ""
            )
    if len(reports) > 1:
        yield f"{len(reports)} workflows: {_counted(Counter(report.status for report in reports))}"
        causes = Counter(
            code for r in reports for code in sorted({error.code for error in r.errors})
        )
        if causes:
            yield f"Workflows stopped by each cause: {_counted(causes)}"
