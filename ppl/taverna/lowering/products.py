"""Turns an iteration strategy into rows: one for each job."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ppl.plan.graph import Plan
from ppl.runtime.operations import ONCE, Argument, Cross, Dot, Join, Lookup
from ppl.taverna.lowering.values import Flow, Values
from ppl.taverna.model import PortNode, Strategy


@dataclass(frozen=True)
class Jobs:
    rows: str = ONCE
    rank: int = 0
    # Any column of these rows.
    column: str = ""
    # Where each port's value is, for a job's index.
    ports: tuple[tuple[str, Lookup], ...] = ()


class Products:
    def __init__(self, plan: Plan, values: Values) -> None:
        self._plan, self._values = plan, values
        self._crosses: dict[tuple[str, ...], str] = {}
        self._joins: dict[frozenset[str], str] = {}
        # For joined rows: all the rows that they are a part of.
        self._joined: dict[str, frozenset[str]] = {}

    def argument(self, lookup: Lookup, rows: str) -> Argument:
        """No look-up is needed in a column that has the job's own rows."""
        return lookup.column if self._plan.shapes[lookup.column].rows == rows else lookup

    def jobs(self, strategy: Strategy, inputs: Mapping[str, Flow], processor: str) -> Jobs:
        if isinstance(strategy, PortNode):
            value = self._values.wrapped(inputs[strategy.port], strategy.depth)
            rank = self._values.depth(value) - strategy.depth
            column = self._values.spread(value, rank)
            ports = ((strategy.port, Lookup(column, 0, rank)),)
            return Jobs(self._plan.shapes[column].rows, rank, column, ports)
        sides = [self.jobs(child, inputs, processor) for child in strategy.children]
        return (self._dot if strategy.kind == "dot" else self._cross)(sides, processor)

    def _dot(self, sides: Sequence[Jobs], processor: str) -> Jobs:
        ports = tuple(port for side in sides for port in side.ports)
        distinct = {side.rows: side for side in sides}
        parts = {rows: self._joined.get(rows, frozenset([rows])) for rows in distinct}
        whole = frozenset[str]().union(*parts.values())
        # A side that is already within all the others needs no join.
        within = next((distinct[rows] for rows in distinct if parts[rows] == whole), None)
        if within is None and whole not in self._joins:
            self._joins[whole] = name = self._plan.name(f"{processor} (dot)")
            self._joined[name] = whole
            self._plan.add(Join(tuple(side.column for side in distinct.values()), name))
        rows = within.rows if within else self._joins[whole]
        if len(distinct) > 1:
            self._plan.dots.append(Dot(processor, tuple(distinct), rows))
        return Jobs(rows, sides[0].rank, within.column if within else rows, ports)

    def _cross(self, sides: Sequence[Jobs], processor: str) -> Jobs:
        ports: list[tuple[str, Lookup]] = []
        rank = 0
        for side in sides:
            for port, at in side.ports:
                moved = Lookup(at.column, at.start + rank, at.stop + rank)
                ports.append((port, moved if at.stop else at))
            rank += side.rank
        iterating = [side for side in sides if side.rank]
        if len(iterating) < 2:
            only = iterating[0] if iterating else Jobs()
            return Jobs(only.rows, rank, only.column, tuple(ports))
        key = tuple(side.rows for side in iterating)
        if key not in self._crosses:
            self._crosses[key] = self._plan.name(f"{processor} (cross)")
            self._plan.add(Cross(tuple(side.column for side in iterating), self._crosses[key]))
        return Jobs(self._crosses[key], rank, self._crosses[key], tuple(ports))
