"""The syntax tree of a script, as BeanShell 2.0b6 understands it.

Nodes compare by structure: lines take no part. Comments, labels, empty statements and most
parentheses leave no trace, and word operators (`@and`) appear as their symbols.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias
from typing import Literal as OneOf

PRIMITIVES = frozenset({"boolean", "byte", "char", "short", "int", "long", "float", "double"})


@dataclass(frozen=True)
class Node:
    line: int = field(default=0, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True)
class Type(Node):
    # As written: "int", "String" or "java.util.List". A method may also return "void".
    name: str
    dimensions: int = 0


@dataclass(frozen=True)
class Literal(Node):
    type: OneOf["String", "char", "boolean", "int", "long", "float", "double", "null", "void"]
    # Text is an ordinary str, with surrogate pairs joined. Numbers are never negative.
    value: Any = None


@dataclass(frozen=True)
class Name(Node):
    """A variable, a class, or the first part of a package's name."""

    name: str


@dataclass(frozen=True)
class Field(Node):
    target: Expression
    name: str


@dataclass(frozen=True)
class Index(Node):
    target: Expression
    index: Expression


@dataclass(frozen=True)
class Parenthesised(Node):
    """Kept only where it changes the meaning: around a name that has a suffix or is assigned."""

    inner: Expression


@dataclass(frozen=True)
class Call(Node):
    # None for a method of the script, or a BeanShell command.
    target: Expression | None
    name: str
    arguments: tuple[Expression, ...] = ()


@dataclass(frozen=True)
class New(Node):
    type: Type
    arguments: tuple[Expression, ...] = ()


@dataclass(frozen=True)
class NewArray(Node):
    """`new T[n][]`. The type is that of the whole array."""

    type: Type
    sizes: tuple[Expression, ...]


@dataclass(frozen=True)
class ArrayOf(Node):
    """`{a, b}`, with the type of the whole array from the `new` or declaration around it."""

    type: Type
    items: tuple[Expression, ...]


@dataclass(frozen=True)
class Unary(Node):
    operator: str
    operand: Expression


@dataclass(frozen=True)
class Step(Node):
    """`++` or `--`."""

    operator: str
    target: Expression
    postfix: bool


@dataclass(frozen=True)
class Binary(Node):
    operator: str
    left: Expression
    right: Expression


@dataclass(frozen=True)
class InstanceOf(Node):
    operand: Expression
    type: Type


@dataclass(frozen=True)
class Cast(Node):
    type: Type
    operand: Expression


@dataclass(frozen=True)
class Conditional(Node):
    condition: Expression
    then: Expression
    otherwise: Expression


@dataclass(frozen=True)
class Assign(Node):
    # "=", "+=" and so on.
    operator: str
    target: Expression
    value: Expression


@dataclass(frozen=True)
class Unsupported(Node):
    """An expression or statement that only real BeanShell can run, such as a class."""

    what: str


@dataclass(frozen=True)
class Failure(Node):
    """A statement that fails when reached.

    BeanShell parses one top-level statement at a time, so a syntax error is a script's last one.
    """

    reason: str
    # Only a syntax error has one.
    column: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Evaluate(Node):
    expression: Expression


@dataclass(frozen=True)
class Declare(Node):
    """One typed variable. `int a, b;` gives two of these."""

    type: Type
    name: str
    value: Expression | None = None
    final: bool = False


@dataclass(frozen=True)
class Block(Node):
    statements: tuple[Statement, ...] = ()


@dataclass(frozen=True)
class If(Node):
    condition: Expression
    then: Statement
    otherwise: Statement | None = None


@dataclass(frozen=True)
class While(Node):
    condition: Expression
    body: Statement


@dataclass(frozen=True)
class DoWhile(Node):
    body: Statement
    condition: Expression


@dataclass(frozen=True)
class For(Node):
    start: tuple[Statement, ...]
    condition: Expression | None
    update: tuple[Statement, ...]
    body: Statement


@dataclass(frozen=True)
class ForEach(Node):
    type: Type | None
    name: str
    items: Expression
    body: Statement


@dataclass(frozen=True)
class Case(Node):
    # None for `default`.
    label: Expression | None
    statements: tuple[Statement, ...]


@dataclass(frozen=True)
class Switch(Node):
    subject: Expression
    cases: tuple[Case, ...]


@dataclass(frozen=True)
class Break(Node):
    pass


@dataclass(frozen=True)
class Continue(Node):
    pass


@dataclass(frozen=True)
class Return(Node):
    value: Expression | None = None


@dataclass(frozen=True)
class Throw(Node):
    value: Expression


@dataclass(frozen=True)
class Parameter(Node):
    type: Type | None
    name: str


@dataclass(frozen=True)
class Catch(Node):
    parameter: Parameter
    body: Block


@dataclass(frozen=True)
class Try(Node):
    body: Block
    catches: tuple[Catch, ...]
    finally_: Block | None = None


@dataclass(frozen=True)
class Method(Node):
    returns: Type | None
    name: str
    parameters: tuple[Parameter, ...]
    throws: tuple[Type, ...]
    body: Block


@dataclass(frozen=True)
class Import(Node):
    # A class, or a package if `wildcard`.
    name: str
    wildcard: bool = False


@dataclass(frozen=True)
class Program(Node):
    statements: tuple[Statement, ...]


Expression: TypeAlias = (
    Literal
    | Name
    | Field
    | Index
    | Parenthesised
    | Call
    | New
    | NewArray
    | ArrayOf
    | Unary
    | Step
    | Binary
    | InstanceOf
    | Cast
    | Conditional
    | Assign
    | Unsupported
)
Statement: TypeAlias = (
    Evaluate
    | Declare
    | Block
    | If
    | While
    | DoWhile
    | For
    | ForEach
    | Switch
    | Break
    | Continue
    | Return
    | Throw
    | Try
    | Method
    | Import
    | Failure
    | Unsupported
)


def children(node: Node) -> Iterator[Node]:
    for value in vars(node).values():
        if isinstance(value, Node):
            yield value
        elif isinstance(value, tuple):
            yield from value


def walk(*nodes: Node) -> Iterator[Node]:
    """The nodes and all below them, in the order of the text."""
    stack = list(reversed(nodes))
    while stack:
        node = stack.pop()
        yield node
        stack.extend(reversed(list(children(node))))


def syntax_error(program: Program) -> Failure | None:
    match program.statements:
        case (*_, Failure() as last) if last.column:
            return last
    return None


def dotted(node: Node | None) -> str | None:
    """The text of `a.b.c`, or None for any other expression."""
    match node:
        case Name(name):
            return name
        case Field(target, name) if prefix := dotted(target):
            return f"{prefix}.{name}"
    return None
