"""Parses the syntax of Java 17's `Pattern`."""

import re
from itertools import groupby

from ppl.runtime.java.regex import scanner, sets
from ppl.runtime.java.regex.scanner import Scanner, is_wide
from ppl.runtime.java.regex.tree import (
    Alternation,
    Anchor,
    Atomic,
    BackReference,
    CharSet,
    Group,
    Look,
    Node,
    Repeat,
    Sequence,
    Text,
    Tree,
    UntranslatableError,
    walk,
)
from ppl.runtime.java.utf16 import from_units

_DEEPEST = 40
_FLAGS = {
    "d": scanner.UNIX_LINES,
    "i": scanner.CASE_INSENSITIVE,
    "x": scanner.COMMENTS,
    "m": scanner.MULTILINE,
    "s": scanner.DOTALL,
    "u": scanner.UNICODE_CASE,
    "c": scanner.CANON_EQ,
    "U": scanner.UNICODE_CHARACTER_CLASS | scanner.UNICODE_CASE,
}
_ANCHORS = {"A": Anchor.START, "z": Anchor.END, "b": Anchor.BOUNDARY, "B": Anchor.NO_BOUNDARY}
_QUOTED = re.compile(r"\\Q(.*?)(?:\\E|\Z)|\\.", re.DOTALL)
_COUNT = re.compile(r"\{([0-9]+)(,([0-9]*))?\}")
_NAME = re.compile(r"<([a-zA-Z][a-zA-Z0-9]*)>")
_LOOK = re.compile(r"(<?)([=!])")

_LINE_BREAK = Alternation((Text("\r\n"), CharSet(sets.ESCAPES["v"])))
# Once repeated, \R no longer gives back the second half of CRLF.
_WHOLE_LINE_BREAK = Atomic(_LINE_BREAK)


def parse(pattern: str, flags: int = 0) -> Tree:
    """Raises PatternSyntaxError or UntranslatableError."""
    pattern = from_units(pattern)
    if flags & scanner.LITERAL:
        quoted = "".join(map(_quote, pattern))
        parser = _Parser(quoted, flags & (scanner.CASE_INSENSITIVE | scanner.UNICODE_CASE))
    else:
        parser = _Parser(_QUOTED.sub(_unquote, pattern), flags)
    parser.set_flags(parser.flags)
    try:
        root = parser.alternation(0)
    except RecursionError:
        raise UntranslatableError("classes nested too deeply") from None
    if parser.peek():
        parser.fail("Unmatched closing ')'")
    wide = parser.skips_pairs or any(is_wide(ord(char), ord(char)) for char in pattern)
    return Tree(root, parser.count, parser.names, wide)


def _quote(char: str) -> str:
    return "\\" + char if char.isascii() and not char.isalnum() else char


def _unquote(found: re.Match[str]) -> str:
    if found[1] is None:
        return found[0]
    quoted = "".join(map(_quote, found[1]))
    # A leading digit must not extend the escape or the count before it.
    return r"\x3" + quoted if "0" <= quoted[:1] <= "9" else quoted


