"""Random valid workflows and inputs."""

from dataclasses import replace
from itertools import count

from ppl.taverna.model import PortNode, Product
from tests.semantics.naive import levels_of, total_levels
from tests.semantics.scripts import PICKY, SAME, STEPS, UNTIL_LONG
from tests.support import E
from tools.authoring import constant, nested, workflow

DEEPEST = 4
WORDS = ["a", "b", "c-d", "-e-f-g", "x", "y-", "a-x", "é", "😀-😀", "", 'q"\\', "t\tn\n"]


def value(random, depth, errors):
    if errors and random.random() < 0.06:
        return E
    if depth == 0:
        return random.choice(WORDS)
    return [value(random, depth - 1, errors) for _ in range(random.choice([0, 1, 2, 2, 3, 3]))]


def strategy(random, nodes, depths):
    """A random tree over the nodes, in which a dot joins only sides that may be joined."""
    trees = random.sample(nodes, len(nodes))
    if len(trees) == 1 and random.random() < 0.2:
        return trees[0]
    while True:
        size = random.randint(min(2, len(trees)), len(trees))
        children, trees = tuple(trees[:size]), trees[size:]
        equal = len({levels_of(child, depths) for child in children}) == 1
        tree = Product("dot" if equal and random.random() < 0.6 else "cross", children)
        if not trees:
            return tree
        trees.insert(random.randint(0, len(trees)), tree)


class Generator:
    def __init__(self, random):
        self.random = random
        self.names = count()

    def feed(self, available, sink):
        """A link, and the depth that it carries."""
        random = self.random
        # Recent values are likelier, which makes chains.
        source = random.choice([*available, *list(available)[-2:] * 2])
        depth = available[source]
        if depth >= DEEPEST or random.random() > 0.15:
            return f"{source} -> {sink}", depth
        alike = [name for name, other in available.items() if other == depth]
        sources = [source, *random.choices(alike, k=random.randint(0, 2))]
        return f"{', '.join(sources)} => {sink}", depth + 1

    def step(self, nesting):
        random, roll = self.random, self.random.random()
        if roll < 0.07:
            return constant(random.choice(WORDS))
        if roll < 0.27 and nesting:
            flow, depths = self.flow(nesting - 1, 2)
            return nested(flow, " ".join(f"{name}:{depth}" for name, depth in depths.items()))
        if roll < 0.32:
            return PICKY.step.having(loop=UNTIL_LONG.step)
        if roll < 0.37:
            return PICKY.step.having(failover=[SAME.step])
        return random.choice(STEPS).step

    def stages(self, step, depths):
        random = self.random
        if not step.inputs:
            return step, ()
        nodes = [PortNode(port.name, port.depth) for port in step.inputs]
        if random.random() < 0.15:
            outer = [PortNode(node.port, node.depth + random.randint(0, 1)) for node in nodes]
            first = strategy(random, outer, depths)
            if levels_of(first, depths):
                ports = tuple(
                    replace(p, depth=n.depth) for p, n in zip(step.inputs, outer, strict=True)
                )
                second = strategy(random, nodes, {node.port: node.depth for node in outer})
                return replace(step, inputs=ports), (first, second)
        return step, (strategy(random, nodes, depths),)

    def flow(self, nesting=2, deepest_input=3):
        """A workflow, and the depths of its outputs."""
        random = self.random
        inputs = {f"in{n}": random.randint(0, deepest_input) for n in range(random.randint(1, 3))}
        available, steps, links, controls = dict(inputs), {}, [], []
        for number in range(random.randint(1, 6)):
            name, step = f"P{number}", self.step(nesting)
            feeds = {port.name: self.feed(available, f"{name}.{port.name}") for port in step.inputs}
            depths = {port: depth for port, (_, depth) in feeds.items()}
            step, stages = self.stages(step, depths)
            levels = total_levels(stages, depths)
            if levels + max((port.depth for port in step.outputs), default=0) > DEEPEST:
                continue
            if steps and random.random() < 0.15:
                controls.append((random.choice(list(steps)), name))
            steps[name] = replace(step, strategies=stages)
            links += (link for link, _ in feeds.values())
            available |= {f"{name}.{port.name}": port.depth + levels for port in step.outputs}
        results = {f"out{n}": self.feed(available, f"out{n}") for n in range(random.randint(1, 3))}
        links += (link for link, _ in results.values())
        ports = " ".join(f"{name}:{depth}" for name, depth in inputs.items())
        flow = workflow(f"flow{next(self.names)}", ports, links, controls, **steps)
        return flow, {name: depth for name, (_, depth) in results.items()}
