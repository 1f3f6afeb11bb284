"""Turns any text into a tree. A syntax error becomes a `Failure` where it would be reached."""

from ppl.beanshell import syntax as s
from ppl.beanshell.expression_parser import ExpressionParser, ParseError, TooDeep
from ppl.beanshell.lexer import MODIFIERS, tokenise

_ACCESS = {"public", "protected", "private"}


def parse(text: str) -> s.Program:
    parser = _Parser(tokenise(text))
    statements: list[s.Statement] = []
    try:
        while parser.token.kind != "end":
            statements += parser.block_statement()
    except TooDeep as error:
        statements.append(s.Unsupported(str(error), line=error.token.line))
    except ParseError as error:
        statements.append(s.Failure(str(error), error.token.column, line=error.token.line))
    return s.Program(tuple(statements), line=1)


class _Parser(ExpressionParser):
    def block(self) -> s.Block:
        line = self.expect("{").line
        statements = self.statements_until("}")
        self.expect("}")
        return s.Block(statements, line=line)

    def statements_until(self, *closers: str) -> tuple[s.Statement, ...]:
        depth = self.descend()
        statements: list[s.Statement] = []
        while self.token.kind not in (*closers, "end"):
            statements += self.block_statement()
        self.depth = depth
        return tuple(statements)

    def past_modifiers(self) -> int:
        count = 0
        while self.ahead(count) in MODIFIERS:
            count += 1
        return count

    def modifiers(self, *forbidden: str) -> set[str]:
        found: set[str] = set()
        while (kind := self.token.kind) in MODIFIERS:
            if kind in found or kind in forbidden or (kind in _ACCESS and found & _ACCESS):
                raise ParseError(f"'{kind}' is not allowed here", self.token)
            found.add(self.take().kind)
        return found

    def at_declaration(self) -> bool:
        end = self.past_type(self.past_modifiers())
        return end > 0 and self.ahead(end) == "name"

    def at_method(self) -> bool:
        start = self.past_modifiers()
        end = start + 1 if self.ahead(start) == "void" else self.past_type(start)
        if end and (self.ahead(end), self.ahead(end + 1)) == ("name", "("):
            return True
        if (self.ahead(start), self.ahead(start + 1)) != ("name", "("):
            return False
        position = self.position
        try:
            self.position += start + 1
            self.signature()
            return self.ahead(0) == "{"
        except ParseError:
            return False
        finally:
            self.position = position

    def block_statement(self) -> tuple[s.Statement, ...]:
        kind, _, line, _ = self.token
        if self.ahead(self.past_modifiers()) in ("class", "interface"):
            return (self.class_(),)
        if self.at_method():
            return (self.method(),)
        if self.at_declaration():
            declarations = self.declarations()
            self.expect(";")
            return declarations
        if kind == "import":
            return (self.import_(),)
        if self.accept("package"):
            self.dotted_name()
            return (s.Unsupported("a package declaration", line=line),)
        if self.accept("comment"):
            return ()
        statement = self.statement()
        return (statement,) if statement else ()

    def class_(self) -> s.Unsupported:
        self.modifiers("native", "synchronized", "transient", "volatile")
        line = self.take().line
        self.expect("name")
        if self.accept("extends"):
            self.dotted_name()
        if self.accept("implements"):
            self.separated(self.dotted_name)
        self.block()
        return s.Unsupported("a class declaration", line=line)

    def method(self) -> s.Statement:
        line = self.token.line
        self.modifiers("transient", "volatile")
        returns = None
        if self.accept("void"):
            returns = s.Type("void", line=line)
        elif self.ahead(1) != "(":
            returns = self.type()
        name = self.expect("name").text
        parameters, throws = self.signature()
        if self.accept(";"):
            return s.Unsupported("a method without a body", line=line)
        return s.Method(returns, name, parameters, throws, self.block(), line=line)

    def signature(self) -> tuple[tuple[s.Parameter, ...], tuple[s.Type, ...]]:
        self.expect("(")
        parameters = self.separated(self.parameter, ")")
        line = self.expect(")").line
        throws = self.separated(self.dotted_name) if self.accept("throws") else ()
        return parameters, tuple(s.Type(name, line=line) for name in throws)

    def parameter(self) -> s.Parameter:
        line = self.token.line
        type = None if self.ahead(1) in (",", ")", ":") else self.type()
        return s.Parameter(type, self.expect("name").text, line=line)

    def declarations(self) -> tuple[s.Declare, ...]:
        final = "final" in self.modifiers("abstract", "native", "synchronized")
        type = self.type()

        def declarator() -> s.Declare:
            name = self.expect("name")
            value = self.initialiser(type) if self.accept("=") else None
            return s.Declare(type, name.text, value, final, line=name.line)

        return self.separated(declarator)

    def import_(self) -> s.Statement:
        line = self.take().line
        if self.accept("*"):
            self.expect(";")
            return s.Unsupported("an import of every package", line=line)
        static = self.accept("static")
        name = self.dotted_name()
        if wildcard := self.accept("."):
            self.expect("*")
        self.expect(";")
        if static:
            return s.Unsupported("a static import", line=line)
        return s.Import(name, wildcard, line=line)

    def statement(self) -> s.Statement | None:
        """None for an empty statement."""
        while self.ahead(0) == "name" and self.ahead(1) == ":":
            self.position += 2
        depth = self.descend(1)
        kind, _, line, _ = self.token
        node: s.Statement | None
        if kind == "{":
            node = self.block()
        elif self.accept("if"):
            node = self.if_(line)
        elif self.accept("while"):
            node = s.While(self.bracketed("(", ")"), self.body(), line=line)
        elif self.accept("for"):
            node = self.for_(line)
        elif self.accept("switch"):
            node = self.switch(line)
        elif self.accept("try"):
            node = self.try_(line)
        elif self.accept("synchronized"):
            self.bracketed("(", ")")
            self.block()
            node = s.Unsupported("a synchronized block", line=line)
        else:
            node = self.simple_statement(line)
            self.expect(";")
        self.depth = depth
        return node

    def simple_statement(self, line: int) -> s.Statement | None:
        kind = self.token.kind
        if kind in ("break", "continue"):
            self.take()
            self.accept("name")
            return s.Break(line=line) if kind == "break" else s.Continue(line=line)
        if self.accept("return"):
            return s.Return(None if self.token.kind == ";" else self.expression(), line=line)
        if self.accept("throw"):
            return s.Throw(self.expression(), line=line)
        if self.accept("do"):
            body = self.statement()
            self.expect("while")
            condition = self.bracketed("(", ")")
            if body is None:
                return s.Failure("BeanShell cannot run a do loop without a body", line=line)
            return s.DoWhile(body, condition, line=line)
        return None if kind == ";" else self.evaluate()

    def evaluate(self) -> s.Evaluate:
        line = self.token.line
        return s.Evaluate(self.expression(), line=line)

    def body(self) -> s.Statement:
        depth = self.descend()
        line = self.token.line
        body = self.statement() or s.Block(line=line)
        self.depth = depth
        return body

    def if_(self, line: int) -> s.If:
        condition = self.bracketed("(", ")")
        then = self.statement()
        otherwise = self.statement() if self.accept("else") else None
        if then is None:
            # BeanShell drops an empty statement, and what follows takes its place.
            nothing = s.Failure("BeanShell cannot run an if without a statement", line=line)
            then, otherwise = otherwise or nothing, None
        return s.If(condition, then, otherwise, line=line)

    def for_(self, line: int) -> s.Statement:
        self.expect("(")
        end = 0
        while self.ahead(end) not in (":", ";", "end", "error"):
            end += 1
        if self.ahead(end) == ":":
            variable = self.parameter()
            items = self.bracketed(":", ")")
            return s.ForEach(variable.type, variable.name, items, self.body(), line=line)
        start = self.declarations() if self.at_declaration() else self.separated(self.evaluate, ";")
        self.expect(";")
        condition = None if self.token.kind == ";" else self.expression()
        self.expect(";")
        update = self.separated(self.evaluate, ")")
        self.expect(")")
        return s.For(start, condition, update, self.body(), line=line)

    def switch(self, line: int) -> s.Switch:
        subject = self.bracketed("(", ")")
        self.expect("{")
        cases = []
        while self.token.kind in ("case", "default"):
            keyword = self.take()
            label = self.expression() if keyword.kind == "case" else None
            self.expect(":")
            statements = self.statements_until("case", "default", "}")
            cases.append(s.Case(label, statements, line=keyword.line))
        self.expect("}")
        return s.Switch(subject, tuple(cases), line=line)

    def try_(self, line: int) -> s.Try:
        body = self.block()
        catches = []
        while self.accept("catch"):
            self.expect("(")
            parameter = self.parameter()
            self.expect(")")
            catches.append(s.Catch(parameter, self.block(), line=parameter.line))
        finally_ = self.block() if self.accept("finally") else None
        if not catches and not finally_:
            raise self.unexpected("'catch' or 'finally'")
        return s.Try(body, tuple(catches), finally_, line=line)
