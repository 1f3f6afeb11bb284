"""Writes a tree in the syntax that `re` and `regex` share, to match against UTF-16 units."""

import enum
import functools
import re
from dataclasses import dataclass

from ppl.runtime.java.regex import sets
from ppl.runtime.java.regex.tree import (
    Alternation,
    Anchor,
    Atomic,
    BackReference,
    CharSet,
    Group,
    Look,
    Node,
    Ranges,
    Repeat,
    Sequence,
    Text,
    Tree,
    UntranslatableError,
    walk,
    width,
)
from ppl.runtime.java.utf16 import to_units


class Alphabet(enum.Enum):
    """What the text may hold. The less it does, the simpler and faster the pattern."""

    ASCII = enum.auto()
    # No surrogates and, if the pattern has \b, no combining marks.
    PLAIN = enum.auto()
    ANY = enum.auto()


_HIGH, _LOW = r"[\ud800-\udbff]", r"[\udc00-\udfff]"
_NEVER = "(?:(?!).)"  # one character wide, as a lookbehind needs
_BASIC = sets.complement(sets.SUPPLEMENTARY)
_OTHER_LINE_END = r"[\r\x85\u2028\u2029]"
_ANCHORS = {
    Anchor.START: r"\A",
    Anchor.END: r"\Z",
    Anchor.LAST_LINE_END: rf"(?=(?:\r\n|{_OTHER_LINE_END}|(?<!\r)\n)?\Z)",
    Anchor.LINE_START: r"(?<![^\n\r\x85\u2028\u2029])(?!\Z|(?<=\r)\n)",
    Anchor.LINE_END: rf"(?=\Z|{_OTHER_LINE_END}|(?<!\r)\n)",
    Anchor.UNIX_LAST_LINE_END: r"(?=\n?\Z)",
    Anchor.UNIX_LINE_START: r"(?<![^\n])(?!\Z)",
    Anchor.UNIX_LINE_END: r"(?![^\n])",
}


def render(tree: Tree, alphabet: Alphabet) -> str:
    source = _Writer(alphabet).write(tree.root)
    if alphabet is Alphabet.ANY and tree.skips_pairs:
        # Only the place where a search begins may lie inside a pair.
        return rf"(?:\G|(?!(?<={_HIGH}){_LOW}))(?:{source})"
    return source


def needs_regex_package(tree: Tree, alphabet: Alphabet) -> bool:
    """`re` is faster, but lacks \\G and lookbehinds that vary, and mishandles atomic parts."""
    for node in walk(tree.root):
        match node:
            case Atomic() | Repeat(greed="possessive"):
                return True
            case Look(body, behind=True) if any(len(set(width(n))) > 1 for n in walk(body)):
                return True
    return alphabet is Alphabet.ANY


