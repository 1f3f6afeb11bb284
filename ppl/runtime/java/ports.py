"""Taverna's values as a script sees them, and what its variables give to the output ports."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ppl.runtime.activities.base import ActivityError
from ppl.runtime.java.containers import Collection
from ppl.runtime.java.failures import VOID
from ppl.runtime.java.lists import ArrayList
from ppl.runtime.java.objects import to_string
from ppl.runtime.java.throwables import Throwable
from ppl.runtime.java.utf16 import from_units, to_units
from ppl.runtime.values import Error, Value


def variable_name(port: str) -> str:
    """An input port's name loses all but letters, digits and underscores."""
    return "".join(c for c in port if c.isalpha() or c.isdecimal() or c == "_")


def _is_ascii(strings: list[str]) -> bool:
    return all(map(str.isascii, strings))


def to_list(items: list[Any], depth: int) -> ArrayList:
    if depth > 1:
        return ArrayList([to_list(item, depth - 1) for item in items])
    if items and isinstance(items[0], bytes):
        return ArrayList(map(bytearray, items))
    return ArrayList(items if _is_ascii(items) else map(to_units, items))


def from_strings(strings: Iterable[str]) -> list[Any]:
    items = list(strings)
    return items if _is_ascii(items) else list(map(from_units, items))


def from_value(value: object, depth: int, port: str) -> Value:
    if value is None or value is VOID:
        return Error(f"No value produced for output variable {port}")
    return _convert(value, depth, port)


def _convert(value: Any, depth: int, port: str) -> Value:
    if isinstance(value, Throwable):
        return Error(from_units(str(value)))
    if value is not None and isinstance(value, Collection | list) != (depth > 0):
        wrong = "shallow" if depth else "deep"
        raise ActivityError(f"the value of output {port} is too {wrong} for its depth")
    if isinstance(value, str | int | float):
        return from_units(to_string(value))
    if isinstance(value, Collection | list):
        items = list(value)
        if depth == 1 and set(map(type, items)) == {str}:
            return from_strings(items)
        return [_convert(item, depth - 1, port) for item in items]
    if isinstance(value, bytearray):
        return bytes(value)
    if hasattr(value, "content"):
        try:
            return bytes(value.content())
        except Throwable as error:
            return Error(from_units(str(error)))
    kind = "null" if value is None else f"a {type(value).__name__}"
    raise ActivityError(f"output {port} holds {kind}, which is no Taverna value")