class _Parser(Scanner):
    def __init__(self, text: str, flags: int) -> None:
        super().__init__(text, flags)
        self.count = 0
        self.names: dict[str, int] = {}
        self.closed: dict[int, Group] = {}

    def set_flags(self, flags: int) -> None:
        if flags & (scanner.CANON_EQ | scanner.UNICODE_CHARACTER_CLASS):
            raise UntranslatableError("CANON_EQ or UNICODE_CHARACTER_CLASS")
        self.flags = flags

    def alternation(self, depth: int) -> Node:
        if depth > _DEEPEST:
            raise UntranslatableError(f"groups nested more than {_DEEPEST} deep")
        options = [self._sequence(depth)]
        while self.accept("|"):
            options.append(self._sequence(depth))
        return options[0] if len(options) == 1 else Alternation(tuple(options))

    def _sequence(self, depth: int) -> Node:
        items: list[Node] = []
        word: list[int] = []
        while self.peek() not in ("", "|", ")"):
            atom = None if self.peek() == "(" else self._atom()
            if isinstance(atom, int) and self.peek() not in ("*", "+", "?", "{"):
                word.append(atom)
                continue
            items += self._word(word)
            word = []
            if isinstance(atom, int):
                (atom,) = self._word([atom])
            if node := atom or self._group(depth):
                items.append(self._repeated(node))
        items += self._word(word)
        if len(items) > 1:
            return Sequence(tuple(items))
        return items[0] if items else Text("")

    def _word(self, codes: list[int]) -> list[Node]:
        """Adjacent plain characters."""
        if len(codes) == 1:
            cased = self.cases_of(codes[0]) != ((codes[0], codes[0]),)
            self.skips_pairs |= is_wide(codes[0], codes[0])
            self.skips_pairs |= cased and bool(self.flags & scanner.UNICODE_CASE)
        elif any(sets.contains(sets.SURROGATES, code) for code in codes):
            raise UntranslatableError("half of a surrogate pair")

        def is_exact(code: int) -> bool:
            return self.cases_of(code) == ((code, code),) and not 0xD800 <= code <= 0xDFFF

        nodes: list[Node] = []
        for exact, run in groupby(codes, is_exact):
            if exact:
                nodes.append(Text("".join(map(chr, run))))
            else:
                nodes += [CharSet(self.cases_of(code)) for code in run]
        return nodes

    def _atom(self) -> Node | int:
        if self.peek() == "{":
            return Text("")  # Java lets a count repeat nothing
        unix = self.flags & scanner.UNIX_LINES
        match char := self.take():
            case "[":
                return CharSet(self.char_class())
            case "." if self.flags & scanner.DOTALL:
                return CharSet(sets.EVERYTHING)
            case ".":
                return CharSet(sets.complement(sets.spans("\n\n") if unix else sets.LINE_ENDS))
            case "^" if self.flags & scanner.MULTILINE:
                return Anchor.UNIX_LINE_START if unix else Anchor.LINE_START
            case "^":
                return Anchor.START
            case "$" if self.flags & scanner.MULTILINE:
                return Anchor.UNIX_LINE_END if unix else Anchor.LINE_END
            case "$":
                return self._last_line_end()
            case "*" | "+" | "?":
                self.fail(f"Dangling meta character '{char}'")
            case "\\":
                return self._escaped()
        return ord(char)

    def _last_line_end(self) -> Anchor:
        return (
            Anchor.UNIX_LAST_LINE_END if self.flags & scanner.UNIX_LINES else Anchor.LAST_LINE_END
        )

    def _escaped(self) -> Node | int:
        letter = self.take()
        if letter in ("G", "X") or (letter == "b" and self.accept("{g")):
            raise UntranslatableError(r"\G, \X or \b{g}")
        if letter in _ANCHORS:
            return _ANCHORS[letter]
        if letter == "Z":
            return self._last_line_end()
        if letter == "R":
            return _LINE_BREAK
        if letter == "k":
            name = self.scan(_NAME)
            if not name or name[1] not in self.names:
                self.fail(r"\k is not followed by the name of a group")
            return self._reference(self.names[name[1]])
        if "1" <= letter <= "9":
            while "0" <= self.peek() <= "9" and int(letter + self.peek()) <= self.count:
                letter += self.take()
            return self._reference(int(letter))
        self.position -= 1
        escaped = self.escape()
        return escaped if isinstance(escaped, int) else CharSet(escaped)

    def _reference(self, number: int) -> Node:
        ignore_case = bool(self.flags & scanner.CASE_INSENSITIVE)
        if number not in self.closed:
            raise UntranslatableError("a reference to a group that has not ended")
        if ignore_case and self.flags & scanner.UNICODE_CASE:
            raise UntranslatableError("a back reference under (?iu)")
        return BackReference(self.closed[number], ignore_case)

    def _group(self, depth: int) -> Node | None:
        """None for `(?flags)`, which lasts to the end of the enclosing group."""
        outer_flags = self.flags
        self.take()
        node: Node
        if self.peek() != "?":
            node = self._capture(depth)
        elif self.accept("?>"):
            node = Atomic(self.alternation(depth + 1))
        elif self.take() and (look := self.scan(_LOOK)):
            node = self._look(look[1] == "<", look[2] == "!", depth)
        elif name := self.scan(_NAME):
            if name[1] in self.names:
                self.fail(f"Named capturing group <{name[1]}> is already defined")
            self.names[name[1]] = self.count + 1
            node = self._capture(depth)
        else:
            self._modify_flags()
            if self.accept(")"):
                return None
            if not self.accept(":"):
                self.fail("Unknown inline modifier", 0)
            node = Group(self.alternation(depth + 1))
        if not self.accept(")"):
            self.fail("Unclosed group", 0)
        self.flags = outer_flags
        return node

    def _modify_flags(self) -> None:
        while self.peek() in _FLAGS:
            self.set_flags(self.flags | _FLAGS[self.take()])
        if self.accept("-"):
            while self.peek() in _FLAGS:
                self.flags &= ~_FLAGS[self.take()]

    def _look(self, behind: bool, negative: bool, depth: int) -> Look:
        # Java measures a lookbehind in another way if such a character comes anywhere after it.
        if behind and any(is_wide(ord(char), ord(char)) for char in self.text[self.position :]):
            raise UntranslatableError("a lookbehind followed by a character beyond U+FFFF")
        return Look(self.alternation(depth + 1), behind, negative)

    def _capture(self, depth: int) -> Group:
        number = self.count = self.count + 1
        self.closed[number] = Group(self.alternation(depth + 1), number)
        return self.closed[number]

    def _repeated(self, node: Node) -> Node:
        most: int | None
        match self.peek():
            case "?" | "*" | "+":
                least, most = {"?": (0, 1), "*": (0, None), "+": (1, None)}[self.take()]
            case "{":
                count = self.scan(_COUNT) or self.fail("Illegal repetition", 1)
                least = int(count[1][:99])
                most = int(count[3][:99]) if count[3] else None if count[2] else least
                if not least <= (least if most is None else most) < 2**31:
                    self.fail("Illegal repetition range")
            case _:
                return node
        if node is _LINE_BREAK:
            node = _WHOLE_LINE_BREAK
        elif (least, most) != (0, 1) and any(part is _LINE_BREAK for part in walk(node)):
            raise UntranslatableError(r"\R inside a repeated group")
        self.peek()
        if self.accept("+"):
            return Repeat(node, least, most, "possessive")
        return Repeat(node, least, most, "lazy" if self.accept("?") else "greedy")
