"""BeanShell's variables: typed ones belong to their block, loose ones outlive it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ppl.beanshell.column.classes import Imports, convert
from ppl.beanshell.column.machine import Machine
from ppl.beanshell.column.terms import Declined
from ppl.beanshell.column.values import BOXES, Absent, Choice, Term, Unknown, Value
from ppl.beanshell.syntax import Declare
from ppl.runtime.kernels.tree import FALSE, Double, Expr, Int, Long

_BUILT_IN = ("bsh", "this", "super", "global")
_DEFAULTS = {"boolean": FALSE, "int": Int(0), "long": Long(0), "double": Double(0.0)}


@dataclass(frozen=True)
class _Scope:
    serial: int
    parent: _Scope | None = None
    is_block: bool = False
    declarations: dict[str, Declare] = field(default_factory=dict)


class Variables:
    def __init__(self, machine: Machine, imports: Imports) -> None:
        self._machine, self._imports = machine, imports
        self._top = self._scope = _Scope(machine.serial())
        # The script's own name for a value, to be used in the formula.
        self.labels: dict[Expr, str] = {}

    @contextmanager
    def scope(self, *, is_block: bool = True) -> Iterator[None]:
        """A block sees what surrounds it, and a method the top level."""
        outer = self._scope
        self._scope = _Scope(self._machine.serial(), outer if is_block else self._top, is_block)
        try:
            yield
        finally:
            self._scope = outer

    def exists(self, name: str) -> bool:
        return self._holder(name) is not None

    def value_of(self, name: str) -> Value:
        scope = self._holder(name)
        return self._machine.cells[scope.serial, name] if scope else Absent.VOID

    def read(self, name: str) -> Value:
        value = self.value_of(name)
        if not name[0].islower() and _may_be_void(value) and not isinstance(value, Unknown):
            raise Declined(f"{name} may be the name of a class")
        return value

    def bind(self, name: str, value: Value) -> None:
        """Makes a loose variable in the innermost scope."""
        self._store(self._scope, name, self._defined(value))

    def supply(self, name: str, value: Value) -> None:
        self._store(self._top, name, value)

    def declare(self, declaration: Declare, value: Value | None, *, narrowing: bool = True) -> None:
        kind = self._imports.type_of(declaration.type)
        earlier = self._scope.declarations.setdefault(declaration.name, declaration)
        is_final = earlier.final or declaration.final
        if earlier is not declaration and (is_final or earlier.type != declaration.type):
            raise Declined(f"{declaration.name} is declared twice")
        if value is None and kind.name == "char":
            raise Declined(f"{declaration.name} has no value")
        if value is None:
            value = Term(_DEFAULTS[kind.name], kind) if kind.name in BOXES else Absent.NULL
        self.bind(declaration.name, convert(self._machine, value, kind, narrowing=narrowing))

    def assign(self, name: str, value: Value) -> Value:
        """Changes the nearest such variable, or else makes one in the method or at the top."""
        own = next(scope for scope in self._scopes() if not scope.is_block)
        scope = self._holder(name) or own
        if scope is self._top is not own and _may_be_void(self.value_of(name)):
            raise Declined(f"it differs from row to row whether a method shares {name}")
        stored = value = self._defined(value)
        if declaration := scope.declarations.get(name):
            if declaration.final:
                raise Declined(f"{name} is final")
            kind = self._imports.type_of(declaration.type)
            stored = convert(self._machine, value, kind, narrowing=False)
        self._store(scope, name, stored)
        return value

    def _scopes(self) -> Iterator[_Scope]:
        scope: _Scope | None = self._scope
        while scope:
            yield scope
            scope = scope.parent

    def _holder(self, name: str) -> _Scope | None:
        if name in _BUILT_IN:
            raise Declined(f"{name} belongs to BeanShell")
        return next((at for at in self._scopes() if (at.serial, name) in self._machine.cells), None)

    def _store(self, scope: _Scope, name: str, value: Value) -> None:
        self._machine.cells[scope.serial, name] = value
        if isinstance(value, Term):
            self.labels.setdefault(value.expr, name)

    def _defined(self, value: Value) -> Value:
        """Assigning or passing void fails."""
        machine = self._machine
        return machine.for_each_case([value], lambda v: machine.fail() if v is Absent.VOID else v)


def _may_be_void(value: Value) -> bool:
    if isinstance(value, Choice):
        return _may_be_void(value.then) or _may_be_void(value.otherwise)
    return value is Absent.VOID or isinstance(value, Unknown)
