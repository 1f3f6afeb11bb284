"""The optimiser. Each pass changes a plan in place, and none changes a result."""

from ppl.plan.graph import Plan
from ppl.plan.passes.drop_unused_columns import drop_unused_columns
from ppl.plan.passes.propagate_constants import propagate_constants

PASSES = (propagate_constants, drop_unused_columns)


def optimise(plan: Plan) -> Plan:
    for improve in PASSES:
        improve(plan)
    return plan
