"""The character readers of java.io."""

import codecs
import re

from ppl.runtime.java import charsets
from ppl.runtime.java.files import File
from ppl.runtime.java.streams import BUFFER_SIZE, FileInputStream, InputStream, checked_size, span
from ppl.runtime.java.throwables import IOException
from ppl.runtime.java.utf16 import to_units

_LINE = re.compile(r"([^\r\n]*)(\r\n?|\n|)")


class Reader:
    """Holds a piece of the text, and fetches the next when that is used up."""

    def __init__(self, text: str = "") -> None:
        self._text = text
        self._position = 0
        self._closed = False

    def _fetch(self) -> str:
        return ""

    def _has_more(self) -> bool:
        if self._position < len(self._text):
            return True
        self._check_open()
        self._text, self._position = self._fetch(), 0
        return bool(self._text)

    def _check_open(self) -> None:
        if self._closed:
            raise IOException("Stream closed")

    def take(self, limit: int) -> str:
        """Up to `limit` characters, and none only at the end."""
        if not self._has_more():
            return ""
        text = self._text[self._position : self._position + limit]
        self._position += len(text)
        return text

    def read(self) -> int:
        if self._position < len(self._text) or self._has_more():
            self._position += 1
            return ord(self._text[self._position - 1])
        return -1

    def read_into(self, array: list[str], offset: int = 0, length: int | None = None) -> int:
        self._check_open()
        part = span(array, offset, length)
        end = offset
        while end < part.stop and (text := self.take(part.stop - end)):
            array[end : end + len(text)] = text
            end += len(text)
        return end - offset or (-1 if part.stop > offset else 0)

    def read_rest(self) -> str:
        return "".join(iter(lambda: self.take(1 << 30), ""))

    def ready(self) -> bool:
        return self._has_more()

    def close(self) -> None:
        self._text = ""
        self._closed = True


class StringReader(Reader):
    def ready(self) -> bool:
        self._check_open()
        return True


class InputStreamReader(Reader):
    def __init__(self, source: InputStream, charset: str | charsets.Charset = "UTF-8") -> None:
        super().__init__()
        self._source = source
        self._charset = charsets.named(charset)
        self._decoder: codecs.IncrementalDecoder | None = None

    def _fetch(self) -> str:
        while True:
            data = self._source.take(BUFFER_SIZE)
            if self._decoder is None:
                self._decoder = self._charset.decoder(data)
            if (text := self._decoder.decode(data, final=not data)) or not data:
                return to_units(text)

    def close(self) -> None:
        super().close()
        self._source.close()


class FileReader(InputStreamReader):
    def __init__(self, file: File | str) -> None:
        super().__init__(FileInputStream(file))


class BufferedReader(Reader):
    def __init__(self, source: Reader, size: int = BUFFER_SIZE) -> None:
        super().__init__()
        self._source = source
        self._size = checked_size(size)

    def _fetch(self) -> str:
        return self._source.take(self._size)

    def read_line(self) -> str | None:
        start = self._position
        end = self._text.find("\n", start)
        if end >= 0 and "\r" not in (line := self._text[start:end]):
            self._position = end + 1
            return line
        return self._read_awkward_line()

    def _read_awkward_line(self) -> str | None:
        """One that ends in CR, or beyond the piece in hand."""
        pieces = []
        while self._has_more():
            found = _LINE.match(self._text, self._position)
            assert found
            pieces.append(found[1])
            self._position = found.end()
            if found[2] == "\r" and self._has_more() and self._text[self._position] == "\n":
                self._position += 1
            if found[2]:
                break
        return "".join(pieces) if pieces else None

    def ready(self) -> bool:
        self._check_open()
        return self._position < len(self._text) or self._source.ready()

    def close(self) -> None:
        super().close()
        self._source.close()
