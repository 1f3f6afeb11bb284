"""The syntax tree of a script, as BeanShell 2.0b4 understands it.

Nodes compare by structure: lines take no part. Comments, labels, empty statements and most
parentheses leave no trace, and word operators (`@and`) appear as their symbols.
"""

from collections.abc import Iterator
from dataclasses import KW_ONLY
from typing import Any
from typing import Literal as OneOf

from ppl.runtime.frozen import Frozen

PRIMITIVES = frozenset({"boolean", "byte", "char", "short", "int", "long", "float", "double"})


class Node(Frozen, keywords=("_", "line")):
    _: KW_ONLY
    line: int = 0


class Type(Node):
    # As written: "int", "String" or "java.util.List". A method may also return "void".
    name: str
    dimensions: int = 0


class Literal(Node):
    type: OneOf["String", "char", "boolean", "int", "long", "float", "double", "null", "void"]
    # Text is an ordinary str, with surrogate pairs joined. Numbers are never negative.
    value: Any = None


class Name(Node):
    """A variable, a class, or the first part of a package's name."""

    name: str


class Field(Node):
    target: Expression
    name: str


class Index(Node):
    target: Expression
    index: Expression


class Parenthesised(Node):
    """Kept only where it changes the meaning: around a name that has a suffix or is assigned."""

    inner: Expression


class Call(Node):
    # None for a method of the script, or a BeanShell command.
    target: Expression | None
    name: str
    arguments: tuple[Expression, ...] = ()


class New(Node):
    type: Type
    arguments: tuple[Expression, ...] = ()


class NewArray(Node):
    """`new T[n][]`. The type is that of the whole array."""

    type: Type
    sizes: tuple[Expression, ...]


class ArrayOf(Node):
    """`{a, b}`, with the type of the whole array from the `new` or declaration around it."""

    type: Type
    items: tuple[Expression, ...]


class Unary(Node):
    operator: str
    operand: Expression


class Step(Node):
    """`++` or `--`."""

    operator: str
    target: Expression
    postfix: bool


class Binary(Node):
    operator: str
    left: Expression
    right: Expression


class InstanceOf(Node):
    operand: Expression
    type: Type


class Cast(Node):
    type: Type
    operand: Expression


class Conditional(Node):
    condition: Expression
    then: Expression
    otherwise: Expression


class Assign(Node):
    # "=", "+=" and so on.
    operator: str
    target: Expression
    value: Expression


class Unsupported(Node):
    """An expression or statement that only real BeanShell can run, such as a class."""

    what: str


class Failure(Node):
    """A statement that fails when reached.

    BeanShell parses one top-level statement at a time, so a syntax error is a script's last one.
    """

    reason: str
    # Only a syntax error has one.
    column: int = 0


class Evaluate(Node):
    expression: Expression


class Declare(Node):
    """One typed variable. `int a, b;` gives two of these."""

    type: Type
    name: str
    value: Expression | None = None
    final: bool = False


class Block(Node):
    statements: tuple[Statement, ...] = ()


class If(Node):
    condition: Expression
    then: Statement
    otherwise: Statement | None = None


class While(Node):
    condition: Expression
    body: Statement


class DoWhile(Node):
    body: Statement
    condition: Expression


class For(Node):
    start: tuple[Statement, ...]
    condition: Expression | None
    update: tuple[Statement, ...]
    body: Statement


class ForEach(Node):
    type: Type | None
    name: str
    items: Expression
    body: Statement


class Case(Node):
    # None for `default`.
    label: Expression | None
    statements: tuple[Statement, ...]


class Switch(Node):
    subject: Expression
    cases: tuple[Case, ...]


class Break(Node):
    pass


class Continue(Node):
    pass


class Return(Node):
    value: Expression | None = None


class Throw(Node):
    value: Expression


class Parameter(Node):
    type: Type | None
    name: str


class Catch(Node):
    parameter: Parameter
    body: Block


class Try(Node):
    body: Block
    catches: tuple[Catch, ...]
    finally_: Block | None = None


class Method(Node):
    returns: Type | None
    name: str
    parameters: tuple[Parameter, ...]
    throws: tuple[Type, ...]
    body: Block


class Import(Node):
    # A class, or a package if `wildcard`.
    name: str
    wildcard: bool = False


class Program(Node):
    statements: tuple[Statement, ...]


type Expression = (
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
type Statement = (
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


def walk(*nodes: Node) -> Iterator[Node]:
    """The nodes and all below them, in the order of the text."""
    stack = list(reversed(nodes))
    while stack:
        node = stack.pop()
        yield node
        for value in reversed(vars(node).values()):
            if isinstance(value, Node):
                stack.append(value)
            elif type(value) is tuple:
                stack += value[::-1]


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
