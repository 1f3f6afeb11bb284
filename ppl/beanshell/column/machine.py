"""The state of a script that runs on all rows at once, taking both ways at every branch."""

import itertools
from collections.abc import Callable, Sequence
from typing import Literal, NoReturn

from ppl.beanshell.column import terms
from ppl.beanshell.column.guards import Check
from ppl.beanshell.column.terms import Declined
from ppl.beanshell.column.values import (
    ORDERED_SET,
    Absent,
    Cell,
    Cells,
    Choice,
    Reference,
    Term,
    Unknown,
    Value,
    merge,
    merge_cells,
)
from ppl.runtime.frozen import Frozen
from ppl.runtime.kernels.tree import FALSE, TRUE, Expr, Name, Position

# Bounds the work for one script, however its loops, calls and branches nest.
_MOST_STEPS = 20_000


class Stopped(Exception):
    """No row goes on from here: each has thrown or jumped."""


class Outcome(Frozen):
    path: tuple[Expr, ...]
    cells: Cells
    value: Value


type Jump = Literal["return", "continue"]


class Machine:
    def __init__(self, reserved: frozenset[str]) -> None:
        self.cells: Cells = {}
        # What holds of the rows that are running.
        self.path: tuple[Expr, ...] = ()
        self.checks: list[Check] = []
        # The list that each enclosing loop goes through, by the name of its item.
        self.loops: dict[str, Expr] = {}
        # Lists that are inside others. Changing one would have to change both.
        self.sealed: set[Cell] = set()
        # Whether a text may really be null, as a group that took no part in a match is.
        self.hides_nulls = False
        # False once a way through the script is left to Python mode although it need not fail.
        self.covers_all_ways = True
        # Why a kernel will leave every row to Python mode, if one will.
        self.futile: Declined | None = None
        self.line = 0
        self.reserved = reserved
        self._serials = itertools.count()
        self._steps = 0
        self._landings: list[tuple[Jump, list[Outcome]]] = []

    def serial(self) -> int:
        return next(self._serials)

    def step(self) -> None:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise Declined("the formula would be too large")

    def allocate(self, state: Value) -> Cell:
        cell = (self.serial(), "")
        self.cells[cell] = state
        return cell

    def item_name(self) -> str:
        return fresh_name("item", {*self.reserved, *self.loops})

    def item_at(self, items: Expr, index: Expr) -> Expr:
        if isinstance(index, Position) and self.loops.get(index.item) == items:
            return Name(index.item)
        return self.checked(terms.get(items, index))

    def content(self, value: Value) -> Term:
        """What a value or an object holds just now."""
        if isinstance(value, Reference):
            value = self.state(value.cell)
            if value.type.name == ORDERED_SET and value.expr != terms.EMPTY:
                return Term(terms.call("distinct", value.expr), value.type)
        if value is Absent.NULL:
            self.covers_all_ways = False
        if isinstance(value, Absent):
            self.fail()
        if not isinstance(value, Term):
            raise Declined("an iterator or a matcher is used as a value")
        return value

    def state(self, cell: Cell) -> Term:
        match self.cells[cell]:
            case Term() as term:
                return term
            case Unknown(reason):
                raise Declined(reason)
        raise Declined("an object's kind of content differs from row to row")

    def assume_no_null(self) -> None:
        """Called where the script asks whether a value is null, and is told no."""
        self.covers_all_ways &= not self.hides_nulls

    def require(self, condition: Expr) -> None:
        if condition == FALSE:
            self.fail()
        if condition != TRUE:
            self.checks.append(Check(self.path, condition))

    def checked(self, expr: Expr) -> Expr:
        """The value of an operation that can throw."""
        if expr.parts:
            self.require(terms.call("known", expr))
        return expr

    def fail(self) -> NoReturn:
        self.checks.append(Check(self.path, FALSE))
        raise Stopped

    def branch(
        self, test: Expr, then: Callable[[], Value], otherwise: Callable[[], Value]
    ) -> Value:
        self.step()
        if test == TRUE or test in self.path:
            return then()
        if test == FALSE or terms.negation(test) in self.path:
            return otherwise()
        path, cells, jumps = self.path, self.cells, self._jumps()
        outcomes = []
        for fact, run in (test, then), (terms.negation(test), otherwise):
            self.path, self.cells = (*path, fact), dict(cells)
            outcomes += self._attempt(run)
        value = self._resume(outcomes, lambda outcome: test)
        # Rows that threw may as well be thought to go on. Rows that jumped may not.
        self.path = path
        if self._jumps() > jumps:
            self.path += (terms.either(*(terms.both(*o.path[len(path) :]) for o in outcomes)),)
        return value

    def for_each_case(self, values: Sequence[Value], run: Callable[..., Value]) -> Value:
        """Runs an operation on operands of one definite type each."""
        for place, value in enumerate(values):
            if isinstance(value, Unknown):
                raise Declined(value.reason)
            if isinstance(value, Choice):
                first, second = (
                    [*values[:place], case, *values[place + 1 :]]
                    for case in (value.then, value.otherwise)
                )
                break
        else:
            return run(*values)
        return self.branch(
            value.test,
            lambda: self.for_each_case(first, run),
            lambda: self.for_each_case(second, run),
        )

    def until(self, jump: Jump, run: Callable[[], Value]) -> Value:
        """Runs a method or a turn of a loop, and gathers the rows that leave it early."""
        path = self.path
        outcomes: list[Outcome] = []
        self._landings.append((jump, outcomes))
        outcomes += self._attempt(run)
        self._landings.pop()
        self.path = path
        return self._resume(outcomes, lambda outcome: terms.both(*outcome.path[len(path) :]))

    def jump(self, jump: Jump, value: Value) -> NoReturn:
        expected, outcomes = self._landings[-1]
        if jump != expected:
            raise Declined("a loop ends early" if jump == "return" else "continue is not in a loop")
        outcomes.append(Outcome(self.path, self.cells, value))
        raise Stopped

    def _jumps(self) -> int:
        return len(self._landings[-1][1]) if self._landings else 0

    def _attempt(self, run: Callable[[], Value]) -> list[Outcome]:
        try:
            value = run()
        except Stopped:
            return []
        return [Outcome(self.path, self.cells, value)]

    def _resume(self, outcomes: list[Outcome], test_of: Callable[[Outcome], Expr]) -> Value:
        if not outcomes:
            raise Stopped
        self.cells, value = outcomes[-1].cells, outcomes[-1].value
        for outcome in reversed(outcomes[:-1]):
            test = test_of(outcome)
            self.cells = merge_cells(test, outcome.cells, self.cells)
            value = merge(test, outcome.value, value)
        return value


def fresh_name(stem: str, taken: set[str]) -> str:
    names = (f"{stem}{number}" if number > 1 else stem for number in itertools.count(1))
    return next(name for name in names if name not in taken)
