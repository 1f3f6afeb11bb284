"""StringBuffer and StringBuilder."""

from __future__ import annotations

from typing import Self

from ppl.runtime.java import strings
from ppl.runtime.java.floats import float_text
from ppl.runtime.java.objects import to_string
from ppl.runtime.java.throwables import (
    IndexOutOfBoundsException,
    NegativeArraySizeException,
    StringIndexOutOfBoundsException,
)
from ppl.runtime.java.utf16 import from_units, to_units


class Buffer:
    __slots__ = ("length", "parts")

    def __init__(self, start: object = 0) -> None:
        """Takes the first text, or a capacity."""
        if isinstance(start, int) and start < 0:
            raise NegativeArraySizeException(str(start))
        self._set("" if isinstance(start, int) else str(start))

    def _set(self, text: str) -> Self:
        self.parts, self.length = [text], len(text)
        return self

    def __str__(self) -> str:
        if len(self.parts) > 1:
            self.parts = ["".join(self.parts)]
        return self.parts[0]

    def append(self, text: str) -> Self:
        self.parts.append(text)
        self.length += len(text)
        return self

    def append_value(self, value: object) -> Self:
        return self.append(to_string(value))

    def append_float(self, value: float) -> Self:
        return self.append(float_text(value))

    def append_chars(self, units: list[str], offset: int, count: int) -> Self:
        if not 0 <= offset <= offset + count <= len(units):
            reason = f"start {offset}, end {offset + count}, length {len(units)}"
            raise IndexOutOfBoundsException(reason)
        return self.append("".join(units[offset : offset + count]))

    def insert(self, offset: int, value: object) -> Self:
        if not 0 <= offset <= self.length:
            raise StringIndexOutOfBoundsException(f"offset {offset}, length {self.length}")
        return self.replace(offset, offset, to_string(value))

    def _check_index(self, index: int) -> None:
        if not 0 <= index < self.length:
            raise StringIndexOutOfBoundsException(f"index {index}, length {self.length}")

    def _check_range(self, start: int, end: int) -> None:
        if not 0 <= start <= end <= self.length:
            raise StringIndexOutOfBoundsException(f"start {start}, end {end}, length {self.length}")

    def char_at(self, index: int) -> str:
        self._check_index(index)
        return str(self)[index]

    def set_char_at(self, index: int, unit: str) -> Self:
        self._check_index(index)
        return self.replace(index, index + 1, unit)

    def delete_char_at(self, index: int) -> Self:
        return self.set_char_at(index, "")

    def replace(self, start: int, end: int, text: str = "") -> Self:
        self._check_range(start, min(end, self.length))
        old = str(self)
        return self._set(old[:start] + text + old[end:])

    def substring(self, start: int, end: int | None = None) -> str:
        self._check_range(start, self.length if end is None else end)
        return str(self)[start:end]

    def set_length(self, length: int) -> None:
        if length < 0:
            raise StringIndexOutOfBoundsException(f"String index out of range: {length}")
        self._set(str(self)[:length].ljust(length, "\0"))

    def reverse(self) -> Self:
        return self._set(to_units(from_units(str(self))[::-1]))

    def index_of(self, part: str, start: int = 0) -> int:
        return strings.index_of(str(self), part, start)


class StringBuffer(Buffer):
    __slots__ = ()


class StringBuilder(Buffer):
    __slots__ = ()
