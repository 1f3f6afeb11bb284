"""StringBuffer and StringBuilder."""

import io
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


class Buffer(io.StringIO):
    """Its position is always its end, so `write` appends and `tell` is the length."""

    __str__ = io.StringIO.getvalue

    def start(self, first: object) -> Self:
        """Takes the first text, or a capacity."""
        if not isinstance(first, int):
            return self.append(first)
        if first < 0:
            raise NegativeArraySizeException(str(first))
        return self

    def append(self, value: object) -> Self:
        self.write(to_string(value))
        return self

    def append_float(self, value: float) -> Self:
        return self.append(float_text(value))

    def append_chars(self, units: list[str], offset: int, count: int) -> Self:
        if not 0 <= offset <= offset + count <= len(units):
            reason = f"start {offset}, end {offset + count}, length {len(units)}"
            raise IndexOutOfBoundsException(reason)
        return self.append("".join(units[offset : offset + count]))

    def insert(self, offset: int, value: object) -> Self:
        if not 0 <= offset <= self.tell():
            raise StringIndexOutOfBoundsException(f"offset {offset}, length {self.tell()}")
        return self.replace(offset, offset, to_string(value))

    def _check_index(self, index: int) -> None:
        if not 0 <= index < self.tell():
            raise StringIndexOutOfBoundsException(f"index {index}, length {self.tell()}")

    def char_at(self, index: int) -> str:
        self._check_index(index)
        return self.substring(index, index + 1)

    def set_char_at(self, index: int, unit: str) -> None:
        self._check_index(index)
        self.seek(index)
        self.write(unit)
        self.seek(0, io.SEEK_END)

    def delete_char_at(self, index: int) -> Self:
        self._check_index(index)
        return self.replace(index, index + 1)

    def replace(self, start: int, end: int, text: str = "") -> Self:
        end = min(end, self.tell())
        self._check_range(start, end)
        rest = self.substring(end)
        self.set_length(start)
        return self.append(text + rest)

    def _check_range(self, start: int, end: int) -> None:
        if not 0 <= start <= end <= self.tell():
            raise StringIndexOutOfBoundsException(f"start {start}, end {end}, length {self.tell()}")

    def substring(self, start: int, end: int | None = None) -> str:
        end = self.tell() if end is None else end
        self._check_range(start, end)
        self.seek(start)
        text = self.read(end - start)
        self.seek(0, io.SEEK_END)
        return text

    def set_length(self, length: int) -> None:
        if length < 0:
            raise StringIndexOutOfBoundsException(f"String index out of range: {length}")
        self.write("\0" * (length - self.tell()))
        self.seek(self.truncate(length))

    def reverse(self) -> Self:
        return self.replace(0, self.tell(), to_units(from_units(str(self))[::-1]))

    def index_of(self, part: str, start: int = 0) -> int:
        return strings.index_of(str(self), part, start)


class StringBuffer(Buffer):
    pass


class StringBuilder(Buffer):
    pass


def new_buffer(start: object) -> StringBuffer:
    return StringBuffer().start(start)


def new_builder(start: object) -> StringBuilder:
    return StringBuilder().start(start)
