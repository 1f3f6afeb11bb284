"""The character writers of java.io, and PrintStream.

They buffer exactly as Java's do, because a script that forgets to close a file leaves only what
had been passed on by then.
"""

from contextlib import suppress
from typing import Self

from ppl.runtime.java import charsets
from ppl.runtime.java.buffers import StringBuffer
from ppl.runtime.java.files import File
from ppl.runtime.java.floats import float_text
from ppl.runtime.java.formatter import format_text
from ppl.runtime.java.objects import to_string
from ppl.runtime.java.streams import BUFFER_SIZE, FileOutputStream, OutputStream, checked_size, span
from ppl.runtime.java.throwables import IOException


class Writer:
    def put(self, text: str) -> None:
        raise NotImplementedError

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass

    def write_unit(self, unit: int) -> None:
        self.put(chr(unit & 0xFFFF))

    def write(self, chars: str | list[str], offset: int = 0, length: int | None = None) -> None:
        part = chars[span(chars, offset, length)]
        self.put(part if isinstance(part, str) else "".join(part))

    def append(self, text: object) -> Self:
        self.put("null" if text is None else str(text))
        return self


class StringWriter(Writer):
    def __init__(self) -> None:
        self.buffer = StringBuffer()

    def __str__(self) -> str:
        return str(self.buffer)

    def put(self, text: str) -> None:
        self.buffer.append(text)


class OutputStreamWriter(Writer):
    def __init__(self, target: OutputStream, charset: str | charsets.Charset = "UTF-8") -> None:
        self._target: OutputStream | None = target
        self._charset = charsets.named(charset)
        self._buffer = bytearray()
        self._first = True
        # The first half of a surrogate pair, waiting for the second.
        self._half = ""

    def put(self, text: str) -> None:
        target = self._open()
        if self._half:
            text, self._half = self._half + text, ""
        if "\ud800" <= text[-1:] <= "\udbff":
            text, self._half = text[:-1], text[-1]
        self._encode(text, target)

    def _encode(self, text: str, target: OutputStream) -> None:
        self._buffer += self._charset.encode(text, first=self._first)
        self._first &= not text
        while len(self._buffer) > BUFFER_SIZE:
            end = BUFFER_SIZE
            while self._charset.continues(self._buffer, end):
                end -= 1
            target.put(self._buffer[:end])
            del self._buffer[:end]

    def drain(self) -> None:
        self._open().put(self._buffer)
        self._buffer = bytearray()

    def flush(self) -> None:
        self.drain()
        self._open().flush()

    def close(self) -> None:
        if target := self._target:
            self._encode(self._half, target)
            self.flush()
            self._target = None
            target.close()

    def _open(self) -> OutputStream:
        if self._target is None:
            raise IOException("Stream closed")
        return self._target


class FileWriter(OutputStreamWriter):
    def __init__(self, file: File | str, append: bool = False) -> None:
        super().__init__(FileOutputStream(file, append))


class BufferedWriter(Writer):
    def __init__(self, target: Writer, size: int = BUFFER_SIZE) -> None:
        self._target = target
        self._size = checked_size(size)
        self._pieces: list[str] = []
        self._length = 0
        self._closed = False

    def put(self, text: str) -> None:
        if self._closed:
            raise IOException("Stream closed")
        self._pieces.append(text)
        self._length += len(text)
        if self._length >= self._size:
            self._pass_on(self._length - self._length % self._size)

    def _pass_on(self, count: int) -> None:
        text = "".join(self._pieces)
        self._pieces, self._length = [text[count:]], len(text) - count
        if count:
            self._target.put(text[:count])

    def new_line(self) -> None:
        self.put("\n")

    def flush(self) -> None:
        self.put("")
        self._pass_on(self._length)
        self._target.flush()

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._pass_on(self._length)
            self._target.close()


class Printer:
    """What PrintWriter and PrintStream share. Neither ever throws an IOException."""

    def __init__(self, target: Writer, flushes: bool) -> None:
        self._writer: Writer | None = target
        self._flushes = flushes

    def print(self, value: object) -> None:
        if self._writer:
            with suppress(IOException):
                self._writer.put(_printed(value))

    def println(self, value: object = "") -> None:
        self.print(_printed(value) + "\n")
        if self._flushes:
            self.flush()

    def printf(self, template: str, arguments: list[object]) -> Self:
        self.print(format_text(template, arguments))
        if self._flushes:
            self.flush()
        return self

    def print_float(self, value: float) -> None:
        self.print(float_text(value))

    def println_float(self, value: float) -> None:
        self.println(float_text(value))

    def flush(self) -> None:
        if self._writer:
            with suppress(IOException):
                self._writer.flush()

    def close(self) -> None:
        writer, self._writer = self._writer, None
        if writer:
            with suppress(IOException):
                writer.close()


def _printed(value: object) -> str:
    return "".join(value) if type(value) is list else to_string(value)


class PrintWriter(Printer, Writer):
    def __init__(self, target: Writer | OutputStream, flushes: bool = False) -> None:
        if isinstance(target, OutputStream):
            target = BufferedWriter(OutputStreamWriter(target))
        super().__init__(target, flushes)

    def put(self, text: str) -> None:
        self.print(text)


class PrintStream(Printer, OutputStream):
    """Buffers nothing itself."""

    def __init__(self, target: OutputStream) -> None:
        self._target = target
        self._encoder = OutputStreamWriter(target)
        super().__init__(self._encoder, flushes=False)

    def put(self, data: bytes | bytearray) -> None:
        if self._writer:
            with suppress(IOException):
                self._target.put(data)

    def print(self, value: object) -> None:
        super().print(value)
        with suppress(IOException):
            self._encoder.drain()


def file_print_writer(file: File | str, charset: str = "UTF-8") -> PrintWriter:
    known = charsets.named(charset)
    return PrintWriter(BufferedWriter(OutputStreamWriter(FileOutputStream(file), known)))


def file_print_stream(file: File | str) -> PrintStream:
    return PrintStream(FileOutputStream(file))
