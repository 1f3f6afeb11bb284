"""Tells whether two jobs come from the same files, however they were compiled."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from ppl.runtime.values import to_stored
from ppl.taverna.analysis import Choices
from ppl.taverna.model import Workflow


def fingerprint(path: Path, choices: Choices, components: Sequence[Workflow]) -> str:
    digest = hashlib.sha256()
    # An unpacked bundle may hold links that lead out of it.
    inside = (file for file in sorted(path.rglob("*")) if file.is_file() and not file.is_symlink())
    for file in inside if path.is_dir() else [path]:
        with file.open("rb") as content:
            digest.update(hashlib.file_digest(content, "sha256").digest())
    # How many tasks run at once changes no result, so it may differ on resuming.
    overrides = {
        path: {key: value for key, value in asdict(override).items() if value and key != "max_jobs"}
        for path, override in choices.overrides.processors.items()
    }
    stated: list[object] = [
        {path: keys for path, keys in overrides.items() if keys},
        choices.overrides.paths,
    ]
    stated += [choices.replay, choices.force_jvm, list(map(ascii, components))]
    digest.update(json.dumps(stated, default=to_stored, sort_keys=True).encode())
    return digest.hexdigest()
