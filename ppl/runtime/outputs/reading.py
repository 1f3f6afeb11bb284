"""Reads outputs in the jsonl format back."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ppl.runtime.sizes import MIB
from ppl.runtime.values import Error, from_json


def _rows(parts: Iterable[Path]) -> Iterator[dict[str, Any]]:
    for part in parts:
        with part.open("rb") as file:
            while lines := file.readlines(MIB):
                yield from json.loads(b"[" + b",".join(lines) + b"]")


def read_rows(parts: Iterable[Path]) -> Iterator[tuple[list[int], Any]]:
    """Each row's index, and its value in JSON form."""
    return ((row["index"], row["value"]) for row in _rows(parts))


def read_records(parts: Iterable[Path]) -> list[Any]:
    """A pipeline's output. Pairs, and keys that were tuples, are tuples again."""
    return [
        (tuple(key) if isinstance(key := row["key"], list) else key, row["value"])
        if "key" in row
        else row["value"]
        for row in _rows(parts)
    ]


def read_json(parts: Iterable[Path]) -> Any:
    """The whole value in JSON form."""
    top: list[Any] = []
    for index, value in read_rows(parts):
        # Rows come in order and without gaps, so each belongs at the end of its list.
        holder, position = top, 0
        for level in index:
            if position == len(holder):
                holder.append([])
            holder, position = holder[position], level
        holder.append(value)
    return top[0]


def write_taverna_layout(parts: Iterable[Path], target: Path) -> None:
    """A leaf is a file, a list a folder with items numbered from 1, and an error NAME.error."""
    made = target.parent
    for index, data in read_rows(parts):
        path = target.joinpath(*(str(position + 1) for position in index))
        if path.parent != made:
            made = path.parent
            made.mkdir(parents=True, exist_ok=True)
        match from_json(data):
            case list():
                path.mkdir()
            case Error(message):
                path.with_name(f"{path.name}.error").write_bytes(message.encode(errors="replace"))
            case str(text):
                path.write_bytes(text.encode(errors="replace"))
            case bytes(content):
                path.write_bytes(content)
