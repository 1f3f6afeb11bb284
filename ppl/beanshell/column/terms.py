"""Builds expressions in a normal form, so that scripts that mean the same come out the same."""

from collections.abc import Callable, Collection, Iterable
from itertools import takewhile

from ppl.runtime.java.integers import int32
from ppl.runtime.kernels.tree import (
    FALSE,
    TRUE,
    Bool,
    Call,
    Each,
    Expr,
    Int,
    Literal,
    Long,
    Name,
    Text,
)

BLANK, EMPTY, ZERO, ONE = Text(""), Call("list"), Int(0), Int(1)

# The associative functions, and the operand that changes nothing.
_NEUTRAL: dict[str, Expr] = {
    "concat": BLANK,
    "chain": EMPTY,
    "add": ZERO,
    "and": TRUE,
    "or": FALSE,
}
# Doubling a text a few dozen times must not exhaust the compiler's memory.
_MOST_OPERANDS, _LONGEST_TEXT = 1000, 100_000


class Declined(Exception):
    """Why column mode cannot take the script."""

    line = 0


def call(function: str, *arguments: Expr) -> Expr:
    return Call(function, arguments)


def operands(function: str, expr: Expr) -> tuple[Expr, ...]:
    """What an associative function would have to join to give `expr`."""
    if isinstance(expr, Call) and expr.function == function:
        return expr.arguments
    return () if expr == _NEUTRAL[function] else (expr,)


def _associate(
    function: str, exprs: Iterable[Expr], fuse: Callable[[Expr, Expr], Expr | None]
) -> Expr:
    parts: list[Expr] = []
    for part in (part for expr in exprs for part in operands(function, expr)):
        if parts and (fused := fuse(parts[-1], part)):
            parts[-1:] = operands(function, fused)
        else:
            parts.append(part)
    return _joined(function, parts)


def _joined(function: str, parts: Collection[Expr]) -> Expr:
    if len(parts) > _MOST_OPERANDS:
        raise Declined("the formula would be too large")
    return call(function, *parts) if len(parts) > 1 else next(iter(parts), _NEUTRAL[function])


def concat(*texts: Expr) -> Expr:
    def fuse(left: Expr, right: Expr) -> Expr | None:
        match left, right:
            case Text(first), Text(second) if len(first) + len(second) < _LONGEST_TEXT:
                return Text(first + second)
        return None

    return _associate("concat", texts, fuse)


def chain(*lists: Expr) -> Expr:
    def fuse(left: Expr, right: Expr) -> Expr | None:
        match left, right:
            case Call("list", first), Call("list", second) if len(first) < _MOST_OPERANDS:
                return call("list", *first, *second)
        return None

    return _associate("chain", lists, fuse)


def add(*ints: Expr) -> Expr:
    """The sum of ints, with its literal part last."""
    parts = [part for expr in ints for part in operands("add", expr)]
    constant = sum(part.value for part in parts if isinstance(part, Int))
    rest = [part for part in parts if not isinstance(part, Int)]
    return _joined("add", [*rest, *operands("add", wrapped(constant))])


def wrapped(number: int) -> Int:
    return Int(int32(number))


def negative(number: Expr) -> Expr:
    return wrapped(-number.value) if isinstance(number, Int) else call("negate", number)


def subtract(left: Expr, right: Expr) -> Expr:
    return add(left, negative(right)) if isinstance(right, Int) else call("subtract", left, right)


def multiply(left: Expr, right: Expr) -> Expr:
    if isinstance(left, Int) and isinstance(right, Int):
        return wrapped(left.value * right.value)
    return left if right == ONE else call("multiply", left, right)


def both(*tests: Expr) -> Expr:
    return FALSE if FALSE in tests else _connect("and", tests)


def either(*tests: Expr) -> Expr:
    return TRUE if TRUE in tests else _connect("or", tests)


def _connect(function: str, tests: Iterable[Expr]) -> Expr:
    parts: dict[Expr, None] = {}
    for test in tests:
        parts |= dict.fromkeys(operands(function, test))
    for part in parts:
        if isinstance(part, Call) and part.function == "not" and part.arguments[0] in parts:
            return negation(_NEUTRAL[function])
    return _joined(function, parts)


def negation(test: Expr) -> Expr:
    match test:
        case Bool(value):
            return Bool(not value)
        case Call("not", (inner,)):
            return inner
    return call("not", test)


def equal(left: Expr, right: Expr) -> Expr:
    match left, right:
        case Literal(), Literal():
            return Bool(left == right)
        case Literal(), _:
            return equal(right, left)
        case _, Bool(value):
            return left if value else negation(left)
    return call("equal", left, right)


def less(left: Expr, right: Expr, or_equal: bool = False) -> Expr:
    if isinstance(left, Int) and isinstance(right, Int):
        return Bool(left.value < right.value + or_equal)
    if or_equal and left == ZERO and is_size(right):
        return TRUE
    return call("less_equal" if or_equal else "less", left, right)


def choose(test: Expr, then: Expr, otherwise: Expr, function: str = "") -> Expr:
    """`function` is the one that extends values of this type. A shared start is taken out."""
    if test == TRUE or then == otherwise:
        return then
    if test == FALSE:
        return otherwise
    if isinstance(test, Call) and test.function == "not":
        return choose(negation(test), otherwise, then, function)
    if function:
        first, second = operands(function, then), operands(function, otherwise)
        pairs = takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))
        if shared := len(list(pairs)):
            extend = EXTEND[function]
            rest = choose(test, extend(*first[shared:]), extend(*second[shared:]))
            return extend(*first[:shared], rest)
    match then, otherwise:
        case _, Bool(value):
            return either(negation(test), then) if value else both(test, then)
        case Bool(value), _:
            return either(test, otherwise) if value else both(negation(test), otherwise)
        case _, Call("list", ()):
            return when(test, then)
        case Call("list", ()), _:
            return when(negation(test), otherwise)
        case Call("list", (first_item,)), Call("list", (second_item,)):
            return call("list", choose(test, first_item, second_item))
    return call("if", test, then, otherwise)


def when(test: Expr, items: Expr) -> Expr:
    match items:
        case Call("when", (inner, kept)):
            return when(both(test, inner), kept)
    if isinstance(test, Bool):
        return items if test.value else EMPTY
    return call("when", test, items)


def each(item: str, over: Expr, gives: Expr) -> Expr:
    if gives == call("list", Name(item)):
        return over
    if gives == Name(item):
        return call("flatten", over)
    if isinstance(gives, Call) and gives.function == "flatten":
        return call("flatten", each(item, over, *gives.arguments))
    return Each(item, over, gives)


def size(items: Expr) -> Expr:
    match items:
        case Call("list", parts):
            return Int(len(parts))
    return call("size", items)


def is_size(number: Expr) -> bool:
    return isinstance(number, Call) and number.function in ("size", "length")


def get(items: Expr, index: Expr) -> Expr:
    match items, index:
        case Call("list", parts), Int(place) if 0 <= place < len(parts):
            return parts[place]
        case Call("split", (text, pattern)), Int(place) if place >= 0:
            return call("piece", text, pattern, index)
    return call("get", items, index)


def length(text: Expr) -> Expr:
    if isinstance(text, Text):
        return Int(len(text.value.encode("utf-16-le")) // 2)
    return call("length", text)


def to_text(value: Expr) -> Expr:
    match value:
        case Bool(literal) | Int(literal) | Long(literal):
            return Text(str(literal).lower())
    return call("text", value)


EXTEND: dict[str, Callable[..., Expr]] = {"concat": concat, "chain": chain, "add": add}
