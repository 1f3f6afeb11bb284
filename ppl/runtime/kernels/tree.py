"""The expression tree of a script in column mode.

An expression stands for one value a row. Where the script would throw, or a kernel cannot promise
Java's result, that value is unknown (an Arrow null), and so is whatever needs it.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, ClassVar, dataclass_transform


class Expr:
    """Parts are shared, so a tree can be far larger than its script: never walk it blindly."""

    __match_args__: ClassVar[tuple[str, ...]]
    _hash = 0

    @property
    def parts(self) -> tuple[Expr, ...]:
        return ()

    def with_parts(self, parts: Sequence[Expr]) -> Expr:
        return self

    @cached_property
    def names(self) -> frozenset[str]:
        """The variables that the value depends on."""
        return frozenset().union(*(part.names for part in self.parts))

    def __hash__(self) -> int:
        if not self._hash:
            vars(self)["_hash"] = hash(self.__reduce__())
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        # Without the cached hash, which is another one in each process.
        return type(self), tuple([getattr(self, name) for name in self.__match_args__])

    def __str__(self) -> str:
        return _show(self)


@dataclass_transform(frozen_default=True)
def node[Node: Expr](cls: type[Node]) -> type[Node]:
    """A frozen dataclass that keeps the cached hash."""
    cls.__hash__ = Expr.__hash__  # type: ignore[method-assign]
    return dataclass(frozen=True)(cls)


class Literal(Expr):
    value: str | float


@node
class Text(Literal):
    value: str


@node
class Bool(Literal):
    value: bool


@node
class Int(Literal):
    value: int


@node
class Long(Literal):
    value: int


@node
class Double(Literal):
    value: float


@node
class Name(Expr):
    """An input port, the item of an enclosing `Each`, or a step of the formula."""

    name: str

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset({self.name})


@node
class Position(Expr):
    """Where the item of an enclosing `Each` stands in its list, from 0."""

    item: str

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset({self.item})


@node
class Call(Expr):
    function: str
    arguments: tuple[Expr, ...] = ()

    @property
    def parts(self) -> tuple[Expr, ...]:
        return self.arguments

    def with_parts(self, parts: Sequence[Expr]) -> Expr:
        return Call(self.function, tuple(parts))


@node
class Each(Expr):
    """The lists that `gives` yields for each item of `over`, end to end."""

    item: str
    over: Expr
    gives: Expr

    @property
    def parts(self) -> tuple[Expr, ...]:
        return self.over, self.gives

    def with_parts(self, parts: Sequence[Expr]) -> Expr:
        return Each(self.item, *parts)

    @cached_property
    def names(self) -> frozenset[str]:
        return self.over.names | (self.gives.names - {self.item})


TRUE, FALSE = Bool(True), Bool(False)


@dataclass(frozen=True)
class Formula:
    """A whole script."""

    outputs: Mapping[str, Expr]
    # Names for parts that occur several times. A name means its expression, written in its place.
    steps: tuple[tuple[str, Expr], ...] = ()
    # What must also hold of a row, or the script would have thrown.
    guard: Expr = TRUE

    def __str__(self) -> str:
        lines = [f"let {name} = {step}" for name, step in self.steps]
        if self.guard != TRUE:
            lines.append(f"require {self.guard}")
        return "\n".join(lines + [f"{name} = {value}" for name, value in self.outputs.items()])


def walk(*roots: Expr) -> Iterator[Expr]:
    """Every distinct node, each after its parts."""
    seen: set[Expr] = set()

    def visit(expr: Expr) -> Iterator[Expr]:
        if expr not in seen:
            seen.add(expr)
            for part in expr.parts:
                yield from visit(part)
            yield expr

    for root in roots:
        yield from visit(root)


def substitution(replacements: Mapping[Expr, Expr]) -> Callable[[Expr], Expr]:
    """A function that rewrites trees, keeping shared parts shared."""

    @cache
    def rewrite(expr: Expr) -> Expr:
        if expr in replacements:
            return replacements[expr]
        return expr.with_parts([rewrite(part) for part in expr.parts])

    return rewrite


_OPERATORS = {
    "concat": "+",
    "chain": "+",
    "add": "+",
    "subtract": "-",
    "multiply": "*",
    "divide": "/",
    "remainder": "%",
    "equal": "==",
    "less": "<",
    "less_equal": "<=",
    "and": "and",
    "or": "or",
}


def _show(expr: Expr, nested: bool = False) -> str:
    """Python-like notation."""
    match expr:
        case Literal(value=value):
            return json.dumps(value, ensure_ascii=False)
        case Name(name):
            return name
        case Position(item):
            return f"position({item})"
        case Each(item, over, Call("list", (value,))):
            return f"[{value} for {item} in {over}]"
        case Each(item, over, Call("when", (test, Call("list", (value,))))):
            return f"[{value} for {item} in {over} if {test}]"
        case Each(item, over, gives):
            return f"[*{_show(gives, True)} for {item} in {over}]"
        case Call("list", items):
            return f"[{', '.join(map(str, items))}]"
        case Call("get", (items, index)):
            return f"{_show(items, True)}[{index}]"
        case Call("add", (*rest, Int(last))) if last < 0:
            text = f"{' + '.join(_show(part, True) for part in rest)} - {-last}"
        case Call("not", (Call("equal", (left, right)),)):
            text = f"{_show(left, True)} != {_show(right, True)}"
        case Call("not", (test,)):
            text = f"not {_show(test, True)}"
        case Call("if", (test, then, otherwise)):
            text = f"{_show(then, True)} if {test} else {otherwise}"
        case Call("when", (test, then)):
            text = f"{_show(then, True)} if {test} else []"
        case Call(function, operands) if function in _OPERATORS:
            text = f" {_OPERATORS[function]} ".join(_show(part, True) for part in operands)
        case Call(function, arguments):
            return f"{function}({', '.join(map(str, arguments))})"
        case _:
            return repr(expr)
    return f"({text})" if nested else text
