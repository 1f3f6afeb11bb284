"""Where Java's matcher has habits of its own, which Python's engines do not share."""

from collections.abc import Iterator
from math import inf

from ppl.runtime.java.regex.tree import (
    Alternation,
    Atomic,
    BackReference,
    Group,
    Look,
    Node,
    Repeat,
    Text,
    UntranslatableError,
    children,
    walk,
    width,
)


def check(root: Node) -> frozenset[int]:
    """Refuses a pattern whose matches could differ. Returns the groups whose text could."""
    if any(isinstance(node, Repeat) and width(node)[0] > 100_000 for node in walk(root)):
        raise UntranslatableError("more than 100,000 repetitions")  # `regex` writes them all out
    unsure = frozenset(_unsure_groups(root, sticky=False, optional=False, looped=False))
    references = [node for node in walk(root) if isinstance(node, BackReference)]
    if any(reference.group.number in unsure for reference in references):
        raise UntranslatableError("a reference to a group that Java may leave stale")
    for node in walk(root):
        match node:
            case Look(body, behind=True):
                _check_lookbehind(body)
            case Repeat(body, least, most) if _may_spin(node) and width(body)[1]:
                if least > 1 or most is not None or references:
                    raise UntranslatableError("counted repetition of what may be empty")
    return unsure


def _check_lookbehind(body: Node) -> None:
    # Java's own arithmetic overflows on unbounded ones, with erratic results.
    if width(body)[1] == inf or width(body)[1] > 2**20:
        raise UntranslatableError("a lookbehind with no limit to its length")
    for node in walk(body):
        match node:
            case Text(text) if max(text, default="") > "\uffff":
                raise UntranslatableError("a character beyond U+FFFF in a lookbehind")
            case Atomic() | Repeat(greed="possessive") | BackReference():
                raise UntranslatableError("an atomic part or a back reference in a lookbehind")
            case Repeat(part, least, most) if (least, most) != (0, 1) and not _is_rigid(part):
                raise UntranslatableError("a repeated choice in a lookbehind")


def _may_spin(repeat: Repeat) -> bool:
    return repeat.most != 1 and width(repeat.body)[0] == 0


def _is_rigid(node: Node) -> bool:
    """Whether it has one way to match. Java repeats such a group without keeping its history."""
    match node:
        case Look():
            return True
        case Alternation():
            return False
        case Repeat(_, least, most) if least != most:
            return False
    return all(map(_is_rigid, children(node)))


def _unsure_groups(node: Node, *, sticky: bool, optional: bool, looped: bool) -> Iterator[int]:
    """Java does not undo a capture when it backs out of a `sticky` part. That shows if the group
    is also `optional`, since otherwise the successful path captures it again.
    """
    match node:
        case Group(number=int(number)) if sticky and optional:
            yield number
        case Alternation():
            optional = True
        case Atomic():
            sticky = True
        case Look(body, behind, negative):
            sticky = True
            optional |= negative or (behind and width(body)[0] != width(body)[1])
        case Repeat(body, least, most, greed):
            optional |= least != most or least == 0
            sticky |= greed == "possessive" or _may_spin(node)
            looped, was_looped = looped or most != 1, looped
            if (least, most) != (0, 1) and _is_rigid(body):
                # The repeated group itself is restored, but an outer loop's first round wins.
                if isinstance(body, Group) and not was_looped and not sticky:
                    node = body
                sticky = True
    for child in children(node):
        yield from _unsure_groups(child, sticky=sticky, optional=optional, looped=looped)
