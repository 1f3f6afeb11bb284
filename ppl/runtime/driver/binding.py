"""Matches the user's inputs to the workflow's ports, before anything is written."""

import hashlib
import json
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ppl.runtime.activities.base import Port
from ppl.runtime.data.files import SourceFile, find_files, open_file
from ppl.runtime.errors import UsageError, suggestion
from ppl.runtime.options import File, Input, Lines
from ppl.runtime.values import Error, Value, to_stored, wrap

_DEEPEST = 32


@dataclass(frozen=True)
class Bound:
    port: Port
    # A value of at least the port's depth, or the text files whose lines are the items.
    content: Value | tuple[SourceFile, ...]
    # How much deeper it is than the port. The whole workflow iterates over these levels.
    extra: int


def depth_of(value: object, least: int, port: str) -> int:
    """Empty lists and errors fit any depth, so a value without leaves is as deep as its port."""
    level, depth = [value], 0
    while level:
        kinds = {type(item) for item in level} - {Error}
        if wrong := kinds - {str, bytes, list}:
            raise UsageError(
                f"input '{port}' holds a {wrong.pop().__name__}; values are text, bytes and lists"
            )
        if list not in kinds:
            return depth if kinds else max(depth, least)
        if len(kinds) > 1:
            raise UsageError(f"input '{port}' has lists and single values side by side")
        if depth == _DEEPEST:
            raise UsageError(f"input '{port}' is more than {_DEEPEST} lists deep")
        level, depth = (
            [item for items in level if isinstance(items, list) for item in items],
            depth + 1,
        )
    return max(depth, least)


def _bind(port: Port, given: Input) -> Bound:
    if isinstance(given, Lines):
        return Bound(port, tuple(find_files(os.fspath(given.location))), max(0, 1 - port.depth))
    if isinstance(given, File):
        try:
            with open_file(os.fspath(given.location)) as file:
                given = file.read()
        except (OSError, ImportError, ValueError) as error:
            raise UsageError(f"cannot read input '{port.name}': {error}") from None
    depth = depth_of(given, port.depth, port.name)
    return Bound(port, wrap(given, max(0, port.depth - depth)), max(0, depth - port.depth))


def check_names(
    ports: Sequence[Port], inputs: Collection[str], optional: Collection[str] = ()
) -> None:
    names = [port.name for port in ports]
    for name in inputs:
        if name not in names:
            raise UsageError(f"the workflow has no input '{name}'. {suggestion(name, names)}")
    if missing := [name for name in names if name not in inputs and name not in optional]:
        raise UsageError(
            f"no value for input {', '.join(map(repr, missing))}. Give one with "
            f"-i {missing[0]}=TEXT, --input-file, --input-lines or --inputs."
        )


def bind(ports: Sequence[Port], inputs: Mapping[str, Input], combine: str | None) -> list[Bound]:
    check_names(ports, inputs)
    bound = [_bind(port, inputs[port.name]) for port in ports]
    deep = {item.port.name: item.extra for item in bound if item.extra}
    if len(deep) > 1 and combine not in ("dot", "cross"):
        raise UsageError(
            f"inputs {', '.join(map(repr, deep))} are deeper than their ports, so the whole "
            "workflow iterates over them. Choose --combine dot (pair them by position) or "
            "--combine cross (every combination)."
        )
    if combine == "dot" and len(set(deep.values())) > 1:
        levels = ", ".join(f"'{name}' by {extra}" for name, extra in deep.items())
        raise UsageError(f"--combine dot needs inputs that are equally too deep, but {levels}")
    return bound


def fingerprint(bound: Sequence[Bound], combine: str | None) -> str:
    """Changes with the inputs. Text files count by place, size and time of change."""
    digest = hashlib.sha256(str(combine if sum(b.extra > 0 for b in bound) > 1 else "").encode())
    for item in bound:
        content = item.content
        data = list(map(vars, content)) if isinstance(content, tuple) else to_stored(content)
        digest.update(json.dumps([item.port.name, data]).encode())
    return digest.hexdigest()
