"""Tells whether two jobs come from the same files, however they were compiled."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from ppl.runtime.values import to_stored
from ppl.taverna.analysis import Choices, Scope
from ppl.taverna.model import End, Workflow


def _constant_ports(scope: Scope) -> Iterator[tuple[str, list[str]]]:
    for node in scope.nodes:
        ends = (End(node.processor.name, port.name) for port in node.inputs)
        yield node.path, [end.port for end in ends if scope.constant_at(end) is not None]
        for inner in node.nested:
            yield from _constant_ports(inner)


def fingerprint(path: Path, scope: Scope, choices: Choices, components: Sequence[Workflow]) -> str:
    digest = hashlib.sha256()
    # An unpacked bundle may hold links that lead out of it.
    inside = (file for file in sorted(path.rglob("*")) if file.is_file() and not file.is_symlink())
    for file in inside if path.is_dir() else [path]:
        with file.open("rb") as content:
            digest.update(hashlib.file_digest(content, "sha256").digest())
    constants = dict(_constant_ports(scope))
    overrides = {
        path: override.identity(constants.get(path, ()))
        for path, override in choices.overrides.processors.items()
    }
    stated: list[object] = [
        {path: keys for path, keys in overrides.items() if keys},
        choices.overrides.paths,
    ]
    stated += [choices.replay, choices.force_jvm, list(map(ascii, components))]
    digest.update(json.dumps(stated, default=to_stored, sort_keys=True).encode())
    return digest.hexdigest()
