"""One script in one BeanShell interpreter. Needs a running machine.

Taverna clears the name space, sets the inputs and evaluates the text, which parses each statement
as it is reached. Here the statements are parsed once and run as one block in that same name space.
A syntax error is kept until control reaches it.
"""

import re
import threading
from collections.abc import Sequence
from typing import Any

from jpype import JBoolean, JClass, JException, JInt, JString

from ppl.runtime.activities.base import ActivityError, Port
from ppl.runtime.errors import UsageError
from ppl.runtime.java.ports import variable_name
from ppl.runtime.jvm import exits, interrupts
from ppl.runtime.jvm.catching import Catching, undecoded
from ppl.runtime.jvm.convert import fetch, from_java, java_string, python_string, to_java
from ppl.runtime.jvm.jars import BEANSHELL
from ppl.runtime.values import Value

# Syntax trees remember the classes that they resolved, and the interpreter its settings. A script
# that may change either is parsed at every invocation, as in Taverna.
_CHANGES_INTERPRETER = re.compile(
    r"\b(?:class|interface)\s+\w+[\w\s.,]*\{|\bbsh\b|\.interpreter\b|\.namespace\b"
    r"|\b(?:cd|eval|source\w*|set(?:StrictJava|Accessibility|NameSpace)|\w+ClassPath)\s*\("
)
_IMPORT = re.compile(r"\bimport\s+[\w\s.*]+;")
_SYNTAX_ERROR = re.compile(r"^Parse error at line (\d+), column \d+\.\s+Encountered:")
_SOURCE_PREFIX = re.compile(r"^Sourced file: .*?'' (?:: )?", re.DOTALL)

_StringReader = JClass("java.io.StringReader")
_Thread = JClass("java.lang.Thread")


class Interpreter:
    def __init__(
        self, text: str, inputs: Sequence[Port], outputs: Sequence[Port], loader: Any
    ) -> None:
        self._loader = loader
        self._lock = threading.Lock()
        self._text = java_string(text if text.endswith(";") else text + ";")
        self._inputs = [java_string(variable_name(port.name)) for port in inputs]
        self._outputs = [(java_string(port.name), port) for port in outputs]

        self._shell = self._class("Interpreter")()
        self._shell.setClassLoader(loader)
        self._names = self._shell.getNameSpace()
        if hasattr(self._names, "setVariableOrProperty"):
            raise UsageError(
                "The BeanShell jar is 2.0b6 or later, which scopes variables differently from "
                f"Taverna's. Use {BEANSHELL}."
            )
        self._system = self._shell.get("bsh")
        self._stack = self._class("CallStack")
        jump = self._class("ReturnControl")

        self._syntax_error: str | None = None
        self._block = None
        self._eval = Catching(self._shell, "eval", JString, wanted=jump)
        if not _CHANGES_INTERPRETER.search(text):
            statements = self._parse()
            imports = sum(str(node) == "ImportDeclaration" for node in statements)
            if imports >= len(_IMPORT.findall(text)):  # none depends on a condition
                parameters = (self._stack, self._class("Interpreter"), JBoolean)
                self._block = Catching(self._block_of(statements), "eval", *parameters, wanted=jump)

    def __call__(self, *values: Value) -> list[Value]:
        with self._lock:
            _Thread.currentThread().setContextClassLoader(self._loader)
            exits.attempts.discard(threading.get_ident())
            try:
                for name, value in zip(self._inputs, values, strict=True):
                    self._shell.set(name, to_java(value))
                self._evaluate()
                results = [
                    from_java(fetch(self._shell.get, name), port) for name, port in self._outputs
                ]
            except JException as error:
                raise ActivityError(self._describe(error)) from None
            except KeyboardInterrupt:
                _Thread.interrupted()  # clears what stopping the script left set
                interrupts.kill_children()
                raise
            finally:
                self._names.clear()
            if threading.get_ident() in exits.attempts:
                raise ActivityError(exits.REASON)
            return results

    def _evaluate(self) -> None:
        if self._block is None:
            jumped = self._eval(self._text)
            self._class("Capabilities").setAccessibility(False)
        else:
            self._shell.set("bsh", self._system)
            jumped = self._block(self._stack(self._names), self._shell, True)
        if jumped is None:
            raise ActivityError(self._failure(self._block or self._eval))
        if self._block and self._syntax_error and not jumped:
            raise ActivityError(self._syntax_error)

    def _class(self, name: str) -> Any:
        return JClass(self._loader.loadClass(f"bsh.{name}"))

    def _parse(self) -> list[Any]:
        parser = self._class("Parser")(_StringReader(self._text))
        statements = []
        line = Catching(parser, "Line")
        while (at_end := line()) is False:
            if (node := parser.popNode()) is not None:
                statements.append(node)
        if at_end is None:
            self._syntax_error = self._failure(line)
        return statements

    def _block_of(self, statements: list[Any]) -> Any:
        constructor = self._class("BSHBlock").class_.getDeclaredConstructors()[0]
        constructor.setAccessible(True)
        block = constructor.newInstance(JInt(0))
        for position, node in reversed(list(enumerate(statements))):
            node.setSourceFile("script")
            block.jjtAddChild(node, position)
        return block

    def _failure(self, method: Catching) -> str:
        try:
            return self._describe(method.thrown())
        except UnicodeDecodeError as error:
            return undecoded(error)

    def _describe(self, error: Any) -> str:
        if isinstance(error, self._class("ParseException")):
            return _SYNTAX_ERROR.sub(r"line \1: syntax error at", python_string(error.getMessage()))
        if not isinstance(error, self._class("EvalError")):
            return python_string(error.toString())
        line = error.getErrorLineNumber()
        if isinstance(error, self._class("TargetError")):
            while isinstance(error, self._class("TargetError")):
                error = error.getTarget()
            reason = python_string(error.toString())
        else:
            reason = _SOURCE_PREFIX.sub("", python_string(error.getMessage()))
        return f"line {line}: {reason}" if line > 0 else reason
