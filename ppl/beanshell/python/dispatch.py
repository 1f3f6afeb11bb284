"""Applies a rule to every combination of its operands' classes, and merges the results."""

import math
from collections.abc import Callable
from itertools import count, product

from ppl.beanshell.python.code import HOLE, Outcome, Value, call, fill, helper, sequence
from ppl.beanshell.python.operators import singleton_test
from ppl.beanshell.python.types import NOTHING, NULL, VOID, Declined, Type, Types, python_class
from ppl.runtime.java import failures

_MAX_COMBINATIONS = 2000
_CONSTANTS = {"True", "False", "None"}


class Dispatcher:
    def __init__(self) -> None:
        self._temporaries = count(1)
        # Whether a `try` may be around, so that it matters how and in which order things fail.
        self.careful = False

    def temporary(self) -> str:
        return f"_{next(self._temporaries)}"

    def dispatch(self, rule: Callable[..., Outcome], *operands: Value) -> Value:
        for position, operand in enumerate(operands):
            if not operand.types:
                return self.apply(f"{{{position}}}", NOTHING, *operands[: position + 1])
        combinations = math.prod([len(operand.types) for operand in operands])
        if combinations == 1:
            return self.apply(*rule(*[type for one in operands for type in one.types]), *operands)
        if combinations > _MAX_COMBINATIONS:
            raise Declined("values that can have too many classes")
        choices = [sorted(operand.types, key=lambda type: type.name) for operand in operands]
        outcomes = {combination: rule(*combination) for combination in product(*choices)}
        types = NOTHING.union(*(outcome.types for outcome in outcomes.values()))
        if not self.careful and types:
            operands = tuple(self._guarded(*pair, outcomes) for pair in enumerate(operands))

        def merge(chosen: tuple[Type, ...]) -> str:
            if (position := len(chosen)) == len(operands):
                return outcomes[chosen].template
            live = [type for type in choices[position] if type in operands[position].types]
            return _choose(position, [(type.name, merge((*chosen, type))) for type in live])

        return self.apply(merge(()), types, *operands)

    def _guarded(
        self, position: int, operand: Value, outcomes: dict[tuple[Type, ...], Outcome]
    ) -> Value:
        """Where null or void can only fail, one check takes the place of their branches."""
        working = {types[position] for types, outcome in outcomes.items() if outcome.types}
        if NULL in operand.types and not working & {NULL, VOID}:
            code, types = call(failures.present, operand.code), operand.types - {NULL, VOID}
        elif VOID in operand.types - working:
            code, types = call(failures.defined, operand.code), operand.types - {VOID}
        else:
            return operand
        return operand.replace(code=code, types=types, atom=False)

    def apply(self, template: str, types: Types, *operands: Value) -> Value:
        """Fills a template so that each operand is evaluated once, and in order."""
        if template == "{0}" and len(operands) == 1:
            return operands[0] if operands[0].types == types else operands[0].replace(types=types)
        assigns = any(operand.assigns for operand in operands)
        ordered = [
            position
            for position, operand in enumerate(operands)
            if not operand.atom or (assigns and operand.variable)
        ]
        codes = [operand.code for operand in operands]
        used = [int(hole) for hole in HOLE.findall(template) if int(hole) in ordered]
        steps = []
        if used != ordered or (ordered and _may_skip(template, ordered)):
            for position in ordered:
                if position in used:
                    name = self.temporary()
                    steps.append(f"{name} := ({codes[position]})")
                    codes[position] = name
                elif not operands[position].atom:
                    steps.append(codes[position])
        code = sequence(*steps, fill(template, *codes))
        return Value(code, types, atom=code in _CONSTANTS, assigns=assigns)


def _may_skip(template: str, positions: list[int]) -> bool:
    if " and " in template or " or " in template or template.count(" if ") > 1:
        return True
    first, _, rest = template.partition(" if ")
    condition = rest.partition(" else ")[0]
    return bool(rest) and any(
        f"{{{at}}}" in first or f"{{{at}}}" not in condition for at in positions
    )


def _choose(position: int, cases: list[tuple[str, str]]) -> str:
    """One template that picks among those for each class of the operand at `position`."""
    failed = [template for _, template in cases if template.startswith(helper(failures.fail))]
    cases = [(name, failed[0] if template in failed else template) for name, template in cases]
    if len({template for _, template in cases}) == 1:
        return cases[0][1]
    tests: dict[str, tuple[str, str]] = {}
    for name, template in sorted(cases, key=lambda case: -_specificity(case[0])):
        other, taken = tests.setdefault(_test(name), (name, template))
        if taken != template:
            raise Declined(f"a value that may be {other} or {name}")
    branches = [(fill(test, f"{{{position}}}"), template) for test, (_, template) in tests.items()]
    result = last = branches[-1][1]
    while branches[-1][1] == last:
        branches.pop()
    for test, template in reversed(branches):
        if (template, result) == ("True", "False"):
            result = test
        elif (template, result) == ("False", "True"):
            result = f"not {test}"
        else:
            result = f"({template}) if {test} else ({result})"
    return result


def _specificity(name: str) -> int:
    return 99 if name in ("null", "void") else len(python_class(name).__mro__)


def _test(name: str) -> str:
    if name in ("null", "void"):
        return singleton_test(name)
    return call(isinstance, "{0}", helper(python_class(name)))
