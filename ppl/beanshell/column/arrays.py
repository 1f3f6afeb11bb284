"""Arrays. One that `new` leaves unset is of use only once a loop has filled it from end to end."""

from ppl.beanshell.column import terms
from ppl.beanshell.column.library import item_of
from ppl.beanshell.column.machine import Machine
from ppl.beanshell.column.terms import Declined, call
from ppl.beanshell.column.values import ARRAY, INT, STRING, TEXTS, Reference, Term, Value
from ppl.runtime.kernels.tree import Call, Expr, walk


def literal(machine: Machine, *items: Value) -> Value:
    return Term(call("list", *(_text(machine, item) for item in items)), TEXTS)


def allocate(machine: Machine, size: Value) -> Value:
    count = _int(machine, size)
    machine.require(terms.less(terms.ZERO, count, or_equal=True))
    return Reference(machine.allocate(Term(call("unset", count), TEXTS)), length=count)


def length(machine: Machine, array: Value) -> Value:
    if isinstance(array, Reference) and array.length:
        return Term(array.length, INT)
    return Term(terms.size(_array(machine, array).expr), INT)


def read(machine: Machine, array: Value, index: Value) -> Value:
    return item_of(machine, _array(machine, array), _int(machine, index))


def write(machine: Machine, array: Value, index: Value, item: Value) -> Value:
    if not isinstance(array, Reference) or array.cell in machine.sealed:
        raise Declined("an array is changed in place")
    stored = call("store", _array(machine, array).expr, _int(machine, index), _text(machine, item))
    machine.cells[array.cell] = Term(machine.checked(stored), TEXTS)
    return item


def require_filled(*exprs: Expr) -> None:
    if any(isinstance(part, Call) and part.function in ("unset", "store") for part in walk(*exprs)):
        raise Declined("an array is not filled from end to end")


def _array(machine: Machine, value: Value) -> Term:
    array = machine.content(value)
    if array.type.name != ARRAY:
        raise Declined(f"{array.type.name} is used as an array")
    return array


def _int(machine: Machine, value: Value) -> Expr:
    number = machine.content(value)
    if number.type.primitive != "int":
        raise Declined("an index or a size is not an int")
    return number.expr


def _text(machine: Machine, value: Value) -> Expr:
    text = machine.content(value)
    if text.type != STRING:
        raise Declined("an array of texts is given something else")
    return text.expr
