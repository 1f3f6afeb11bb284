"""The lower half of the parser: characters, escapes and character classes."""

import re
from typing import NoReturn

from ppl.runtime.java.regex import sets
from ppl.runtime.java.regex.tree import PatternSyntaxError, Ranges, UntranslatableError
from ppl.runtime.java.utf16 import to_units

UNIX_LINES, CASE_INSENSITIVE, COMMENTS, MULTILINE = 1, 2, 4, 8
LITERAL, DOTALL, UNICODE_CASE, CANON_EQ, UNICODE_CHARACTER_CLASS = 16, 32, 64, 128, 256

_CONTROLS = {"a": 7, "e": 27, "f": 12, "n": 10, "r": 13, "t": 9}
_NUMBERED = re.compile(
    r"0(?P<octal>[0-3][0-7]{2}|[0-7]{1,2})"
    r"|u(?P<high>[dD][89abAB][0-9a-fA-F]{2})\\u(?P<low>[dD][c-fC-F][0-9a-fA-F]{2})"
    r"|x[0-9a-fA-F]{2}|x\{[0-9a-fA-F]+\}|u[0-9a-fA-F]{4}"
)
_PROPERTY = re.compile(r"\{([^}]+)\}|([^{])")
_COMMENT = re.compile(r"(?:[ \t-\r]|#[^\0\n\r\x85\u2028\u2029]*)*")
_UNIX_COMMENT = re.compile(r"(?:[ \t-\r]|#[^\0\n]*)*")


