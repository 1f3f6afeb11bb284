"""Prints a job's frozen dataclasses as the Python source that builds them again.

Text reaches the source only through `repr`, so no name or script can become code.
"""

import dataclasses
import enum
import json
import keyword
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

_WIDTH = 100


@dataclass(frozen=True)
class _Brackets:
    opening: str
    # Each with the keyword or key that goes before it.
    items: list[tuple[str, _Brackets | str]]
    closing: str
    separator: str = ","

    def flat(self, room: int) -> str | None:
        text = self.opening
        for number, (label, item) in enumerate(self.items):
            text += f"{self.separator} " * (number > 0) + label
            inner = item if isinstance(item, str) else item.flat(room - len(text))
            if inner is None or len(text := text + inner) > room:
                return None
        one_tuple = self.opening == "(" and len(self.items) == 1
        text += self.separator * one_tuple + self.closing
        return text if len(text) <= room or not self.items else None


def _lines(item: _Brackets | str, indent: str, before: str, after: str) -> Iterator[str]:
    room = _WIDTH - len(indent + before + after)
    flat = item if isinstance(item, str) else item.flat(room)
    if flat is not None or isinstance(item, str):
        yield f"{indent}{before}{flat}{after}"
        return
    yield f"{indent}{before}{item.opening}"
    for label, inner in item.items:
        yield from _lines(inner, f"{indent}    ", label, item.separator)
    yield f"{indent}{item.closing}{after}"


def _quoted(text: str) -> str:
    return (
        json.dumps(text, ensure_ascii=False)
        if text.isprintable() and '"' not in text
        else repr(text)
    )


def _is_default(field: dataclasses.Field[Any], value: object) -> bool:
    default = (
        field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
    )
    return type(default) is type(value) and default == value


class Names:
    """Hands out identifiers that look like the given names, each only once."""

    def __init__(self, *taken: str) -> None:
        self._taken = {name.lower() for name in taken}

    def new(self, wanted: str) -> str:
        stem = re.sub(r"\W+", "_", wanted, flags=re.ASCII).strip("_")[-60:] or "unnamed"
        stem = f"_{stem}" if stem[0].isdigit() else stem + "_" * keyword.iskeyword(stem)
        name, number = stem, 1
        # They also name files, and some file systems ignore case.
        while name.lower() in self._taken:
            number += 1
            name = f"{stem}_{number}"
        self._taken.add(name.lower())
        return name


class Printer:
    """Writes one module. `special` may give the expression for a value, or for a named field."""

    def __init__(self, names: Names, special: Callable[[str, object], str | None]) -> None:
        self._names, self._special = names, special
        self._classes: dict[type, str] = {}

    def assignment(self, name: str, value: object) -> str:
        return "\n".join(_lines(self._plain(value), "", f"{name} = ", ""))

    def imports(self) -> list[str]:
        modules = defaultdict(list)
        for cls, name in self._classes.items():
            modules[cls.__module__].append(
                name if name == cls.__name__ else f"{cls.__name__} as {name}"
            )
        lines: list[str] = []
        for module, names in sorted(modules.items()):
            listing = _Brackets("(", [("", name) for name in sorted(names)], ")")
            line = f"from {module} import {', '.join(sorted(names))}"
            lines += (
                [line] if len(line) <= _WIDTH else _lines(listing, "", f"from {module} import ", "")
            )
        return lines

    def _class(self, value: object) -> str:
        if type(value) not in self._classes:
            self._classes[type(value)] = self._names.new(type(value).__name__)
        return self._classes[type(value)]

    def _expression(self, value: object, field: str = "") -> _Brackets | str:
        return self._special(field, value) or self._plain(value)

    def _items(self, opening: str, values: Any, closing: str) -> _Brackets:
        return _Brackets(opening, [("", self._expression(value)) for value in values], closing)

    def _plain(self, value: Any) -> _Brackets | str:
        match value:
            case enum.Flag():
                names = [str(member.name) for member in value]
                return (
                    " | ".join(f"{self._class(value)}.{n}" for n in names)
                    or f"{self._class(value)}(0)"
                )
            case enum.Enum():
                return f"{self._class(value)}.{value.name}"
            case str() if len(lines := value.splitlines(keepends=True)) > 1 and len(value) > 40:
                return _Brackets("(", [("", _quoted(line)) for line in lines], ")", "")
            case str():
                return _quoted(value)
            case float() if not math.isfinite(value):
                return f'float("{value}")'
            case None | bool() | int() | float() | bytes():
                return repr(value)
            case tuple() if hasattr(value, "_fields"):
                return self._items(f"{self._class(value)}(", value, ")")
            case tuple():
                return self._items("(", value, ")")
            case list():
                return self._items("[", value, "]")
            case frozenset():
                return self._items("frozenset([", sorted(value), "])")
            case Mapping():
                pairs = [
                    (f"{_quoted(k) if isinstance(k, str) else ascii(k)}: ", self._expression(v))
                    for k, v in value.items()
                ]
                return _Brackets("{", pairs, "}")
        return self._call(value)

    def _call(self, value: Any) -> _Brackets:
        """Required fields at the start go by position, while they are few enough to be plain."""
        arguments: list[tuple[str, _Brackets | str]] = []
        fields = [field for field in dataclasses.fields(value) if field.init]
        by_position = True
        for number, field in enumerate(fields):
            content = getattr(value, field.name)
            optional = (
                field.default is not dataclasses.MISSING
                or field.default_factory is not dataclasses.MISSING
            )
            by_position &= not (field.kw_only or optional) and (number == 0 or len(fields) <= 3)
            if not _is_default(field, content):
                label = "" if by_position else f"{field.name}="
                arguments.append((label, self._expression(content, field.name)))
        return _Brackets(f"{self._class(value)}(", arguments, ")")
