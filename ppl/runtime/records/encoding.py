"""Records as JSON and as lines of text."""

import dataclasses
import json
from collections.abc import Mapping, Set
from typing import Any

from ppl.runtime.errors import RunError
from ppl.runtime.values import to_json


def as_dict(value: Any) -> dict[Any, Any] | None:
    """The fields of a mapping or a dataclass."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return dict(value) if isinstance(value, Mapping) else None


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return to_json(value)
    if (fields := as_dict(value)) is not None:
        return fields
    if isinstance(value, Set):
        return sorted(value)
    # NumPy's values, dates, and pysam's reads.
    for method in ("tolist", "isoformat", "to_string"):
        if hasattr(value, method):
            return getattr(value, method)()
    if type(value).__str__ is object.__str__:  # type: ignore[comparison-overlap]
        raise RunError(
            f"a {type(value).__name__} cannot be saved. Map it to text, a list or a dict."
        )
    return str(value).removesuffix("\n")


_encode = json.JSONEncoder(ensure_ascii=False, default=_plain).encode


def as_json(record: Any) -> str:
    try:
        return _encode(record)
    except (TypeError, ValueError) as error:
        raise RunError(f"{record!r:.80} cannot be saved as JSON: {error}") from None


def as_line(record: Any) -> str:
    """Text stays as it is, and a tuple's items are separated by tabs."""
    if isinstance(record, str):
        return record
    if isinstance(record, tuple):
        return "\t".join(map(as_line, record))
    if record is None or isinstance(record, int | float | list | dict | Set):
        return as_json(record)
    return as_line(_plain(record))


def utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        near = text[max(error.start - 30, 0) : error.end + 30]
        raise RunError(f"{near!r} cannot be saved as text: it holds a lone surrogate") from None
