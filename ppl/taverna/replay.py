"""The replay file (JSON): recorded invocations by processor path. `--record` writes one."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ppl.runtime.errors import UsageError
from ppl.runtime.values import Value, from_json

VERSION = 1


class Invocation(NamedTuple):
    inputs: dict[str, Value]
    outputs: dict[str, Value]


type Recording = Mapping[str, list[Invocation]]


def _invocation(entry: Any, processor: str) -> Invocation:
    match entry:
        case {"inputs": dict(inputs), "outputs": dict(outputs)}:
            sides = ({port: from_json(v) for port, v in side.items()} for side in (inputs, outputs))
            return Invocation(*sides)
    raise ValueError(
        f'each entry of \'{processor}\' must be {{"inputs": {{...}}, "outputs": {{...}}}}'
    )


def read_replay(path: Path) -> Recording:
    try:
        data = json.loads(path.read_bytes())
        # A file without this key is of the first version. No processor's path starts with "/".
        if isinstance(data, dict) and data.pop("/version", VERSION) != VERSION:
            raise ValueError("it is for a later release of ppl")
        if not isinstance(data, dict) or not all(isinstance(v, list) for v in data.values()):
            raise ValueError("it must be one object, {processor: [invocation, ...]}")
        return {
            name: [_invocation(entry, name) for entry in entries] for name, entries in data.items()
        }
    except (OSError, ValueError, RecursionError) as error:
        raise UsageError(f"cannot use the replay file {path}: {error}") from None
