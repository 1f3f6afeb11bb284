"""Adds steps to a plan, with the iteration that their inputs call for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ppl.plan.graph import Plan
from ppl.plan.passes import optimise
from ppl.runtime.activities.base import ListRule, Port
from ppl.runtime.operations import (
    ONCE,
    Argument,
    Concatenate,
    Literal,
    Lookup,
    Merge,
    Pack,
    Program,
    Transform,
)
from ppl.runtime.steps import Step
from ppl.taverna.lowering.products import Jobs, Products
from ppl.taverna.lowering.values import Flow, Guarded, Values
from ppl.taverna.model import Strategy


@dataclass(frozen=True)
class Conditions:
    """What a step must wait for, and the checks that bounce it if they are errors."""

    after: tuple[int, ...] = ()
    unless: tuple[str, ...] = ()


class Builder:
    def __init__(self, *, distributed: bool) -> None:
        self.plan = Plan()
        self.distributed = distributed
        self.values = Values(self.plan, distributed=distributed)
        self._products = Products(self.plan, self.values)
        # Every step so far, as nodes of the plan.
        self.steps: list[int] = []

    @staticmethod
    def nested(inputs: Sequence[Port]) -> Builder:
        builder = Builder(distributed=False)
        for port in inputs:
            builder.plan.declare(builder.plan.name(port.name), port.depth)
        return builder

    def program(self, inputs: Sequence[Port], results: Mapping[str, Flow]) -> Program:
        plan, values = self.plan, self.values
        outputs = tuple(Port(name, values.depth(value)) for name, value in results.items())
        plan.results = {name: values.spread(value, 0) for name, value in results.items()}
        operations = tuple(operation for _, operation in optimise(plan))
        return Program(tuple(inputs), outputs, operations, plan.results, tuple(plan.dots))

    def _transform(
        self,
        step: Step | Program,
        name: str,
        rows: str,
        inputs: Mapping[str, Argument],
        conditions: Conditions,
    ) -> dict[str, str]:
        outputs = {port.name: self.plan.name(f"{name}.{port.name}") for port in step.outputs}
        unless = tuple(self._products.argument(Lookup(c), rows) for c in conditions.unless)
        transform = Transform(step, rows, inputs, outputs, unless)
        self.steps.append(self.plan.add(transform, conditions.after))
        return outputs

    def _arguments(self, jobs: Jobs, rows: str) -> dict[str, Argument]:
        return {port: self._products.argument(lookup, rows) for port, lookup in jobs.ports}

    def iterate(
        self,
        step: Step,
        stages: Sequence[Strategy],
        inputs: Mapping[str, Flow],
        conditions: Conditions,
    ) -> Mapping[str, Flow]:
        name = step.processor
        # Real BeanShell is asked for in order to compare, so it gets the list as Taverna gives it.
        rule = None if any(a.mode() == "jvm" for a in step.activities()) else step.list_rule
        if rule and rule.law != "merge" and self._takes_spread_list(step, rule, inputs):
            if rule.law != "distinct":
                return self._item_by_item(step, rule, inputs, conditions)
            inputs = {**inputs, rule.port: self._combined(step, rule, inputs, conditions)}
        jobs = self._products.jobs(stages[0], inputs, name) if stages else Jobs()
        arguments = self._arguments(jobs, jobs.rows)
        if len(stages) <= 1:
            return self._transform(step, name, jobs.rows, arguments, conditions)
        # The later stages iterate inside each job, which keeps its place even if they find nothing.
        ports = [Port(port, self.plan.shapes[at.column].depth) for port, at in jobs.ports]
        checks = {f"(check {n})": Lookup(check) for n, check in enumerate(conditions.unless)}
        arguments |= {port: self._products.argument(at, jobs.rows) for port, at in checks.items()}
        inner = Builder.nested(ports := [*ports, *map(Port, checks)])
        results = inner.iterate(
            step, stages[1:], {p: p for p in inputs}, Conditions((), tuple(checks))
        )
        program = inner.program(ports, results)
        return self._transform(program, name, jobs.rows, arguments, Conditions(conditions.after))

    def _takes_spread_list(self, step: Step, rule: ListRule, inputs: Mapping[str, Flow]) -> bool:
        once = all(self.values.depth(inputs[port.name]) <= port.depth for port in step.inputs)
        return once and self.values.is_spread(inputs[rule.port])

    def _list_and_others(
        self, step: Step, rule: ListRule, inputs: Mapping[str, Flow]
    ) -> tuple[str, int, Jobs]:
        """The list's leaves and depth, and the step's other inputs."""
        values = self.values
        given = {port.name: values.wrapped(inputs[port.name], port.depth) for port in step.inputs}
        items = given.pop(rule.port)
        others = tuple((port, Lookup(values.spread(value, 0))) for port, value in given.items())
        return values.spread(items, values.depth(items)), values.depth(items), Jobs(ports=others)

    def _concatenated(self, column: str, name: str) -> str:
        self.plan.add(Concatenate(column, flat := self.plan.name(name)))
        return flat

    def _item_by_item(
        self, step: Step, rule: ListRule, inputs: Mapping[str, Flow], conditions: Conditions
    ) -> Mapping[str, Flow]:
        """Applies a step to a list of any size, by applying it to each leaf where that lies."""
        plan, name, output = self.plan, step.processor, step.outputs[0].name
        items, depth, others = self._list_and_others(step, rule, inputs)
        # Even with no items the step is invoked, and its other inputs can make it fail.
        arguments = self._arguments(others, ONCE) | {rule.port: Literal([], depth)}
        trial = self._transform(step, f"{name} (no items)", ONCE, arguments, conditions)[output]
        if rule.law == "itemwise":
            rows, rank = plan.shapes[items].rows, plan.shapes[items].rank
            for _ in range(depth):
                plan.add(Merge((items,), items := plan.name(f"[{items}]"), rows))
            arguments = self._arguments(others, rows) | {rule.port: items}
            lists = self._transform(step, name, rows, arguments, Conditions((), (trial,)))[output]
            items = self.values.spread(lists, rank + 1)
        check = self.values.check(f"{name} (check)", [trial, items])
        # A control link from the step must wait for its whole list, which only the check reads.
        self.steps.append(plan.producers[check])
        return {output: Guarded(self._concatenated(items, f"{name} (items)"), check)}

    def _combined(
        self, step: Step, rule: ListRule, inputs: Mapping[str, Flow], conditions: Conditions
    ) -> Flow:
        """Shrinks a list batch by batch, before the step gets it whole."""
        plan, name = self.plan, step.processor
        items, _, others = self._list_and_others(step, rule, inputs)
        plan.add(Pack(items, rows := plan.name(f"batches of {items}"), plan.shapes[items].rows))
        arguments = self._arguments(others, rows) | {rule.port: rows}
        (lists,) = self._transform(step, f"{name} (batch)", rows, arguments, conditions).values()
        remaining = self.values.spread(lists, plan.shapes[lists].rank + 1)
        return self._concatenated(remaining, f"{name} (combined)")
