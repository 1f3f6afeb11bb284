"""The conditions under which a script does not throw.

Every operation that can throw leaves a check, even if its value is never used. Most checks are
then dropped, because a result would be unknown anyway wherever they fail.
"""

from collections.abc import Sequence
from functools import cache

from ppl.beanshell.column import terms
from ppl.runtime.frozen import Frozen
from ppl.runtime.kernels.tree import Call, Each, Expr


class Check(Frozen):
    # What holds of the rows that reach the check.
    path: tuple[Expr, ...]
    condition: Expr

    @property
    def expr(self) -> Expr:
        return terms.either(terms.negation(terms.both(*self.path)), self.condition)


def guard(checks: Sequence[Check], results: Sequence[Expr]) -> Expr:
    """What must hold of a row besides its results being known."""
    kept: list[Expr] = []
    for check in reversed(dict.fromkeys(checks)):
        if not _is_implied(check, [*results, *kept]):
            kept.insert(0, check.expr)
    return terms.both(*kept)


def _is_implied(check: Check, results: Sequence[Expr]) -> bool:
    if not (isinstance(check.condition, Call) and check.condition.function == "known"):
        return False
    (checked,) = check.condition.arguments
    facts = {fact for test in check.path for fact in terms.operands("and", test)}

    def holds(test: Expr) -> bool:
        return facts.issuperset(terms.operands("and", test))

    @cache
    def needs(expr: Expr) -> bool:
        """Whether, on the check's path, `expr` is unknown (or false, for a check) if it fails."""
        match expr:
            case _ if expr == checked:
                return True
            case Each(_, over, _):
                return needs(over)
            case Call("if" | "when", (test, *branches)):
                reached = zip((test, terms.negation(test)), branches, strict=False)
                return needs(test) or any(holds(way) and needs(part) for way, part in reached)
            case Call("and" | "or" as connective, tests):
                for test in tests:
                    if needs(test):
                        return True
                    if not holds(test if connective == "and" else terms.negation(test)):
                        break
                return False
        return any(map(needs, expr.parts))

    return any(map(needs, results))
