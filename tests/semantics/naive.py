"""Taverna's rules in the plainest form: whole values, one job at a time, no plan.

It shares only the file reader with the product. A value travels as (value, depth).
"""

from itertools import product

from ppl.runtime.values import Error
from ppl.taverna.model import End, Nested, PortNode
from ppl.taverna.services.constant import Constant
from tests.semantics.scripts import FUNCTIONS, Failed
from tests.support import E


def holds_error(value):
    return any(map(holds_error, value)) if isinstance(value, list) else isinstance(value, Error)


def items(value):
    return value if isinstance(value, list) else [E]


def elements(value, levels):
    if not levels:
        return {(): value}
    return {
        (position, *index): element
        for position, item in enumerate(items(value))
        for index, element in elements(item, levels - 1).items()
    }


def rebuild(results, levels):
    if not levels:
        return results[()]
    length = max((index[0] + 1 for index in results), default=0)
    groups = [{i[1:]: v for i, v in results.items() if i[0] == at} for at in range(length)]
    return [rebuild(group, levels - 1) for group in groups]


def levels_of(strategy, depths):
    if isinstance(strategy, PortNode):
        return max(0, depths[strategy.port] - strategy.depth)
    levels = [levels_of(child, depths) for child in strategy.children]
    return sum(levels) if strategy.kind == "cross" else levels[0]


def node_depths(strategy):
    if isinstance(strategy, PortNode):
        return {strategy.port: strategy.depth}
    return {port: d for child in strategy.children for port, d in node_depths(child).items()}


class Evaluator:
    def __init__(self):
        self.failed = False
        self.dropped = False

    def jobs(self, strategy, values, depths):
        if isinstance(strategy, PortNode):
            value = values[strategy.port]
            for _ in range(strategy.depth - depths[strategy.port]):
                value = [value]
            found = elements(value, levels_of(strategy, depths))
            return {index: {strategy.port: element} for index, element in found.items()}
        sides = [self.jobs(child, values, depths) for child in strategy.children]
        if strategy.kind == "cross":
            chosen = {sum(indexes, ()): indexes for indexes in product(*sides)}
        else:
            chosen = {i: [i] * len(sides) for i in sides[0] if all(i in side for side in sides)}
            self.dropped |= any(len(side) > len(chosen) for side in sides)
        return {
            index: {
                p: v for side, i in zip(sides, indexes, strict=True) for p, v in side[i].items()
            }
            for index, indexes in chosen.items()
        }

    def iterate(self, stages, values, depths, ports, invoke):
        if not stages:
            return invoke(values)
        strategy, levels = stages[0], levels_of(stages[0], depths)
        if isinstance(strategy, PortNode) and levels:
            name = strategy.port
            inner = [
                self.iterate(stages, {name: item}, {name: depths[name] - 1}, ports, invoke)
                for item in items(values[name])
            ]
            return {port: [result[port] for result in inner] for port in ports}
        results = {
            index: self.iterate(stages[1:], job, node_depths(strategy), ports, invoke)
            for index, job in self.jobs(strategy, values, depths).items()
        }
        return {p: rebuild({i: r[p] for i, r in results.items()}, levels) for p in ports}

    def attempt(self, processor, job):
        for binding in processor.activities:
            service = binding.service
            if isinstance(service, Nested):
                depths = {port.name: port.depth for port in service.workflow.inputs}
                return self.workflow(service.workflow, job, depths)
            try:
                if isinstance(service, Constant):
                    return {"value": service.value}
                return FUNCTIONS[service.text](**job)
            except Failed:
                continue
        raise Failed

    def loop(self, processor, job):
        results = self.attempt(processor, job)
        while processor.loop:
            condition = processor.loop.condition
            seen = {port.name: (job | results)[port.name] for port in condition.inputs}
            if holds_error(list(seen.values())):
                raise Failed
            said = FUNCTIONS[condition.text](**seen)
            if said["loop"].lower() != "true":
                break
            results = self.attempt(processor, {port: said.get(port, job[port]) for port in job})
        return results

    def dispatch(self, attempt, job, ports):
        if holds_error(list(job.values())):
            return dict.fromkeys(ports, E)
        try:
            results = attempt(job)
        except Failed:
            self.failed = True
            return dict.fromkeys(ports, E)
        return {port: E if holds_error(results[port]) else results[port] for port in ports}

    def workflow(self, workflow, values, depths):
        known = {End(None, port): (values[port], depths[port]) for port in values}

        def arriving(sink):
            links = [link for link in workflow.links if link.sink == sink]
            found = [known[link.source] for link in links]
            return ([value for value, _ in found], found[0][1] + 1) if links[0].merge else found[0]

        # The generated workflows list their processors in dependency order.
        for processor in workflow.processors:
            given = {
                port.name: arriving(End(processor.name, port.name)) for port in processor.inputs
            }
            depths = {port: depth for port, (_, depth) in given.items()}
            ports = [port.name for port in processor.outputs]
            results = self.iterate(
                processor.strategies,
                {port: value for port, (value, _) in given.items()},
                depths,
                ports,
                lambda job, p=processor, ports=ports: self.dispatch(
                    lambda job: self.loop(p, job), job, ports
                ),
            )
            levels = total_levels(processor.strategies, depths)
            for port in processor.outputs:
                known[End(processor.name, port.name)] = results[port.name], port.depth + levels
        return {name: arriving(End(None, name))[0] for name in workflow.outputs}

    def run(self, workflow, values, depths, strategy):
        """With a strategy, the workflow iterates over its inputs as if nested."""
        declared = {port.name: port.depth for port in workflow.inputs}
        if strategy is None:
            return self.workflow(workflow, values, declared)

        def invoke(job):
            return self.dispatch(
                lambda j: self.workflow(workflow, j, declared), job, workflow.outputs
            )

        return self.iterate([strategy], values, depths, workflow.outputs, invoke)


def total_levels(stages, depths):
    total = 0
    for strategy in stages:
        total, depths = total + levels_of(strategy, depths), node_depths(strategy)
    return total
