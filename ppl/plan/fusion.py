"""Fuses a plan's operations into as few stages as their dependencies allow.

An operation joins the latest stage that holds its rows. It starts a new one only if it needs all of
something that this stage makes, or anything that comes after this stage.
"""

from dataclasses import dataclass, field

import networkx as nx

from ppl.plan.graph import Plan
from ppl.runtime.job import Scan, Stage, Store
from ppl.runtime.operations import (
    ONCE,
    Apply,
    Expand,
    Lookup,
    Pack,
    RowOperation,
    Source,
    View,
    arguments,
    reads,
)
from ppl.runtime.steps import activities_in, effects_of


@dataclass(eq=False)
class _Draft:
    number: int
    source: Scan | Source | View | None
    operations: list[RowOperation] = field(default_factory=list)
    has_effects: bool = False
    stores: dict[str, None] = field(default_factory=dict)


class _Fusion:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._graph: nx.DiGraph[_Draft] = nx.DiGraph()
        self._draft_of: dict[int, _Draft] = {}
        # The latest stage that has these rows in memory.
        self._holder: dict[str, _Draft] = {}

    def stages(self) -> tuple[Stage | View, ...]:
        for node, operation in self._plan:
            if isinstance(operation, RowOperation):
                self._draft_of[node] = self._place(node, operation)
            else:
                draft = self._draft_of[node] = self._start(operation)
                if isinstance(operation, Source):
                    self._holder[operation.into] = draft
                self._connect(node, draft, reads(operation))
        order = nx.lexicographical_topological_sort(self._graph, key=lambda draft: draft.number)
        return tuple(map(self._finish, order))

    def _start(self, source: Scan | Source | View | None) -> _Draft:
        draft = _Draft(len(self._graph), source)
        self._graph.add_node(draft)
        return draft

    def _maker(self, column: str) -> _Draft:
        return self._draft_of[self._plan.producers[column]]

    def _needs(self, node: int) -> set[_Draft]:
        return {self._draft_of[earlier] for earlier in self._plan.graph.predecessors(node)}

    def _connect(self, node: int, draft: _Draft, columns: list[str]) -> None:
        self._graph.add_edges_from((other, draft) for other in self._needs(node) - {draft})
        for column in columns:
            if self._maker(column) is not draft:
                self._maker(column).stores[column] = None

    def _place(self, node: int, operation: RowOperation) -> _Draft:
        rows, columns = operation.rows, reads(operation)
        has_effects = bool(effects_of(activities_in([operation])))
        draft = self._holder.get(rows)
        if draft is None or not self._fits(node, operation, draft, has_effects):
            own = (argument for argument in arguments(operation) if isinstance(argument, str))
            scanned = next(own, rows)
            draft = self._holder[rows] = self._start(None if rows == ONCE else Scan(scanned, rows))
            columns += [] if rows == ONCE else [scanned]
        self._connect(node, draft, columns)
        draft.operations.append(operation)
        draft.has_effects |= has_effects
        if isinstance(operation, Expand | Pack | Apply):
            self._holder[operation.into] = draft
        return draft

    def _fits(self, node: int, operation: RowOperation, draft: _Draft, has_effects: bool) -> bool:
        plan, rows = self._plan, operation.rows
        # A list that appears in this stage is worth spreading over the workers, if it comes from a
        # single row or its items are costly. But an item's tools stay together: they pass paths.
        appears_here = rows != (draft.source.into if draft.source else ONCE)
        if appears_here and (draft.source is None or (has_effects and not draft.has_effects)):
            return False
        whole = [a.column for a in arguments(operation) if isinstance(a, Lookup)]
        if any(self._maker(column) is draft for column in whole):
            return False
        for earlier in plan.waits_for(node):
            if self._draft_of[earlier] is draft and not rows == ONCE == getattr(
                plan[earlier], "rows", ""
            ):
                return False
        others = self._needs(node) - {draft}
        return not others or others.isdisjoint(nx.descendants(self._graph, draft))

    def _finish(self, draft: _Draft) -> Stage | View:
        if isinstance(draft.source, View):
            return draft.source
        shapes = ((column, self._plan.shapes[column]) for column in draft.stores)
        stores = tuple(Store(column, s.rows, s.rank, s.depth) for column, s in shapes)
        return Stage(draft.source, tuple(draft.operations), stores)


def fuse(plan: Plan) -> tuple[Stage | View, ...]:
    return _Fusion(plan).stages()
