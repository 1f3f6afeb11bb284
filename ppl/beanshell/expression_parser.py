"""The expression half of the parser: recursive descent, with precedence climbing."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from ppl.beanshell import literals
from ppl.beanshell import syntax as s
from ppl.beanshell.lexer import Token

# Bounds nesting and the length of chains, so that the parser cannot overflow Python's stack.
MAX_DEPTH = 200
_NESTING = 3

_LEVELS = (
    *("||", "&&", "|", "^", "&", "== !=", "instanceof"),
    *("< > <= >=", "<< >> >>>", "+ -", "* / %"),
)
_PRECEDENCE = {operator: i for i, level in enumerate(_LEVELS) for operator in level.split()}
_ASSIGNMENTS = {"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", ">>>="}
_AFTER_CAST = literals.KINDS | {"~", "!", "(", "name", "new"}


class ParseError(Exception):
    def __init__(self, reason: str, token: Token) -> None:
        super().__init__(reason)
        self.token = token


class TooDeep(ParseError):
    pass


class ExpressionParser(ABC):
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        # Looking ahead stops at the last token, or just after it.
        self._kinds = [token.kind for token in (*tokens, tokens[-1], tokens[-1])]
        self.position = 0
        self.depth = 0
        # Where the primary expression that ended last begins and ends.
        self._last_primary = (0, 0)

    @property
    def token(self) -> Token:
        token = self.tokens[self.position]
        if token.kind == "error":
            raise ParseError(token.text, token)
        return token

    def ahead(self, count: int) -> str:
        return self._kinds[self.position + count]

    def take(self) -> Token:
        token = self.token
        self.position += 1
        return token

    def accept(self, kind: str) -> bool:
        found = self.token.kind == kind
        self.position += found
        return found

    def expect(self, kind: str) -> Token:
        if self.token.kind != kind:
            raise self.unexpected("a name" if kind == "name" else f"'{kind}'")
        return self.take()

    def unexpected(self, wanted: str) -> ParseError:
        kind, text, _, _ = self.token
        if kind == "comment":
            return ParseError("a /** comment may only stand between statements", self.token)
        found = text if kind == "end" else f"'{text:.30}'"
        return ParseError(f"expected {wanted} but found {found}", self.token)

    def descend(self, cost: int = _NESTING) -> int:
        """Goes deeper, and returns the depth to come back to."""
        self.depth += cost
        if self.depth > MAX_DEPTH:
            raise TooDeep("code that is nested too deeply", self.token)
        return self.depth - cost

    def separated[T](self, item: Callable[[], T], closer: str = "") -> tuple[T, ...]:
        if self.token.kind == closer:
            return ()
        items = [item()]
        while self.accept(","):
            items.append(item())
        return tuple(items)

    def bracketed(self, opener: str, closer: str) -> s.Expression:
        self.expect(opener)
        inner = self.expression()
        self.expect(closer)
        return inner

    @abstractmethod
    def block(self) -> s.Block: ...

    def past_type(self, start: int) -> int:
        """How far ahead a type that begins `start` tokens ahead ends, or 0 if none begins there."""
        end = start + 1
        if self.ahead(start) == "name":
            while self.ahead(end) == "." and self.ahead(end + 1) == "name":
                end += 2
        elif self.ahead(start) not in s.PRIMITIVES:
            return 0
        while self.ahead(end) == "[" and self.ahead(end + 1) == "]":
            end += 2
        return end

    def dotted_name(self) -> str:
        parts = [self.expect("name").text]
        while self.ahead(0) == "." and self.ahead(1) == "name":
            self.take()
            parts.append(self.take().text)
        return ".".join(parts)

    def base_type(self) -> str:
        return self.take().text if self.token.kind in s.PRIMITIVES else self.dotted_name()

    def dimensions(self) -> int:
        count = 0
        while self.ahead(0) == "[" and self.ahead(1) == "]":
            self.position += 2
            count += 1
        return count

    def type(self) -> s.Type:
        line = self.token.line
        return s.Type(self.base_type(), self.dimensions(), line=line)

    def expression(self) -> s.Expression:
        depth = self.descend()
        first, start = self.token, self.position
        node = self.conditional()
        if self.token.kind in _ASSIGNMENTS:
            if self._last_primary != (start, self.position):
                raise self.unexpected("';'")
            node = s.Assign(self.take().kind, node, self.expression(), line=first.line)
        self.depth = depth
        return node

    def conditional(self) -> s.Expression:
        node = self.binary(0)
        if self.accept("?"):
            depth = self.descend()
            then = self.expression()
            self.expect(":")
            node = s.Conditional(node, then, self.conditional(), line=node.line)
            self.depth = depth
        return node

    def binary(self, lowest: int) -> s.Expression:
        node = self.unary()
        depth = self.depth
        highest = len(_LEVELS)
        while lowest <= (level := _PRECEDENCE.get(self.token.kind, -1)) <= highest:
            self.descend(1)
            operator = self.take()
            if operator.kind == "instanceof":
                node = s.InstanceOf(node, self.type(), line=operator.line)
                highest = level - 1
            else:
                node = s.Binary(operator.kind, node, self.binary(level + 1), line=operator.line)
                highest = level
        self.depth = depth
        return node

    def unary(self) -> s.Expression:
        kind, _, line, _ = self.token
        node: s.Expression
        if kind in ("++", "--"):
            return s.Step(self.take().kind, self.primary(stepped=True), False, line=line)
        if kind in ("+", "-", "!", "~"):
            depth = self.descend()
            node = s.Unary(self.take().kind, self.unary(), line=line)
        elif kind == "(" and self.at_cast():
            depth = self.descend()
            self.take()
            target = self.type()
            self.expect(")")
            if target.name not in s.PRIMITIVES and self.token.kind in ("+", "-", "++", "--"):
                raise self.unexpected("an object")
            node = s.Cast(target, self.unary(), line=line)
        else:
            node = self.primary()
            if self.token.kind in ("++", "--"):
                return s.Step(self.take().kind, node, True, line=line)
            return node
        self.depth = depth
        return node

    def at_cast(self) -> bool:
        if not (end := self.past_type(1)):
            return False
        if self.ahead(1) != "name" or self.ahead(end - 1) == "]":
            return True
        return self.ahead(end) == ")" and self.ahead(end + 1) in _AFTER_CAST

    def primary(self, stepped: bool = False) -> s.Expression:
        depth, start = self.depth, self.position
        node = self.prefix(stepped)
        while (kind := self.token.kind) in (".", "[", "{"):
            self.descend(1)
            line = self.token.line
            if kind == "[":
                node = s.Index(node, self.bracketed("[", "]"), line=line)
            elif kind == "{":
                self.bracketed("{", "}")
                node = s.Unsupported("a property in braces", line=line)
            elif self.take() and self.accept("class"):
                node = s.Unsupported("a class literal", line=line)
            elif self.ahead(1) == "(":
                node = s.Call(node, self.expect("name").text, self.arguments(), line=line)
            else:
                node = s.Field(node, self.expect("name").text, line=line)
        self.depth, self._last_primary = depth, (start, self.position)
        return node

    def prefix(self, stepped: bool) -> s.Expression:
        token = self.token
        kind, text, line, _ = token
        if kind in literals.KINDS:
            try:
                return literals.literal(self.take())
            except ValueError as error:
                raise ParseError(str(error), token) from None
        if kind == "(":
            inner = self.bracketed("(", ")")
            after = self.token.kind
            assigned = stepped or after in _ASSIGNMENTS or after in ("++", "--")
            if assigned or (after == "." and s.dotted(inner)):
                return s.Parenthesised(inner, line=line)
            return inner
        if kind == "new":
            return self.allocation()
        if (end := self.past_type(0)) and (self.ahead(end), self.ahead(end + 1)) == (".", "class"):
            self.position += end + 2
            return s.Unsupported("a class literal", line=line)
        if not self.accept("name"):
            raise self.unexpected("an expression")
        if self.token.kind == "(":
            return s.Call(None, text, self.arguments(), line=line)
        return s.Name(text, line=line)

    def arguments(self) -> tuple[s.Expression, ...]:
        self.expect("(")
        arguments = self.separated(self.expression, ")")
        self.expect(")")
        return arguments

    def allocation(self) -> s.Expression:
        line = self.take().line
        name = self.base_type()
        if self.token.kind == "(" and name not in s.PRIMITIVES:
            arguments = self.arguments()
            if self.token.kind == "{":
                self.block()
                return s.Unsupported("an anonymous class", line=line)
            return s.New(s.Type(name, line=line), arguments, line=line)
        if self.token.kind != "[":
            raise self.unexpected("'(' or '['")
        sizes = []
        while self.ahead(0) == "[" and self.ahead(1) != "]":
            sizes.append(self.bracketed("[", "]"))
        array = s.Type(name, len(sizes) + self.dimensions(), line=line)
        return s.NewArray(array, tuple(sizes), line=line) if sizes else self.array(array)

    def initialiser(self, type: s.Type) -> s.Expression:
        return self.array(type) if self.token.kind == "{" else self.expression()

    def array(self, type: s.Type) -> s.ArrayOf:
        depth = self.descend()
        line = self.expect("{").line
        element = s.Type(type.name, max(type.dimensions - 1, 0), line=line)
        items = []
        if not self.accept(","):
            while self.token.kind != "}":
                items.append(self.initialiser(element))
                if not self.accept(","):
                    break
        self.expect("}")
        self.depth = depth
        return s.ArrayOf(type, tuple(items), line=line)
