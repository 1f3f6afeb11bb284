"""Drops the output ports that nothing reads. Steps stay, since even a pure one can fail."""

from dataclasses import replace

from ppl.plan.graph import Plan
from ppl.runtime.operations import Transform, column_of, reads


def drop_unused_columns(plan: Plan) -> None:
    used = {column for _, operation in plan for column in reads(operation)}
    used.update(filter(None, map(column_of, plan.results.values())))
    for node, operation in plan:
        if isinstance(operation, Transform):
            outputs = {port: column for port, column in operation.outputs.items() if column in used}
            plan.replace(node, replace(operation, outputs=outputs))
