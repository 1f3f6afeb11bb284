"""What every Java object can do."""

from typing import Any

from ppl.runtime.java.floats import double_text
from ppl.runtime.java.integers import int32


def to_string(value: object) -> str:
    """The text of an object, null, a boolean, a whole number or a double."""
    kind = type(value)
    if kind is bool:
        return "true" if value else "false"
    if kind is float:
        return double_text(value)  # type: ignore[arg-type]
    return "null" if value is None else str(value)


def concatenate(left: object, right: object) -> str:
    return to_string(left) + to_string(right)


def hash_code(value: Any) -> int:
    if type(value) is str:
        code = 0
        for unit in value:
            code = code * 31 + ord(unit) & 0xFFFFFFFF
        return int32(code)
    if type(value) is int:
        return value
    return 0 if value is None else int(value.hash_code())


def compare(first: Any, second: Any) -> int:
    return int(first > second) - int(first < second)
