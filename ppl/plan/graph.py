"""A plan under construction."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count

import networkx as nx

from ppl.runtime.operations import (
    ONCE,
    Apply,
    Argument,
    Check,
    Concatenate,
    Cross,
    Dot,
    Expand,
    Gate,
    Group,
    GroupByKey,
    Join,
    JoinByKey,
    Literal,
    Lookup,
    Merge,
    Operation,
    Pack,
    Read,
    Summarize,
    Transform,
    Union,
    reads,
    writes,
)


@dataclass(frozen=True)
class Shape:
    rows: str
    # The length of the index, and the depth of each cell.
    rank: int
    depth: int


class Plan:
    """Nodes are numbered in an order in which they can run. An edge is data, or only `order`."""

    def __init__(self) -> None:
        self.graph: nx.DiGraph[int] = nx.DiGraph()
        self.shapes: dict[str, Shape] = {}
        self.producers: dict[str, int] = {}
        self.dots: list[Dot] = []
        # What a nested plan hands back, by port.
        self.results: dict[str, Argument] = {}
        self._numbers = count()
        self._names: Counter[str] = Counter({ONCE: 1})

    def __getitem__(self, node: int) -> Operation:
        operation: Operation = self.graph.nodes[node]["operation"]
        return operation

    def __iter__(self) -> Iterator[tuple[int, Operation]]:
        return iter([(node, self[node]) for node in self.graph])

    def name(self, wanted: str) -> str:
        """A column name that is not taken."""
        self._names[wanted] += 1
        taken = self._names[wanted]
        return wanted if taken == 1 else self.name(f"{wanted} #{taken}")

    def declare(self, column: str, depth: int, rank: int = 0) -> None:
        """A column that comes from outside."""
        self.shapes[column] = Shape(column if rank else ONCE, rank, depth - rank)

    def add(self, operation: Operation, after: Iterable[int] = ()) -> int:
        node = next(self._numbers)
        self.graph.add_node(node)
        self.graph.add_edges_from(((earlier, node) for earlier in after), order=True)
        self.replace(node, operation)
        self.shapes |= self._shapes_of(operation)
        self.producers |= dict.fromkeys(writes(operation), node)
        return node

    def replace(self, node: int, operation: Operation) -> None:
        self.graph.nodes[node]["operation"] = operation
        edges = self.graph.in_edges(node, data=True)
        self.graph.remove_edges_from([(a, b) for a, b, data in edges if not data])
        needed = (*reads(operation), getattr(operation, "rows", ONCE))
        self.graph.add_edges_from((self.producers[c], node) for c in needed if c in self.producers)

    def waits_for(self, node: int) -> list[int]:
        """The operations that a control link puts before this one."""
        return [earlier for earlier, _, data in self.graph.in_edges(node, data=True) if data]

    def _rank(self, rows: str) -> int:
        return 0 if rows == ONCE else self.shapes[rows].rank

    def _depth(self, argument: Argument) -> int:
        if isinstance(argument, Literal):
            return argument.depth
        return self.shapes[argument.column if isinstance(argument, Lookup) else argument].depth

    def _shapes_of(self, operation: Operation) -> dict[str, Shape]:
        shapes = self.shapes

        def new_rows(name: str, rank: int, depth: int = 0) -> dict[str, Shape]:
            return {name: Shape(name if rank else ONCE, rank, depth)}

        match operation:
            case Transform(step, rows, outputs=outputs):
                linked = (port for port in step.outputs if port.name in outputs)
                return {outputs[p.name]: Shape(rows, self._rank(rows), p.depth) for p in linked}
            case Merge(items, result, rows):
                return {result: Shape(rows, self._rank(rows), self._depth(items[0]) + 1)}
            case Summarize(column, result, rows):
                depth = shapes[column].rank + shapes[column].depth - self._rank(rows)
                return {result: Shape(rows, self._rank(rows), depth)}
            case Expand(column, into):
                return new_rows(into, shapes[column].rank + 1, shapes[column].depth - 1)
            case Pack(column, into):
                return new_rows(into, shapes[column].rank + 1, shapes[column].depth + 1)
            case Group(_, rank, into):
                return new_rows(into, rank)
            case Join(columns, into):
                return new_rows(into, shapes[columns[0]].rank)
            case Cross(columns, into):
                return new_rows(into, sum(shapes[column].rank for column in columns))
            case Union(columns, into):
                return new_rows(into, shapes[columns[0]].rank + 1, shapes[columns[0]].depth)
            case Concatenate(column, into):
                return new_rows(into, 1, shapes[column].depth)
            case Gate(column, _, into):
                return new_rows(into, shapes[column].rank, shapes[column].depth)
            case Read(into=into) | Apply(into=into) | GroupByKey(into=into) | JoinByKey(into=into):
                return new_rows(into, 1)
            case Check(into=into):
                return new_rows(into, 0)
        return {}
