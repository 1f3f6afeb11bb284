"""Lays out generated code so that a person can read it."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ppl.beanshell.python.code import HELPER, Line, Suite

_OPPOSITES: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Eq: ast.NotEq,
    ast.Is: ast.IsNot,
    ast.In: ast.NotIn,
}
_OPPOSITES |= {opposite: operator for operator, opposite in _OPPOSITES.items()}
_HEADERS = {"else:", "try:"}
# A handler counts as two blocks.
_SAFE_DEPTH, _SAFE_BRACKETS = 9, 80


def render(function: Line) -> str:
    """A module. Statements end in a comment with their line in the script."""
    tidier = _Tidier({node for line in _all_lines([function]) for node in _variables(line.code)})
    body = list(tidier.lines([function], 0))
    imports = [
        f"from {module} import {', '.join(sorted(names))}"
        for module, names in sorted(tidier.imports.items())
    ]
    return "\n".join([*imports, *["", ""] * bool(imports), *body, ""])


def is_deep(item: Line | Suite, depth: int = 0) -> bool:
    """Whether Python's own limits, such as 20 nested loops or 200 brackets, may be in reach."""
    if isinstance(item, list):
        return any(is_deep(inner, depth) for inner in item)
    if depth > _SAFE_DEPTH or item.code.count("(") > _SAFE_BRACKETS:
        return True
    return item.body is not None and is_deep(item.body, depth + 1)


def _spliced(suite: Suite) -> Iterator[Line]:
    for item in suite:
        yield from _spliced(item) if isinstance(item, list) else [item]


def _all_lines(suite: Suite) -> Iterator[Line]:
    for line in _spliced(suite):
        yield line
        yield from _all_lines(line.body or [])


def _variables(code: str) -> Iterable[str]:
    """Every word that may be a variable or a function: all but attributes and text."""
    return re.findall(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\.?\w+""", code)


class _Tidier(ast.NodeTransformer):
    def __init__(self, taken: set[str]) -> None:
        self.taken = taken
        self.names: dict[str, str] = {}
        self.imports: defaultdict[str, set[str]] = defaultdict(set)

    def lines(self, suite: Suite, depth: int, prefix: str = "") -> Iterator[str]:
        indent = "    " * depth
        empty = True
        for code, source, body in _spliced(suite):
            inner = list(_spliced(body or []))
            only_if = [line.code.split()[0] for line in inner] in (["if"], ["if", "else:"])
            if code == "else:" and only_if:
                yield from self.lines(list(inner), depth, "el")
                continue
            mark = f"  # line {source}" if source and code not in _HEADERS else ""
            for text in self._simple(code) if body is None else [self._header(code)]:
                yield f"{indent}{prefix}{text}{mark}"
                empty, prefix = False, ""
            if body is not None:
                yield from self.lines(body, depth + 1)
                if code.startswith("def ") and depth:
                    yield ""
        if empty:
            yield f"{indent}pass"

    def _header(self, code: str) -> str:
        if code in _HEADERS:
            return code
        is_handler = code.startswith("except ")
        tree = ast.parse("try: pass\n" * is_handler + f"{code} pass")
        return ast.unparse(self.visit(tree)).split("\n")[2 * is_handler]

    def _simple(self, code: str) -> list[str]:
        statement = ast.parse(code).body[0]
        parts = _statements(statement.value) if isinstance(statement, ast.Expr) else [statement]
        return [ast.unparse(ast.fix_missing_locations(self.visit(part))) for part in parts]

    def visit_Name(self, node: ast.Name) -> ast.Name:
        if node.id.startswith(HELPER):
            if node.id not in self.names:
                *module, name = node.id.removeprefix(HELPER).split("__")
                alias = name
                while alias in self.taken:
                    alias += "_"
                self.taken.add(alias)
                self.names[node.id] = alias
                self.imports[".".join(module)].add(name + f" as {alias}" * (alias != name))
            node.id = self.names[node.id]
        return node

    def visit_If(self, node: ast.If | ast.While) -> ast.AST:
        match node.test:
            case ast.Call(ast.Name("bool"), [tested]):
                node.test = tested
        return self.generic_visit(node)

    visit_While = visit_If

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.UnaryOp(ast.Not(), ast.Compare(ops=[operator]) as comparison):
                if opposite := _OPPOSITES.get(type(operator)):
                    comparison.ops = [opposite()]
                    return comparison
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Name(name), [argument]) if name.endswith(("__int32", "__int64")):
                node.args = [_unwrapped(argument, name)]
            case ast.Call(ast.Name("float"), [ast.Constant(int(whole))]):
                return ast.Constant(float(whole))
        return self.generic_visit(node)


def _unwrapped(node: ast.expr, wrapper: str) -> ast.expr:
    """Sums and products need to wrap round only once, at the end."""
    match node:
        case ast.Call(ast.Name(name), [inner]) if name == wrapper:
            return _unwrapped(inner, wrapper)
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() as operator, right):
            return ast.BinOp(_unwrapped(left, wrapper), operator, _unwrapped(right, wrapper))
    return node


def _statements(node: ast.expr) -> Iterator[ast.stmt]:
    """What an expression comes to when its value is not needed."""
    match node:
        case ast.Subscript(ast.Tuple(steps)):
            for step in steps:
                yield from _statements(step)
        case ast.NamedExpr(target, ast.Subscript(ast.Tuple([*steps, last]))):
            yield from _statements(ast.Subscript(ast.Tuple(steps, ast.Load()), last, ast.Load()))
            yield from _statements(ast.NamedExpr(target, last))
        case ast.Call(ast.Attribute(ast.Name() as array, "__setitem__"), [index, value]):
            yield ast.Assign([ast.Subscript(array, index)], value)
        case ast.NamedExpr(target, value):
            added = _added(value, target.id, False)
            yield ast.AugAssign(target, ast.Add(), added) if added else ast.Assign([target], value)
        case ast.Name() | ast.Constant():
            pass
        case _:
            yield ast.Expr(node)


def _added(node: ast.expr, name: str, is_text: bool) -> ast.expr | None:
    """What `name + ...` adds. With `+=`, Python extends a string in place."""
    match node:
        case ast.BinOp(ast.Name(first), ast.Add(), right) if first == name:
            return right
        case ast.BinOp(ast.BinOp() as left, ast.Add(), right):
            is_text |= any(_is_text(part) for part in (right, left.right))
            if is_text and (before := _added(left, name, is_text)):
                return ast.BinOp(before, ast.Add(), right)
    return None


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)
