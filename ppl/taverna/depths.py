"""Depth inference: how many levels a processor iterates over, given what reaches its ports."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ppl.taverna.model import PortNode, Processor, Product, Strategy

_EDIT = "Correct the processor's list handling in Taverna Workbench or a text editor."


class DepthError(Exception):
    def __init__(self, code: str, reason: str, advice: str = _EDIT) -> None:
        super().__init__(reason)
        self.code, self.reason, self.advice = code, reason, advice


@dataclass(frozen=True)
class Iteration:
    # Each stage iterates inside every job of the one before it.
    stages: tuple[Strategy, ...]
    depth: int


def port_nodes(strategy: Strategy) -> Iterator[PortNode]:
    if isinstance(strategy, PortNode):
        yield strategy
    else:
        for child in strategy.children:
            yield from port_nodes(child)


def job_depths(processor: Processor) -> dict[str, int]:
    """The depth at which the activity gets each input."""
    depths = {port.name: port.depth for port in processor.inputs}
    later = processor.strategies[1:]
    nodes = port_nodes(later[-1]) if later else ()
    return depths | {node.port: node.depth for node in nodes if node.port in depths}


def describe(strategy: Strategy) -> str:
    if isinstance(strategy, PortNode):
        return strategy.port
    return f"{strategy.kind}({', '.join(map(describe, strategy.children))})"


def _levels(strategy: Strategy, incoming: Mapping[str, int]) -> int:
    match strategy:
        case PortNode(port, depth):
            return max(0, incoming[port] - depth)
        case Product(kind, ()):
            raise DepthError("strategy", f"Its iteration strategy has an empty {kind} product.")
        case Product("cross", children):
            return sum(_levels(child, incoming) for child in children)
    levels = [_levels(child, incoming) for child in strategy.children]
    if len(set(levels)) > 1:
        sides = (f"'{describe(c)}' {n}" for c, n in zip(strategy.children, levels, strict=True))
        raise DepthError(
            "dot-depths",
            "The sides of its dot product iterate over different numbers of levels: "
            f"{', '.join(sides)}.",
            "A dot product repeats nothing: put a side that should be repeated in a cross product.",
        )
    return levels[0]


def _check_ports(strategy: Strategy, processor: Processor) -> None:
    named = Counter(node.port for node in port_nodes(strategy))
    ports = Counter(port.name for port in processor.inputs)
    for port in named - ports:
        problem = "more than once" if port in ports else "although the processor has no such input"
        raise DepthError("strategy", f"Its iteration strategy names '{port}' {problem}.")
    for port in ports - named:
        raise DepthError("strategy", f"Its input '{port}' is missing from its iteration strategy.")


def infer(processor: Processor, incoming: Mapping[str, int]) -> Iteration:
    if not processor.inputs:
        return Iteration((), 0)
    if not processor.strategies:
        raise DepthError("strategy", "It has inputs but no iteration strategy, so Taverna hangs.")
    stages: list[Strategy] = []
    total = 0
    for number, strategy in enumerate(processor.strategies):
        _check_ports(strategy, processor)
        if number == 0:
            strategy = _at_port_depths(strategy, processor, incoming)
        levels = _levels(strategy, incoming)
        wanted = {node.port: node.depth for node in port_nodes(strategy)}
        if number == 0 and len(processor.strategies) > 1 and not levels:
            raise DepthError(
                "strategy",
                "The first stage of its iteration strategy does not iterate, so Taverna hangs.",
            )
        if isinstance(strategy, PortNode):
            # A bare port keeps its input's shape, as iterating one level at a time does.
            deeper = range(strategy.depth + levels - 1, strategy.depth, -1)
            stages += (PortNode(strategy.port, depth) for depth in deeper)
        stages.append(strategy)
        incoming, total = wanted, total + levels
    return Iteration(tuple(stages), total)


def _at_port_depths(first: Strategy, processor: Processor, incoming: Mapping[str, int]) -> Strategy:
    """Taverna cuts a value by its port's depth, but shapes the results by the strategy's."""
    depths = {port.name: port.depth for port in processor.inputs}

    def settled(strategy: Strategy) -> Strategy:
        if isinstance(strategy, Product):
            return Product(strategy.kind, tuple(map(settled, strategy.children)))
        port, depth = strategy.port, depths[strategy.port]
        # The two may disagree where neither makes a single stage iterate.
        harmless = len(processor.strategies) == 1 and incoming[port] <= min(depth, strategy.depth)
        if strategy.depth != depth and not harmless:
            raise DepthError(
                "strategy",
                f"Its input '{port}' has depth {depth}, but its iteration strategy asks for "
                f"depth {strategy.depth}, so Taverna misshapes its results or hangs.",
            )
        return PortNode(port, depth)

    return settled(first)
