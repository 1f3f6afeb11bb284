"""Taverna's values as a script sees them, and what its variables give to the output ports."""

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


def to_list(items: list[Any], depth: int = 1) -> ArrayList:
    if depth > 1:
        return ArrayList([to_list(item, depth - 1) for item in items])
    for item in items:
        if not item.isascii():
            return ArrayList(map(to_units, items))
    return ArrayList(items)


def to_byte_arrays(items: list[Any], depth: int) -> ArrayList:
    return ArrayList(
        bytearray(item) if depth == 1 else to_byte_arrays(item, depth - 1) for item in items
    )


def from_strings(strings: Iterable[Any], depth: int = 1) -> list[Any]:
    """For a value that is known to be lists of strings, nested as deeply as its port."""
    if depth > 1:
        return [from_strings(item, depth - 1) for item in strings]
    items = [*strings]
    for item in items:
        if not item.isascii():
            return list(map(from_units, items))
    return items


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
        return [
            from_units(item)
            if depth == 1 and type(item) is str
            else _convert(item, depth - 1, port)
            for item in value
        ]
    if isinstance(value, bytearray):
        return bytes(value)
    if hasattr(value, "content"):
        try:
            return bytes(value.content())
        except Throwable as error:
            return Error(from_units(str(error)))
    kind = "null" if value is None else f"a {type(value).__name__}"
    raise ActivityError(f"output {port} holds {kind}, which is no Taverna value")
