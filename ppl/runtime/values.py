"""Taverna's values: text, bytes, errors, and lists of them. Depths are static, not stored."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Error:
    """Stands where a leaf or a list could not be produced."""

    message: str
    # Iterating into an error gives a one-item list. This counts how often that has happened, so
    # that a list which nobody changed can turn back into the error that it was.
    opened: int = 0


type Value = str | bytes | Error | list[Value]


def first_error(value: Value) -> Error | None:
    """The first error at any depth of `value`."""
    if isinstance(value, Error):
        return value
    if isinstance(value, list):
        for item in value:
            if type(item) is not str and (error := first_error(item)):
                return error
    return None


def leaves(value: Value) -> Iterator[str | bytes | Error]:
    if isinstance(value, list):
        for item in value:
            yield from leaves(item)
    else:
        yield value


def as_text(data: bytes) -> str | bytes:
    """Bytes that are valid UTF-8 equal that text: a port that wants bytes gets the same back."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data


def wrap(value: Value, levels: int) -> Value:
    for _ in range(levels):
        value = [value]
    return value


def to_json(value: Value) -> Any:
    """The JSON form that users see. Bytes that are valid UTF-8 are written as text."""
    match value:
        case str():
            return value
        case list():
            return [to_json(item) for item in value]
        case Error():
            return {"error": value.message}
    text = as_text(value)
    return text if isinstance(text, str) else {"base64": base64.b64encode(value).decode()}


def from_json(data: Any) -> Value:
    """The inverse of `to_json` and `to_stored`. Raises ValueError for what is no Taverna value."""
    match data:
        case str():
            return data
        case list():
            return [from_json(item) for item in data]
        case {"error": str(message), "opened": int(opened)}:
            return Error(message, opened)
        case {"error": str(message)}:
            return Error(message)
        case {"base64": str(encoded)}:
            return base64.b64decode(encoded, validate=True)
    raise ValueError(
        f'{data!r:.60} is not a value: use text in quotes, a list, {{"base64": ...}} '
        'or {"error": ...}'
    )


def to_stored(value: Value) -> Any:
    """Like `to_json`, but bytes stay bytes and errors stay as they are. Run folders use it."""
    match value:
        case str():
            return value
        case list():
            return [to_stored(item) for item in value]
        case Error():
            return {"error": value.message, "opened": value.opened}
    return {"base64": base64.b64encode(value).decode()}
