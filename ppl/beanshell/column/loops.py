"""Turns a loop into expressions over a list, by running one turn of it.

The turn starts from a placeholder in every cell that the loop changes. What it leaves there shows
what the cell is:

- a counter, which moves by a fixed step. Iterators are counters too. The loop's condition must
  compare one with a fixed bound, which gives the number of turns;
- a switch, which is set to the same value in every turn, like a flag for "not the first item";
- an accumulator: a list, text or sum that is only added to, without regard to what it holds;
- a new array, with one item stored in each turn, from end to end;
- or anything else, which is unknown after the loop.

This is an induction: the result holds whatever form the loop is written in.
"""

from collections.abc import Callable, Iterable
from functools import cached_property

from ppl.beanshell.column import terms
from ppl.beanshell.column.guards import Check, guard
from ppl.beanshell.column.machine import Machine, Stopped
from ppl.beanshell.column.terms import BLANK, EMPTY, ONE, ZERO, Declined, call
from ppl.beanshell.column.values import Absent, Cell, Cells, Choice, Term, Unknown, Value, merge
from ppl.runtime.frozen import Frozen
from ppl.runtime.kernels.tree import FALSE, TRUE, Call, Expr, Int, Name, Position, node

_ENTANGLED = "a turn of a loop depends on the earlier ones"
_UNCOUNTED = "the number of turns of a loop is not known when it starts"
# Counters that stay below this cannot overflow.
_LARGEST_COUNTER = 1 << 29
_LARGEST_STEP = 1 << 20


@node
class _Carried(Expr):
    """What a cell holds when a turn starts."""

    mark: str
    cell: Cell

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset({self.mark})


class _Turn(Frozen):
    condition: Expr
    cells: Cells
    checks: list[Check]