class Scanner:
    def __init__(self, text: str, flags: int) -> None:
        self.text = text
        self.position = 0
        self.flags = flags
        self.skips_pairs = False

    def fail(self, reason: str, offset: int = -1) -> NoReturn:
        # With (?x), Java allows space inside tokens where this parser does not.
        if self.flags & COMMENTS:
            raise UntranslatableError(f"{reason.lower()} under (?x)")
        index = min(self.position, len(self.text)) + offset
        place = f" near index {index}" if index >= 0 else ""
        caret = f"\n{' ' * index}^" if 0 <= index < len(self.text) else ""
        raise PatternSyntaxError(to_units(f"{reason}{place}\n{self.text}{caret}"))

    def peek(self) -> str:
        """The next significant character, or "" at the end."""
        if self.flags & COMMENTS:
            self.scan(_UNIX_COMMENT if self.flags & UNIX_LINES else _COMMENT)
        return self.text[self.position : self.position + 1]

    def take(self) -> str:
        """The next character, even if it is space."""
        self.position += 1
        return self.text[self.position - 1 : self.position]

    def accept(self, expected: str) -> bool:
        found = self.text.startswith(expected, self.position)
        self.position += len(expected) * found
        return found

    def scan(self, token: re.Pattern[str]) -> re.Match[str] | None:
        if found := token.match(self.text, self.position):
            self.position = found.end()
        return found

    def refuse_digit_after_space(self) -> None:
        if self.flags & COMMENTS and self.peek().isdigit():
            raise UntranslatableError("a digit after a numbered escape under (?x)")

    def escape(self) -> int | Ranges:
        """The character or the set that follows a backslash."""
        if found := self.scan(_NUMBERED):
            return self._numbered(found)
        letter = self.take()
        if letter in _CONTROLS:
            return _CONTROLS[letter]
        if letter.isascii() and (ranges := sets.ESCAPES.get(letter.lower())):
            return self.negated(ranges) if letter.isupper() else ranges
        if letter in ("p", "P"):
            return self.negated(self._property()) if letter == "P" else self._property()
        if letter == "c" and self.peek():
            return ord(self.take()) ^ 64
        if letter == "N":
            raise UntranslatableError(r"\N{name}")
        if not letter:
            self.fail("Unexpected internal error", 0)
        if letter.isascii() and letter.isalnum():
            self.fail("Illegal/unsupported escape sequence")
        return ord(letter)

    def _numbered(self, found: re.Match[str]) -> int:
        if found["octal"]:
            self.refuse_digit_after_space()
            return int(found["octal"], 8)
        if found["high"]:
            return (
                0x10000 + (int(found["high"], 16) - 0xD800 << 10) + int(found["low"], 16) - 0xDC00
            )
        code = int(found[0][1:].strip("{}"), 16)
        if code > sets.LAST:
            self.fail("Hexadecimal codepoint is too big")
        if self.flags & COMMENTS and sets.contains(sets.SURROGATES, code):
            raise UntranslatableError("half of a surrogate pair under (?x)")
        return code

    def _property(self) -> Ranges:
        found = self.scan(_PROPERTY) or self.fail("Unclosed character family")
        name = found[1] or found[2]
        ignore_case = bool(self.flags & CASE_INSENSITIVE)
        if name in sets.POSIX:
            return sets.POSIX["Alpha" if ignore_case and name in ("Lower", "Upper") else name]
        ranges = sets.unicode_property(name, ignore_case)
        if ranges is None:
            raise UntranslatableError(rf"\p{{{name}}}")
        self.skips_pairs = True
        return ranges

    def negated(self, ranges: Ranges) -> Ranges:
        self.skips_pairs = True
        return sets.complement(ranges)

    def cases_of(self, code: int) -> Ranges:
        """What one character of the pattern matches."""
        if not self.flags & CASE_INSENSITIVE:
            return ((code, code),)
        if not self.flags & UNICODE_CASE:
            return sets.either_ascii_case(((code, code),))
        if chr(code) in "ßẞ":  # Java treats these one way alone and another in a word
            raise UntranslatableError("ß under (?iu)")
        folded = sets.case_table().get(code, (code, code))[1]
        return sets.any_unicode_case(folded, folded)

    def char_class(self) -> Ranges:
        """From after `[` to after `]`."""
        negative = self.accept("^")
        ranges = self._class_items()
        while self.accept("&&"):
            bracketed = self.peek() == "["
            if self.peek() in ("]", "&"):
                raise UntranslatableError("&& with nothing after it")
            ranges = sets.intersection(ranges, self._class_items(after_and=True))
            if self.peek() == "&" and bracketed and self.text[self.position - 1] != "]":
                raise UntranslatableError("several && without brackets")
        self.take()
        return self.negated(ranges) if negative else ranges

    def _class_items(self, after_and: bool = False) -> Ranges:
        items: list[Ranges] = []
        while (char := self.peek()) != "]" or not items:
            if not char:
                self.fail("Unclosed character class")
            if char == "&":
                if items and self.text.startswith("&&", self.position):
                    break
                if after_and or self.flags & COMMENTS or self.text.startswith("&&", self.position):
                    raise UntranslatableError("an ambiguous & in a character class")
            items.append(self.char_class() if self.accept("[") else self._class_range())
        return sets.union(*items)

    def _class_member(self, in_range: bool) -> int | Ranges:
        if self.text.startswith(r"\v" if in_range else r"\v-", self.position):
            self.position += 2
            return 11
        char = self.take() or self.fail("Illegal character range")
        return self.escape() if char == "\\" else ord(char)

    def _class_range(self) -> Ranges:
        low = self._class_member(in_range=False)
        if not isinstance(low, int):
            return low
        if self.peek() != "-" or self.text[self.position + 1 : self.position + 2] in ("[", "]"):
            ranges = self.cases_of(low)
            beyond_latin = ranges != ((low, low),) and ranges[-1][1] > 0xFF
            self.skips_pairs |= beyond_latin or is_wide(low, low)
            return ranges
        self.take()
        self.peek()
        high = self._class_member(in_range=True)
        if not isinstance(high, int) or high < low:
            self.fail("Illegal character range")
        self.skips_pairs |= is_wide(low, high) or bool(self.flags & CASE_INSENSITIVE)
        if not self.flags & CASE_INSENSITIVE:
            return ((low, high),)
        if self.flags & UNICODE_CASE:
            return sets.any_unicode_case(low, high)
        return sets.either_ascii_case(((low, high),))


def is_wide(low: int, high: int) -> bool:
    """Whether a range holds a surrogate or a character that takes two."""
    return high > 0xFFFF or (high >= 0xD800 and low <= 0xDFFF)
