"""Which `ListRule` a formula obeys.

A law covers failures too: the whole list fails exactly if one of its pieces does. So the guard
may ask nothing but that each item passes, or an empty list could fail where no piece does.
"""

from collections.abc import Sequence

from ppl.beanshell.column import terms
from ppl.runtime.activities.base import ListRule, Port
from ppl.runtime.kernels.tree import Call, Each, Expr, Name, Position, Text, walk


def list_rule(output: Expr, guard: Expr, inputs: Sequence[Port]) -> ListRule | None:
    rules = (_rule_for(port, output, terms.operands("and", guard)) for port in inputs if port.depth)
    return next(filter(None, rules), None)


def _rule_for(port: Port, output: Expr, conditions: Sequence[Expr]) -> ListRule | None:
    source = Name(port.name)
    flat: Expr = source
    for _ in range(1, port.depth):
        flat = terms.call("flatten", flat)
    if not conditions:
        match output:
            case _ if output == flat:
                return ListRule(port.name, "flatten")
            case Call("distinct", (items,)) if items == source and port.depth == 1:
                return ListRule(port.name, "distinct")
            case Call("join", (items, Text() | Name())) if items == source:
                return ListRule(port.name, "merge")
    checked = [_checked_list(condition) for condition in conditions]
    if all(part and _levels(part, port.name, port.depth) == 1 for part in (output, *checked)):
        return ListRule(port.name, "itemwise")
    return None


def _checked_list(condition: Expr) -> Expr | None:
    match condition:
        case Call("all" | "known", (items,)):
            return items
    return None


def _levels(expr: Expr, source: str, depth: int) -> int | None:
    """If `expr` maps pieces of the source end to end, how many of its list levels are left."""
    match expr:
        case Name(name) if name == source:
            return depth
        case Call("flatten", (items,)) if levels := _levels(items, source, depth):
            return max(levels - 1, 1)
        case Each(item, over, gives) if levels := _levels(over, source, depth):
            if source in gives.names - {item} or Position(item) in walk(gives):
                return None
            return 1 if levels == 1 else _levels(gives, item, levels - 1)
    return None