class Loop:
    def __init__(
        self, machine: Machine, condition: Callable[[], Expr], body: Callable[[], None]
    ) -> None:
        self._machine, self._condition, self._body = machine, condition, body
        self._before = dict(machine.cells)
        # Cells with a later serial number belong to a single turn.
        self._serial = machine.serial()
        self._mark = f"carried {self._serial}"
        self._item = machine.item_name()

    def run(self) -> None:
        machine = self._machine
        if self._test() == FALSE:
            return
        carried, turn = self._find_changes()
        steps = {
            cell: step
            for cell in carried
            if isinstance(step := self._addition(cell, carried, turn), Int)
        }
        count = self._count(turn.condition, steps)
        over, position = self._domain(count)

        start = dict(carried)
        final: Cells = dict.fromkeys(carried, Unknown(_ENTANGLED))
        for cell in carried:
            if cell in steps:
                start[cell] = self._counter(cell, steps[cell], position)
                final[cell] = self._counter(cell, steps[cell], terms.size(over))
            elif self._is_switch(cell, carried, turn):
                start[cell] = self._switch(cell, turn, position)
                final[cell] = self._switch(cell, turn, count)
        machine.loops[self._item] = over
        turn = self._turn(start)
        del machine.loops[self._item]
        machine.cells = self._before | final | self._accumulate(start, turn, over, position)

    def _test(self) -> Expr:
        cells, first = dict(self._machine.cells), len(self._machine.checks)
        condition = self._condition()
        checks = [check.expr for check in self._machine.checks[first:]]
        if self._changed(cells, self._machine.cells) or self._is_entangled(*checks):
            raise Declined(_UNCOUNTED)
        return condition

    def _turn(self, start: Cells) -> _Turn:
        machine = self._machine
        outside = machine.path, machine.checks
        machine.cells, machine.path, machine.checks = self._before | start, (), []
        try:
            # Only the bound can fail the condition, and that was checked before the first turn.
            condition = self._test()
            machine.checks.clear()
            self._body()
        except Stopped:
            raise Declined("a loop always throws") from None
        turn = _Turn(condition, machine.cells, machine.checks)
        machine.path, machine.checks = outside
        return turn

    def _changed(self, start: Cells, end: Cells) -> list[Cell]:
        return [
            cell
            for cell, value in end.items()
            if cell[0] < self._serial and not _same(value, start.get(cell, Absent.VOID))
        ]

    def _find_changes(self) -> tuple[Cells, _Turn]:
        """Placeholders that cover the start of every turn, and the turn that follows from them."""
        carried: Cells = {}
        while True:
            turn = self._turn(carried)
            start = self._before | carried
            wider = {
                cell: self._widen(cell, start.get(cell, Absent.VOID), turn.cells[cell])
                for cell in self._changed(start, turn.cells)
            }
            if wider.items() <= carried.items():
                return carried, turn
            carried |= wider

    def _widen(self, cell: Cell, start: Value, end: Value) -> Value:
        match start, end:
            case Term(), Term() if common := start.type.unify(end.type):
                return Term(self._carried(cell), common)
        return Unknown(_ENTANGLED)

    def _carried(self, cell: Cell) -> Expr:
        return _Carried(self._mark, cell)

    def _is_entangled(self, *exprs: Expr) -> bool:
        return any(self._mark in expr.names for expr in exprs)

    def _addition(self, cell: Cell, start: Cells, turn: _Turn) -> Expr | None:
        """What a turn adds to the end of a cell, if that is all it does."""
        match start[cell], turn.cells[cell]:
            case Term(_Carried() as carried, kind), Term(after) if kind.extension:
                first, *rest = terms.operands(kind.extension, after) or (None,)
                if first == carried == self._carried(cell):
                    return terms.EXTEND[kind.extension](*rest)
        return None

    def _initial(self, cell: Cell) -> Term:
        value = self._before[cell]
        assert isinstance(value, Term)  # or it would have no placeholder
        return value

    def _count(self, condition: Expr, steps: dict[Cell, Int]) -> Expr:
        """The number of turns, or something negative for none."""
        strides: dict[Expr, int] = {self._carried(cell): step.value for cell, step in steps.items()}
        match condition:
            case Call("less" | "less_equal" as comparison, (low, high)):
                for counter, bound, direction in (low, high, 1), (high, low, -1):
                    stride = strides.get(counter, 0) * direction
                    if 0 < stride < _LARGEST_STEP and not self._is_entangled(bound):
                        assert isinstance(counter, _Carried)
                        ends = (self._initial(counter.cell).expr, bound)
                        self._rule_out_overflow(ends)
                        distance = terms.subtract(*(ends[::-1] if direction > 0 else ends))
                        padded = terms.add(distance, Int(stride - (comparison == "less")))
                        return padded if stride == 1 else call("divide", padded, Int(stride))
        raise Declined(_UNCOUNTED)

    def _rule_out_overflow(self, ends: Iterable[Expr]) -> None:
        for end in ends:
            if not _is_about_a_size(end):
                self._machine.require(terms.less(Int(-_LARGEST_COUNTER), end))
                self._machine.require(terms.less(end, Int(_LARGEST_COUNTER)))

    def _domain(self, count: Expr) -> tuple[Expr, Expr]:
        """A list with an item for each turn, and the number of a turn."""
        match count:
            case Call("size", (items,)):
                return items, Position(self._item)
        return call("range", count), Name(self._item)

    def _counter(self, cell: Cell, step: Int, turns: Expr) -> Term:
        initial = self._initial(cell)
        return initial.replace(expr=terms.add(initial.expr, terms.multiply(turns, step)))

    def _is_switch(self, cell: Cell, start: Cells, turn: _Turn) -> bool:
        after = turn.cells[cell]
        return (
            isinstance(start[cell], Term)
            and isinstance(after, Term)
            and not self._is_entangled(after.expr)
        )

    def _switch(self, cell: Cell, turn: _Turn, turns: Expr) -> Value:
        return merge(terms.less(ZERO, turns), turn.cells[cell], self._initial(cell))

    def _accumulate(self, start: Cells, turn: _Turn, over: Expr, position: Expr) -> Cells:
        results: Cells = {}
        parts = []
        for cell in start:
            after = turn.cells[cell]
            if not isinstance(after, Term) or not isinstance(start[cell], Term):
                continue
            initial = self._initial(cell).expr
            if filled := self._filled(cell, after.expr, over):
                parts.append(after.expr)
                whole = result = filled
            elif addition := self._addition(cell, start, turn):
                unseen = self._only_if_unseen(cell, addition) if initial == EMPTY else None
                if self._is_entangled(addition := unseen or addition):
                    continue
                parts.append(addition)
                whole = self._fold(after.type.extension, addition, over, position)
                whole = call("distinct", whole) if unseen else whole
                result = terms.EXTEND[after.type.extension](initial, whole)
            else:
                continue
            # The checks that these parts imply are dropped, even if nothing uses the result.
            if turn.checks:
                self._machine.checked(whole)
            results[cell] = Term(result, after.type)
        self._require_of_every_turn(guard(turn.checks, parts), over)
        return results

    def _require_of_every_turn(self, condition: Expr, over: Expr) -> None:
        if self._is_entangled(condition):
            raise Declined(_ENTANGLED)
        if condition != TRUE:
            self._machine.require(call("all", self._map(over, condition)))

    def _map(self, over: Expr, value: Expr) -> Expr:
        return terms.each(self._item, over, call("list", value))

    def _filled(self, cell: Cell, after: Expr, over: Expr) -> Expr | None:
        """The items of a new array that has as many as there are turns, and gets one in each."""
        match self._initial(cell).expr, after:
            case Call("unset", (size,)), Call("store", (array, index, item)):
                is_whole = self._domain(size) == (over, index)
                if is_whole and array == self._carried(cell) and not self._is_entangled(item):
                    return self._map(over, item)
        return None

    def _only_if_unseen(self, cell: Cell, addition: Expr) -> Expr | None:
        """For `if (!list.contains(x)) list.add(x)`, the addition without that test."""
        match addition:
            case Call("when", (test, Call("list", (item,)) as items)):
                unseen = terms.negation(call("has", self._carried(cell), item))
                if unseen in (tests := terms.operands("and", test)):
                    return terms.when(terms.both(*(t for t in tests if t != unseen)), items)
        return None

    def _fold(self, function: str, addition: Expr, over: Expr, position: Expr) -> Expr:
        if function == "chain":
            return EMPTY if addition == EMPTY else terms.each(self._item, over, addition)
        if function == "add":
            return call("sum", self._map(over, addition))
        text, separator = self._separate(addition, terms.size(over), position)
        return call("join", self._map(over, text), separator)

    def _separate(self, addition: Expr, count: Expr, position: Expr) -> tuple[Expr, Expr]:
        """Splits off a fixed text that is added between turns only."""
        following, last = terms.add(position, ONE), terms.subtract(count, ONE)
        not_first = terms.less(ZERO, position), terms.negation(terms.equal(position, ZERO))
        not_last = (
            terms.less(following, count),
            terms.less(position, last),
            terms.negation(terms.equal(following, count)),
            terms.negation(terms.equal(position, last)),
        )
        parts = terms.operands("concat", addition)
        for edge, rest, tests in (
            (parts[:1], parts[1:], not_first),
            (parts[-1:], parts[:-1], not_last),
        ):
            match edge:
                case [Call("if", (_, then, otherwise)) as part]:
                    separator = terms.concat(then, otherwise)
                    between = (terms.choose(test, separator, BLANK) for test in tests)
                    if part in between and self._item not in separator.names:
                        return terms.concat(*rest), separator
        return addition, BLANK


def _is_about_a_size(number: Expr) -> bool:
    match number:
        case Call("add", (size, Int(offset))):
            return terms.is_size(size) and abs(offset) < _LARGEST_STEP
    return terms.is_size(number)


def _same(first: Value, second: Value) -> bool:
    return first is second or (not isinstance(first, Choice) and first == second)
