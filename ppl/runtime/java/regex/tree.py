"""A parsed pattern. Flags are already applied: under `(?i)`, `a` is the set of a and A."""

import enum
from collections.abc import Iterator
from math import inf
from typing import Literal

from ppl.runtime.frozen import Frozen
from ppl.runtime.java.failures import Unsupported
from ppl.runtime.java.throwables import IllegalArgumentException

# Sorted, disjoint and inclusive ranges of code points.
type Ranges = tuple[tuple[int, int], ...]


class PatternSyntaxError(
    IllegalArgumentException, package="java.util.regex", name="PatternSyntaxException"
):
    """Java refuses this pattern too."""


class UntranslatableError(Unsupported):
    """Java may accept this, but its behaviour cannot be reproduced exactly."""

    def __init__(self, construct: str) -> None:
        super().__init__(f"a regular expression with {construct}")
        self.construct = construct


class Text(Frozen):
    """These code points, none of them a surrogate. May be empty."""

    text: str


class CharSet(Frozen):
    ranges: Ranges


class Sequence(Frozen):
    items: tuple[Node, ...]


class Alternation(Frozen):
    options: tuple[Node, ...]


class Group(Frozen):
    body: Node
    number: int | None = None


class Atomic(Frozen):
    body: Node


class Look(Frozen):
    body: Node
    behind: bool
    negative: bool


class Repeat(Frozen):
    body: Node
    least: int
    most: int | None
    greed: Literal["greedy", "lazy", "possessive"]


class BackReference(Frozen):
    group: Group
    ignore_case: bool


class Anchor(enum.Enum):
    START = r"\A"
    END = r"\z"
    LAST_LINE_END = "$"
    LINE_START = "(?m)^"
    LINE_END = "(?m)$"
    UNIX_LAST_LINE_END = "(?d)$"
    UNIX_LINE_START = "(?dm)^"
    UNIX_LINE_END = "(?dm)$"
    BOUNDARY = r"\b"
    NO_BOUNDARY = r"\B"


type Node = (
    Text
    | CharSet
    | Sequence
    | Alternation
    | Group
    | Atomic
    | Look
    | Repeat
    | BackReference
    | Anchor
)


class Tree(Frozen):
    root: Node
    groups: int
    names: dict[str, int]
    # A search never steps into a surrogate pair. Java decides this from how the pattern is written.
    skips_pairs: bool


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Sequence(parts) | Alternation(parts):
            return parts
        case Group(body) | Atomic(body) | Look(body) | Repeat(body):
            return (body,)
    return ()


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in children(node):
        yield from walk(child)


def width(node: Node) -> tuple[float, float]:
    """The fewest and the most code points that a match takes."""
    match node:
        case Text(text):
            return len(text), len(text)
        case CharSet():
            return 1, 1
        case Sequence(items):
            fewest, most = zip(*map(width, items), strict=True)
            return sum(fewest), sum(most)
        case Alternation(options):
            fewest, most = zip(*map(width, options), strict=True)
            return min(fewest), max(most)
        case Group(body) | Atomic(body):
            return width(body)
        case Repeat(body, least, limit):
            short, long = width(body)
            return short * least, inf if limit is None or long == inf else long * limit
        case BackReference(group):
            return width(group)[0], inf
    return 0, 0