@dataclass(frozen=True)
class _Writer:
    alphabet: Alphabet
    # In a lookbehind, Java counts every character of the pattern as one unit.
    behind: bool = False

    def write(self, node: Node) -> str:
        match node:
            case Text(text):
                return re.escape(to_units(text))
            case CharSet(ranges):
                return self._set(ranges)
            case Sequence(items):
                return "".join(map(self.write, items))
            case Alternation(options):
                return f"(?:{'|'.join(map(self.write, options))})"
            case Group(body, number):
                return f"(?P<g{number}>{self.write(body)})" if number else self.write(body)
            case Atomic(body):
                return f"(?>{self.write(body)})"
            case Look():
                return self._look(node)
            case Repeat():
                return self._repeat(node)
            case BackReference(group, ignore_case):
                if ignore_case and self.alphabet is Alphabet.ANY:
                    raise UntranslatableError("a back reference under (?i), on surrogate pairs")
                return f"(?{'i' * ignore_case}:(?P=g{group.number}))"
            case Anchor.BOUNDARY:
                return _boundary(self.alphabet)
            case Anchor.NO_BOUNDARY:
                return f"(?!{_boundary(self.alphabet)})"
        return _ANCHORS[node]

    def _set(self, ranges: Ranges) -> str:
        if self.alphabet is Alphabet.ASCII:
            return _bracket(ranges, sets.POSIX["ASCII"])
        if self.alphabet is Alphabet.PLAIN or not _is_wide(ranges):
            return _bracket(ranges, _BASIC)
        single = f"(?!{_HIGH}{_LOW}){_bracket(ranges, _BASIC)}"
        return f"(?:{single})" if self.behind else f"(?:{single}|{_pairs(ranges)})"

    def _look(self, look: Look) -> str:
        if look.behind and self.alphabet is Alphabet.ANY:
            self._check_lookbehind(look.body)
        body = _Writer(self.alphabet, look.behind).write(look.body)
        return f"(?{'<' * look.behind}{'!' if look.negative else '='}{body})"

    def _check_lookbehind(self, body: Node) -> None:
        fewest, most = width(body)
        for node in walk(body):
            if isinstance(node, CharSet) and _is_wide(node.ranges) and fewest != most:
                raise UntranslatableError("a lookbehind of varying length, on surrogate pairs")

    def _repeat(self, repeat: Repeat) -> str:
        body = self.write(repeat.body)
        count = f"{{{repeat.least},{'' if repeat.most is None else repeat.most}}}"
        if repeat.greed == "possessive":
            return f"(?>(?>{body}){count})"
        return f"(?:{body}){count}{'?' * (repeat.greed == 'lazy')}"


def _is_wide(ranges: Ranges) -> bool:
    return bool(sets.intersection(ranges, sets.SURROGATES + sets.SUPPLEMENTARY))


def _bracket(ranges: Ranges, within: Ranges) -> str:
    ranges = sets.intersection(ranges, within)
    others = sets.intersection(sets.complement(ranges), within)
    if not ranges:
        return _NEVER
    if not others:
        return "(?s:.)"
    # Engines are slow to compile wide ranges, and fast to match all but one character.
    negative = _size(others) < _size(ranges)
    members = (
        rf"\u{low:04x}" if low == high else rf"\u{low:04x}-\u{high:04x}"
        for low, high in (others if negative else ranges)
    )
    return f"[{'^' * negative}{''.join(members)}]"


def _size(ranges: Ranges) -> int:
    return sum(high - low + 1 for low, high in ranges)


@functools.lru_cache(256)
def _pairs(ranges: Ranges) -> str:
    """The supplementary characters of a set, as surrogate pairs."""
    lows: dict[int, list[tuple[int, int]]] = {}
    for first, last in sets.intersection(ranges, sets.SUPPLEMENTARY):
        for page in range(first >> 10, (last >> 10) + 1):
            start, end = max(first, page << 10) & 0x3FF, min(last, page << 10 | 0x3FF) & 0x3FF
            lows.setdefault(0xD7C0 + page, []).append((0xDC00 + start, 0xDC00 + end))
    highs: dict[Ranges, list[tuple[int, int]]] = {}
    for high, spans in lows.items():
        highs.setdefault(tuple(spans), []).append((high, high))
    options = (_bracket(sets.union(h), _BASIC) + _bracket(low, _BASIC) for low, h in highs.items())
    return f"(?={_HIGH})(?:{'|'.join(options)})" if highs else _NEVER


@functools.cache
def _boundary(alphabet: Alphabet) -> str:
    """Unlike \\w, Java 17's \\b knows all letters and digits, and the marks that follow them."""
    if alphabet is Alphabet.ASCII:
        return r"\b"
    base, marks = sets.category("L Nd"), sets.category("Mn")
    word = _bracket(sets.union(base, sets.spans("__")), _BASIC)
    left, right = f"(?<={word})", f"(?={word})"
    if alphabet is Alphabet.ANY:
        mark = _bracket(marks, _BASIC)
        based = f"(?<={_bracket(base, _BASIC)}{mark}*)"
        left = f"(?<={word}|{_pairs(base)}|{based})"
        right = f"(?={word}|{_pairs(base)}|{based}(?:{mark}|{_pairs(marks)}))"
    return f"(?:{left}(?!{right})|(?!{left}){right})"
