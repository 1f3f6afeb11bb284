"""Follows an analysed workflow's links, processor by processor.

A workflow is lowered twice. As a program, it runs in memory for each job of a batch: that is how
it is nested, and how it iterates over deeper inputs. As a distributed plan, its lists may be of any
size.
"""

from collections.abc import Mapping

from ppl.plan.fusion import fuse
from ppl.plan.passes import optimise
from ppl.runtime.activities.base import Activity, Effect, Port
from ppl.runtime.activities.constant import Constant
from ppl.runtime.activities.tool import Tool
from ppl.runtime.job import Job
from ppl.runtime.operations import Load, Program
from ppl.runtime.steps import SIDE_EFFECTS, Call, Retry, Step, effects_of
from ppl.taverna.analysis import Node, Scope, Target
from ppl.taverna.lowering.builder import Builder, Conditions
from ppl.taverna.lowering.values import Flow, Guarded, Merged
from ppl.taverna.model import End


def _renamed(names: Mapping[str, str]) -> dict[str, str]:
    return {name: other for name, other in names.items() if name != other}


def _has_lists(scope: Scope) -> bool:
    return any(scope.depths.values()) or any(
        node.iteration and node.iteration.depth for node in scope.all_nodes()
    )


class _Lowering:
    def __init__(self, top: Scope) -> None:
        self._steps: dict[int, Step] = {}
        self._runs_tools = any(
            activity.mode() is None and Effect.PROCESS in activity.effects()
            for node in top.all_nodes()
            for activity in node.activities
        )

    def program(self, scope: Scope, inputs: tuple[Port, ...]) -> Program:
        builder = Builder.nested(inputs)
        given = {port.name: port.name for port in inputs}
        return builder.program(inputs, self.workflow(builder, scope, given, Conditions()))

    def workflow(
        self, builder: Builder, scope: Scope, inputs: Mapping[str, Flow], outer: Conditions
    ) -> dict[str, Flow]:
        flows: dict[End, Flow] = {End(None, port): flow for port, flow in inputs.items()}
        steps_of: dict[str, list[int]] = {}

        def arriving(sink: End) -> Flow:
            feed = scope.graph.feeds[sink]
            sources = tuple(flows[source] for source in feed.sources)
            return Merged(sources) if feed.merge else sources[0]

        for node in scope.nodes:
            name, first = node.processor.name, len(builder.steps)
            controllers = scope.graph.controllers.get(name, ())
            after = tuple(step for controller in controllers for step in steps_of[controller])
            # A constant cannot fail or be seen to run, and whatever it feeds has `outer` too.
            constant = isinstance(node.targets[0].runs, Constant) and not node.loop
            inherited = Conditions() if constant else outer
            conditions = Conditions(inherited.after + after, inherited.unless)
            given = {port.name: arriving(End(name, port.name)) for port in node.inputs}
            results = self._processor(builder, node, given, conditions)
            flows |= {End(name, port): flow for port, flow in results.items()}
            steps_of[name] = builder.steps[first:]
        return {port: arriving(End(None, port)) for port in scope.workflow.outputs}

    def _processor(
        self, builder: Builder, node: Node, inputs: Mapping[str, Flow], conditions: Conditions
    ) -> Mapping[str, Flow]:
        assert node.iteration
        target, once = node.targets[0], not (node.iteration.depth or node.loop)
        if (
            builder.distributed
            and once
            and isinstance(target.runs, Scope)
            and _has_lists(target.runs)
        ):
            return self._inline(builder, node, target.runs, inputs, conditions)
        return builder.iterate(self._step(node), node.iteration.stages, inputs, conditions)

    def _inline(
        self,
        builder: Builder,
        node: Node,
        scope: Scope,
        inputs: Mapping[str, Flow],
        conditions: Conditions,
    ) -> Mapping[str, Flow]:
        """A nested workflow that runs once joins the plan, so that its lists are shared out too."""
        values, target = builder.values, node.targets[0]
        given = {port.name: values.wrapped(inputs[port.name], port.depth) for port in node.inputs}
        bounce = values.check(
            f"{node.path} (inputs)", [*conditions.unless, *given.values()], conditions.after
        )
        first = len(builder.steps)
        builder.steps.append(builder.plan.producers[bounce])
        inner = {name: values.bounded(given[port]) for name, port in target.inputs.items()}
        results = self.workflow(builder, scope, inner, Conditions((), (bounce,)))
        results = {name: values.bounded(flow) for name, flow in results.items()}
        # Its outputs are released together, and a list that holds an error becomes that error.
        finished = builder.steps[first:]
        return {
            port: Guarded(
                results[name],
                values.check(f"{node.path}.{port} (check)", [bounce, results[name]], finished),
            )
            for port, name in target.outputs.items()
        }

    def _call(self, target: Target) -> Call:
        runs = target.runs
        if isinstance(runs, Scope):
            linked = tuple(port for port in runs.workflow.inputs if port.name in target.inputs)
            return Call(
                self.program(runs, linked), _renamed(target.inputs), _renamed(target.outputs)
            )
        return Call(runs, _renamed(target.inputs), _renamed(target.outputs))

    def _keeps_job_limit(self, activity: Activity) -> bool:
        """Running tools side by side is the point, and the scripts around them go along."""
        if isinstance(activity, Tool):
            return activity.command.fixed_file is not None
        if activity.mode() is None:
            return Effect.NETWORK in activity.effects()
        return bool(effects_of([activity]) & SIDE_EFFECTS) and not self._runs_tools

    def _step(self, node: Node) -> Step:
        if id(node) not in self._steps:
            processor = node.processor
            limited = any(map(self._keeps_job_limit, node.activities))
            self._steps[id(node)] = Step(
                processor=node.path,
                inputs=node.inputs,
                outputs=processor.outputs,
                calls=tuple(map(self._call, node.targets)),
                retry=processor.retry if processor.retry.max_retries else Retry(),
                loop=node.loop,
                max_jobs=node.max_jobs or (max(processor.max_jobs, 1) if limited else None),
                stand_in=node.stand_in,
                list_rule=node.list_rule,
            )
        return self._steps[id(node)]


def lower(scope: Scope, fingerprint: str) -> Job:
    """The scope must be free of errors."""
    lowering, builder, ports = _Lowering(scope), Builder(distributed=True), scope.workflow.inputs
    plan = builder.plan
    columns = {port.name: plan.name(port.name) for port in ports}
    for port in ports:
        plan.declare(columns[port.name], port.depth, min(port.depth, 1))
        plan.add(Load(port.name, columns[port.name]))
    for name, flow in lowering.workflow(builder, scope, columns, Conditions()).items():
        builder.values.save(flow, name)
    program = lowering.program(scope, ports)
    whole = Step("", ports, program.outputs, (Call(program),))
    return Job(scope.workflow.name, fuse(optimise(plan)), whole, tuple(plan.dots), fingerprint)
