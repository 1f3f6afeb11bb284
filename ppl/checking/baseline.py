"""The baseline file: warnings that are known, so that --strict fails only on new ones.

A warning is known by its file, code and processor. Lines and wording may change.
"""

import json
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ppl.checking.verdict import Verdict
from ppl.runtime.errors import UsageError
from ppl.taverna.diagnostics import Diagnostic

VERSION = 1


class _Entry(NamedTuple):
    # Relative to the baseline, so that the check can start in any folder.
    path: str
    processor: str
    code: str


def _name(verdict: Verdict, baseline: Path) -> str:
    return os.path.relpath(verdict.path.resolve(), baseline.resolve().parent)


def _read(path: Path) -> Counter[_Entry]:
    try:
        data = json.loads(path.read_bytes())
        if data["version"] != VERSION:
            raise UsageError(f"the baseline {path} is for another release of ppl")
        entries = [_Entry(**entry) for entry in data["warnings"]]
        if all(isinstance(field, str) for entry in entries for field in entry):
            return Counter(entries)
    except (OSError, ValueError, RecursionError) as error:
        raise UsageError(f"cannot read the baseline {path}: {error}") from None
    except LookupError, TypeError:
        pass
    raise UsageError(f"{path} is no baseline. --write-baseline makes one in a new file.")


def apply_baseline(verdicts: Sequence[Verdict], path: Path) -> list[Verdict]:
    known = _read(path)

    def applied(verdict: Verdict) -> Verdict:
        name = _name(verdict, path)

        def is_known(warning: Diagnostic) -> bool:
            # An entry accepts one warning, so a second of the same kind is new.
            known[entry := _Entry(name, warning.processor or "", warning.code)] -= 1
            return known[entry] >= 0

        return verdict.accepting(is_known)

    return list(map(applied, verdicts))


def write_baseline(verdicts: Sequence[Verdict], path: Path) -> None:
    """What an earlier baseline says of other files, or of other targets, is kept."""
    checked = {_name(verdict, path): verdict for verdict in verdicts}
    entries = [
        entry
        for entry in (_read(path).elements() if path.exists() else ())
        if entry.path not in checked or not checked[entry.path].covers(entry.code)
    ]
    entries += (
        _Entry(name, diagnostic.processor or "", diagnostic.code)
        for name, verdict in checked.items()
        for diagnostic in verdict.diagnostics
        if diagnostic.severity == "warning"
    )
    data = {"version": VERSION, "warnings": [entry._asdict() for entry in sorted(entries)]}
    try:
        path.write_text(json.dumps(data, indent=2) + "\n")
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
