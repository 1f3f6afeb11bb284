"""A compiled pattern, with Java's rules for finding, splitting and replacing."""

import functools
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import cast

lazy import regex

from ppl.runtime.java.regex import limits, sets
from ppl.runtime.java.regex.parser import parse
from ppl.runtime.java.regex.render import Alphabet, needs_regex_package, render
from ppl.runtime.java.regex.tree import (
    Alternation,
    Anchor,
    BackReference,
    CharSet,
    Repeat,
    Text,
    UntranslatableError,
    walk,
    width,
)
from ppl.runtime.java.throwables import IllegalArgumentException, IndexOutOfBoundsException
from ppl.runtime.java.utf16 import has_surrogates

_REPLACEMENT = re.compile(r"([^\\$]+)|\\(.)|\$([0-9])|\$\{([a-zA-Z][a-zA-Z0-9]*)\}", re.DOTALL)


class Pattern:
    """All strings hold one character for each UTF-16 unit."""

    def __init__(self, source: str, flags: int = 0) -> None:
        self.source = source
        self.flags = flags
        self.tree = parse(source, flags)
        self.unsure_groups = limits.check(self.tree.root)
        self.sure_groups = set(range(self.tree.groups + 1)).difference(self.unsure_groups)
        # The text that the pattern stands for, if it is no more than that.
        self.literal: str | None = None
        match self.tree.root:
            case Text(text) if text and max(text) <= "\uffff":
                self.literal = text
            case CharSet(((low, high),)) if low == high < 0xD800:
                self.literal = chr(low)
        self._may_be_empty = width(self.tree.root)[0] == 0
        self._may_prefer_shorter = any(
            isinstance(node, Alternation | BackReference)
            or (isinstance(node, Repeat) and node.greed == "lazy")
            for node in walk(self.tree.root)
        )
        self._has_boundary = any(
            node in (Anchor.BOUNDARY, Anchor.NO_BOUNDARY) for node in walk(self.tree.root)
        )
        self._ascii: re.Pattern[str] | None = None
        self._engines: dict[Alphabet, re.Pattern[str]] = {}
        self._replacement: tuple[str, tuple[str | int, ...]] = "", ()

    def __str__(self) -> str:
        return self.source

    def engine(self, text: str) -> re.Pattern[str]:
        """The Python pattern whose `search`, `match` and `fullmatch` are Java's on this text."""
        if text.isascii():
            if self._ascii is None:
                self._ascii = self._compiled(Alphabet.ASCII)
            return self._ascii
        unusual = has_surrogates(text) or (self._has_boundary and _marks().search(text))
        alphabet = Alphabet.ANY if unusual else Alphabet.PLAIN
        if alphabet not in self._engines:
            self._engines[alphabet] = self._compiled(alphabet)
        return self._engines[alphabet]

    def _compiled(self, alphabet: Alphabet) -> re.Pattern[str]:
        source = render(self.tree, alphabet)
        if not needs_regex_package(self.tree, alphabet):
            return re.compile(source, re.ASCII)
        return cast("re.Pattern[str]", regex.compile(source, regex.ASCII | regex.VERSION0))

    def matches(self, text: str) -> bool:
        return self.engine(text).fullmatch(text) is not None

    def find_all(self, text: str) -> Iterator[re.Match[str]]:
        """What successive calls of `Matcher.find` give."""
        engine = self.engine(text)
        return _stepping(engine, text) if self._must_step(text) else engine.finditer(text)

    def _must_step(self, text: str) -> bool:
        """After an empty match Java moves on by one unit. Python first tries for a longer match."""
        return self._may_be_empty and (self._may_prefer_shorter or has_surrogates(text))

    def split(self, text: str, limit: int = 0) -> list[str]:
        if limit == 1 or not text:
            return [text]
        if self.literal:
            pieces = text.split(self.literal, limit - 1)
        elif self._may_be_empty or self.tree.groups:
            cuts = (found.span() for found in self.find_all(text) if found.end())
            pieces, position = [], 0
            for start, end in islice(cuts, limit - 1 if limit > 0 else None):
                pieces.append(text[position:start])
                position = end
            pieces.append(text[position:])
        else:
            pieces = self.engine(text).split(text, limit - 1 if limit > 0 else 0)
        if not limit:
            while pieces and not pieces[-1]:
                pieces.pop()
        return pieces

    def replace_all(self, text: str, replacement: str) -> str:
        plain = "$" not in replacement and "\\" not in replacement
        if plain and self.literal:
            return text.replace(self.literal, replacement)
        if plain and not self._must_step(text):
            return self.engine(text).sub(replacement, text)
        pieces: list[str] = []
        position = 0
        for found in self.find_all(text):
            pieces += text[position : found.start()], self.expand(found, replacement)
            position = found.end()
        return "".join(pieces) + text[position:]

    def replace_first(self, text: str, replacement: str) -> str:
        if found := self.engine(text).search(text):
            return text[: found.start()] + self.expand(found, replacement) + text[found.end() :]
        return text

    def expand(self, found: re.Match[str], replacement: str) -> str:
        """As in Java, a faulty replacement goes unnoticed until something matches."""
        known, parts = self._replacement
        if known != replacement:
            parts = tuple(self.replacement_parts(replacement))
            self._replacement = replacement, parts
        return "".join([part if isinstance(part, str) else found[part] or "" for part in parts])

    def replacement_parts(self, replacement: str) -> Iterator[str | int]:
        """Plain text and group numbers."""
        position = 0
        while position < len(replacement):
            part = _REPLACEMENT.match(replacement, position)
            if not part:
                raise IllegalArgumentException(_replacement_fault(replacement[position:]))
            position = part.end()
            plain, escaped, digits, name = part.groups()
            if digits:
                # Digits belong to the number for as long as such a group exists.
                while "0" <= (digit := replacement[position : position + 1]) <= "9":
                    if int(digits + digit) > self.tree.groups:
                        break
                    digits += digit
                    position += 1
                yield self.group_number(int(digits))
            elif name:
                if name not in self.tree.names:
                    raise IllegalArgumentException(f"No group with name {{{name}}}")
                yield self.group_number(self.tree.names[name])
            else:
                yield plain or escaped

    def group_number(self, number: int) -> int:
        """`number`, if the text of that group can be given."""
        if not 0 <= number <= self.tree.groups:
            raise IndexOutOfBoundsException(f"No group {number}")
        if number in self.unsure_groups:
            raise UntranslatableError(f"group {number}, which Java may leave stale")
        return number


