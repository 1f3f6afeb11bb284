"""StringTokenizer and Scanner."""

import re
from contextlib import closing
from functools import lru_cache

from ppl.runtime.java.characters import WHITE_SPACE
from ppl.runtime.java.failures import Unsupported
from ppl.runtime.java.iterators import Iterator
from ppl.runtime.java.throwables import IllegalStateException, NoSuchElementException
from ppl.runtime.java.utf16 import from_units, has_surrogates, to_units
lazy from ppl.runtime.java.files import File
lazy from ppl.runtime.java.streams import FileInputStream

_LINE = re.compile("([^\n\r\x85\u2028\u2029]*)(?:\r\n|.|$)", re.DOTALL)


@lru_cache(256)
def _token_pattern(delimiters: str, kept: bool) -> re.Pattern[str]:
    if not delimiters:
        return re.compile(".+", re.DOTALL)
    return re.compile(f"[^{re.escape(delimiters)}]+" + "|." * kept, re.DOTALL)


class StringTokenizer(Iterator):
    def __init__(self, text: str, delimiters: str = " \t\n\r\f", kept: bool = False) -> None:
        if has_surrogates(delimiters):
            found = _token_pattern(from_units(delimiters), kept).findall(from_units(text))
            found = [to_units(token) for token in found]
        else:
            found = _token_pattern(delimiters, kept).findall(text)
        self.remaining: list[str] = found[::-1]

    def has_next(self) -> bool:
        return bool(self.remaining)

    def next(self) -> str:
        if not self.remaining:
            raise NoSuchElementException
        return self.remaining.pop()


class Scanner:
    """Reads lines, and tokens between white space."""

    def __init__(self, text: str) -> None:
        self.text: str | None = text
        self.position = 0

    def _open_text(self) -> str:
        if self.text is None:
            raise IllegalStateException("Scanner closed")
        return self.text

    def _token(self) -> re.Match[str] | None:
        return _token_pattern(WHITE_SPACE, False).search(self._open_text(), self.position)

    def has_next(self) -> bool:
        return self._token() is not None

    def next(self) -> str:
        if not (token := self._token()):
            self.position = len(self._open_text())
            raise NoSuchElementException
        self.position = token.end()
        return token[0]

    def has_next_line(self) -> bool:
        return self.position < len(self._open_text())

    def next_line(self) -> str:
        line = _LINE.match(self._open_text(), self.position)
        if not line or not self.has_next_line():
            raise NoSuchElementException("No line found")
        self.position = line.end()
        return line[1]

    def close(self) -> None:
        self.text = None


def scan_file(file: File) -> Scanner:
    with closing(FileInputStream(file)) as stream:
        try:
            return Scanner(to_units(stream.read_all().decode()))
        except UnicodeDecodeError:
            # Java stops silently, somewhere in the buffer before the first bad byte.
            raise Unsupported("a Scanner on a file that is not UTF-8") from None
