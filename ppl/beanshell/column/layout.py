"""Lays expressions out as a formula, with a name for each part that is repeated or deep."""

from collections import Counter
from collections.abc import Mapping

from ppl.beanshell.column.machine import fresh_name
from ppl.beanshell.column.terms import Declined
from ppl.runtime.kernels.tree import Each, Expr, Formula, Name, substitution, walk

# Evaluating, copying and parsing a formula all recurse.
_DEEPEST = 100
_DEEPEST_STEP = 20
_SMALLEST_STEP = 4


def lay_out(
    outputs: Mapping[str, Expr], guard: Expr, labels: Mapping[Expr, str], ports: frozenset[str]
) -> Formula:
    roots = [guard, *outputs.values()]
    nodes = list(walk(*roots))
    uses = Counter([*roots, *(part for node in nodes for part in node.parts)])
    taken = {*ports, *outputs, *(node.item for node in nodes if isinstance(node, Each))}

    steps: list[tuple[str, Expr]] = []
    names: dict[Expr, Expr] = {}
    rewrite = substitution(names)
    depths: dict[Expr, int] = {}
    for node in nodes:
        depths[node] = 1 + max((depths[part] for part in node.parts), default=0)
        if depths[node] > _DEEPEST:
            raise Declined("the formula would be too large")
        repeated = uses[node] > 1 and (node in labels or _size(node) >= _SMALLEST_STEP)
        if node.parts and (repeated or depths[node] % _DEEPEST_STEP == 0):
            name = fresh_name(labels.get(node, "part"), taken)
            taken.add(name)
            steps.append((name, node.with_parts([rewrite(part) for part in node.parts])))
            names[node] = Name(name)
    return Formula(
        {name: rewrite(expr) for name, expr in outputs.items()}, tuple(steps), rewrite(guard)
    )


def _size(expr: Expr) -> int:
    """Of the top three levels."""
    return 1 + sum(1 + len(part.parts) for part in expr.parts)
