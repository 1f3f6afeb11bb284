"""Java patterns in the syntax of Arrow's engine, RE2, where the two provably agree.

Both prefer the leftmost match, then earlier options and longer or shorter repeats. They part ways
on repeating what may be empty, and RE2 has no lookaround, back references or atomic parts.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache

from ppl.runtime.frozen import Frozen
from ppl.runtime.java import regex
from ppl.runtime.java.regex import sets, tree
from ppl.runtime.java.regex.tree import Anchor, CharSet, Node, Repeat

_ANCHORS = {
    Anchor.START: r"\A",
    Anchor.END: r"\z",
    Anchor.LAST_LINE_END: r"\z",
    Anchor.BOUNDARY: r"\b",
    Anchor.NO_BOUNDARY: r"\B",
}
_MOST_REPEATS = 1000
_BEYOND_16_BITS = sets.union(sets.SURROGATES, sets.SUPPLEMENTARY)


class Translation(Frozen):
    java: regex.Pattern

    @cached_property
    def _nodes(self) -> list[Node]:
        return list(tree.walk(self.java.tree.root))

    @property
    def may_be_empty(self) -> bool:
        return tree.width(self.java.tree.root)[0] == 0

    @property
    def has_anchors(self) -> bool:
        return any(isinstance(node, Anchor) for node in self._nodes)

    @property
    def needs_ascii(self) -> bool:
        """Java has letters beyond ASCII, and steps into a surrogate pair after an empty match."""
        has_boundary = Anchor.BOUNDARY in self._nodes or Anchor.NO_BOUNDARY in self._nodes
        return has_boundary or (self.may_be_empty and self.has_anchors)

    @property
    def unsafe_endings(self) -> str:
        """Java's `$` also matches before a last line end, unless that is sure to be consumed."""
        ends = sets.LINE_ENDS if Anchor.LAST_LINE_END in self._nodes else ()
        match self.java.tree.root:
            case tree.Sequence(
                (*_, Repeat(CharSet(ranges), _, None, "greedy"), Anchor.LAST_LINE_END)
            ) if self._nodes.count(Anchor.LAST_LINE_END) == 1 and all(
                sets.contains(ranges, code) for code in b"\r\n"
            ):
                ends = sets.intersection(ends, sets.complement(ranges))
        return "".join(chr(code) for low, high in ends for code in range(low, high + 1))

    def can_capture(self, number: int) -> bool:
        """Of a repeated group, the engines keep different rounds."""
        repeats = (node for node in self._nodes if isinstance(node, Repeat) and node.most != 1)
        return 0 <= number <= self.java.tree.groups and number not in _groups_in(*repeats)

    def may_skip(self, number: int) -> bool:
        """Whether a match can do without the group."""
        choices = (node for node in self._nodes if isinstance(node, Repeat | tree.Alternation))
        return number in _groups_in(*choices)

    def source(self, opening: Callable[[int], str] = lambda number: "(?:") -> str:
        """`opening` gives the start of each numbered group. Group 0 is the whole pattern."""
        return f"{opening(0)}{_render(self.java.tree.root, opening)})"


@lru_cache(maxsize=512)
def is_valid(pattern: str) -> bool:
    """Whether Java is known to accept the pattern."""
    try:
        regex.parse(pattern)
    except regex.PatternSyntaxError, regex.UntranslatableError:
        return False
    return True


@lru_cache(maxsize=512)
def translate(pattern: str) -> Translation | None:
    try:
        java = regex.compile_pattern(pattern)
    except regex.PatternSyntaxError, regex.UntranslatableError:
        return None
    return Translation(java) if all(map(_agrees, tree.walk(java.tree.root))) else None


def _agrees(node: Node) -> bool:
    match node:
        case CharSet(ranges):
            # Java may start a search inside a surrogate pair. That finds nothing new if half a
            # pair is in no set, or in the same sets as every whole pair.
            beyond = sets.intersection(ranges, _BEYOND_16_BITS)
            return beyond == _BEYOND_16_BITS or not sets.intersection(ranges, sets.SURROGATES)
        case Repeat(body, least, most, greed):
            is_small = max(least, most or 0) <= _MOST_REPEATS
            return is_small and greed != "possessive" and tree.width(body)[0] > 0
        case Anchor():
            return node in _ANCHORS
    return isinstance(node, tree.Text | tree.Sequence | tree.Alternation | tree.Group)


def _groups_in(*nodes: Node) -> Iterator[int | None]:
    return (
        part.number for node in nodes for part in tree.walk(node) if isinstance(part, tree.Group)
    )


def _render(node: Node, opening: Callable[[int], str]) -> str:
    parts = [_render(child, opening) for child in tree.children(node)]
    match node:
        case tree.Text(text):
            return "".join(rf"\x{{{ord(character):x}}}" for character in text)
        case CharSet(ranges):
            members = "".join(rf"\x{{{low:x}}}-\x{{{high:x}}}" for low, high in ranges)
            return f"[{members}]" if members else r"[^\x00-\x{10ffff}]"
        case tree.Alternation():
            return f"(?:{'|'.join(parts)})"
        case tree.Group(_, int(number)):
            return f"{opening(number)}{parts[0]})"
        case Repeat(_, least, most, greed):
            count = f"{{{least},{'' if most is None else most}}}"
            return f"(?:{parts[0]}){count}{'?' * (greed == 'lazy')}"
        case Anchor():
            return _ANCHORS[node]
    return "".join(parts)
