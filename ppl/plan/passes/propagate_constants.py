"""Writes string constants into the operations that use them, which then wait for no stage."""

from dataclasses import replace

from ppl.plan.graph import Plan
from ppl.runtime.activities.constant import Constant
from ppl.runtime.operations import Argument, Literal, Merge, Operation, Transform, column_of, reads
from ppl.runtime.steps import Call, Step


def _text_of(operation: Operation) -> str | None:
    match operation:
        case Transform(
            Step(calls=(Call(Constant(value=text)), *_), inputs=(), loop=None), unless=()
        ):
            return text
    return None


def propagate_constants(plan: Plan) -> None:
    literals: dict[str | None, Literal] = {}
    constants: dict[int, Transform] = {}

    def known(argument: Argument) -> Argument:
        return literals.get(column_of(argument), argument)

    for node, operation in plan:
        # A constant behind a control link is there to hold back the steps that it feeds.
        if (text := _text_of(operation)) is not None and not plan.waits_for(node):
            assert isinstance(operation, Transform)
            constants[node] = operation
            literals |= dict.fromkeys(operation.outputs.values(), Literal(text))
        elif isinstance(operation, Transform):
            inputs = {port: known(argument) for port, argument in operation.inputs.items()}
            plan.replace(node, replace(operation, inputs=inputs))
        elif isinstance(operation, Merge):
            plan.replace(node, replace(operation, items=tuple(map(known, operation.items))))
    plan.results = {port: known(result) for port, result in plan.results.items()}

    used = {column for _, operation in plan for column in reads(operation)}
    plan.graph.remove_nodes_from(
        node for node, constant in constants.items() if used.isdisjoint(constant.outputs.values())
    )
