"""java.util.regex.Matcher."""

import re
from typing import Protocol

from ppl.runtime.java.regex.pattern import Pattern
from ppl.runtime.java.regex.tree import (
    Atomic,
    CharSet,
    Look,
    Repeat,
    Text,
    UntranslatableError,
    walk,
)
from ppl.runtime.java.throwables import (
    IllegalArgumentException,
    IllegalStateException,
    IndexOutOfBoundsException,
)


class _Buffer(Protocol):
    def append(self, text: str, /) -> object: ...


class Matcher:
    __slots__ = ("_appended", "_engine", "_failed", "_found", "_last", "_next", "pattern", "text")

    def __init__(self, pattern: Pattern, text: object) -> None:
        self.pattern = pattern
        self.text = text = str(text)
        self._engine = pattern.engine(text)
        self._found: re.Match[str] | None = None
        # Where the last match ended, and where `find` goes on.
        self._last = self._next = self._appended = 0
        self._failed = False

    def reset(self, text: object = None) -> Matcher:
        Matcher.__init__(self, self.pattern, self.text if text is None else text)
        return self

    def matches(self) -> bool:
        return self._record(self._engine.fullmatch(self.text))

    def looking_at(self) -> bool:
        return self._record(self._engine.match(self.text))

    def find(self) -> bool:
        if self._next > len(self.text):
            self._found = None
            return False
        if self._failed and self._loses_its_place() and self._engine.search(self.text, self._last):
            raise UntranslatableError("find() after a failed match")
        return self._record(self._engine.search(self.text, self._next))

    def find_from(self, start: int) -> bool:
        if not 0 <= start <= len(self.text):
            raise IndexOutOfBoundsException("Illegal start index")
        return self.reset()._record(self._engine.search(self.text, start))

    def _record(self, found: re.Match[str] | None) -> bool:
        self._found = found
        self._failed = found is None
        if found is None:
            self._next = self._last
            return False
        start, self._last = found.span()
        self._next = self._last + (start == self._last)
        return True

    def _loses_its_place(self) -> bool:
        """In these parts Java uses the position of the last match as scratch space."""
        for node in walk(self.pattern.tree.root):
            match node:
                case Repeat(Text() | CharSet(), most=None, greed="greedy"):
                    pass
                case Repeat() | Look() | Atomic():
                    return True
        return False

    def group(self, which: int | str = 0) -> str | None:
        if self._found and which in self.pattern.sure_groups:
            return self._found[which]
        return self._current("No match found")[self._number(which)]

    def start(self, which: int | str = 0) -> int:
        return self._current("No match available").start(self._number(which))

    def end(self, which: int | str = 0) -> int:
        return self._current("No match available").end(self._number(which))

    def _current(self, complaint: str) -> re.Match[str]:
        if self._found is None:
            if self._next > len(self.text):  # Java forgets only half of that match
                raise UntranslatableError("a match used after the search has ended")
            raise IllegalStateException(complaint)
        return self._found

    def _number(self, which: int | str) -> int:
        if isinstance(which, str):
            if which not in self.pattern.tree.names:
                raise IllegalArgumentException(f"No group with name <{which}>")
            which = self.pattern.tree.names[which]
        return which and self.pattern.group_number(which)

    def replace_all(self, replacement: str) -> str:
        self.reset()
        while self.find():  # scripts can see where this leaves the matcher
            self._appended = self._last
        return self.pattern.replace_all(self.text, replacement)

    def replace_first(self, replacement: str) -> str:
        self.reset().find()
        self._appended = self._last
        return self.pattern.replace_first(self.text, replacement)

    def append_replacement(self, buffer: _Buffer, replacement: str) -> Matcher:
        found = self._current("No match available")
        expanded = self.pattern.expand(found, replacement)
        if found.start() < self._appended:
            raise IndexOutOfBoundsException(
                f"start {self._appended}, end {found.start()}, length {len(self.text)}"
            )
        buffer.append(self.text[self._appended : found.start()] + expanded)
        self._appended = found.end()
        return self

    def append_tail(self, buffer: _Buffer) -> _Buffer:
        buffer.append(self.text[self._appended :])
        return buffer