def _replacement_fault(rest: str) -> str:
    if rest == "\\":
        return "character to be escaped is missing"
    if rest == "$":
        return "Illegal group reference: group index is missing"
    if not (name := re.match(r"\$\{([a-zA-Z0-9]*)(\}?)", rest)):
        return "Illegal group reference"
    if not name[1]:
        return "named capturing group has 0 length name"
    if not name[2]:
        return "named capturing group is missing trailing '}'"
    return f"capturing group name {{{name[1]}}} starts with digit character"


def _stepping(engine: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    position = 0
    while position <= len(text) and (found := engine.search(text, position)):
        yield found
        start, end = found.span()
        position = end + (start == end)


@functools.cache
def _marks() -> re.Pattern[str]:
    members = "".join(f"{chr(low)}-{chr(high)}" for low, high in sets.category("Mn"))
    return re.compile(f"[{members}]")


compile_pattern: Callable[..., Pattern] = functools.lru_cache(maxsize=512)(Pattern)


def obstacle(source: str, flags: int = 0, *, groups: bool = True) -> str | None:
    """Why some text could make this pattern untranslatable, if any could.

    Pass `groups=False` if only whole matches are used. Raises PatternSyntaxError.
    """
    try:
        pattern = compile_pattern(source, flags)
        render(pattern.tree, Alphabet.ANY)
        for number in pattern.unsure_groups if groups else ():
            pattern.group_number(number)
    except UntranslatableError as error:
        return error.construct
    return None
