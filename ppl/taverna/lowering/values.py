"""Taverna's values as columns of a plan, and the reshaping that iteration asks of them.

A merge of distributed lists, or a list that an error may replace as a whole, stays symbolic until
someone needs its rows. So neither has to be gathered in one task.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ppl.plan.graph import Plan
from ppl.runtime.operations import ONCE, Check, Expand, Gate, Group, Merge, Save, Summarize, Union


@dataclass(frozen=True)
class Merged:
    items: tuple[Flow, ...]


@dataclass(frozen=True)
class Guarded:
    """The value, unless the single cell of `check` is an error. Then it is that error."""

    value: Flow
    check: str


# What a link carries. A bare name is a column.
type Flow = str | Merged | Guarded

_MOST_PARTS = 100


class Values:
    def __init__(self, plan: Plan, *, distributed: bool) -> None:
        self._plan = plan
        self._distributed = distributed
        self._spread: dict[tuple[Flow, int], str] = {}
        self._groups: dict[tuple[str, int], str] = {}

    def depth(self, value: Flow) -> int:
        match value:
            case Merged(items):
                return self.depth(items[0]) + 1
            case Guarded(inner):
                return self.depth(inner)
        shape = self._plan.shapes[value]
        return shape.rank + shape.depth

    def is_spread(self, value: Flow) -> bool:
        """Whether its items may lie in different tasks."""
        match value:
            case Merged(items):
                return any(map(self.is_spread, items))
            case Guarded(inner):
                return self.is_spread(inner)
        return self._distributed and self._plan.shapes[value].rank > 0

    def bounded(self, value: Flow) -> Flow:
        """The value, gathered if it has too many parts: nested workflows can multiply them."""
        parts = [value]
        for part in parts:
            if len(parts) > _MOST_PARTS:
                return self.spread(value, 0)
            if not isinstance(part, str):
                parts += part.items if isinstance(part, Merged) else [part.value]
        return value

    def wrapped(self, value: Flow, depth: int) -> Flow:
        for _ in range(depth - self.depth(value)):
            value = Merged((value,))
        return value

    def spread(self, value: Flow, rank: int) -> str:
        """A column with one row for each element that lies `rank` levels down."""
        if (value, rank) not in self._spread:
            self._spread[value, rank] = self._reshape(value, rank)
        return self._spread[value, rank]

    def _reshape(self, value: Flow, rank: int) -> str:
        plan = self._plan
        match value:
            case Guarded(inner, check):
                column = self.spread(inner, rank)
                plan.add(Gate(column, check, name := plan.name(f"{column} checked")))
            case Merged(items) if rank == 0:
                cells = tuple(self.spread(item, 0) for item in items)
                plan.add(Merge(cells, name := plan.name(_merged_name(cells))))
            case Merged(items) if self.is_spread(value):
                sides = tuple(self.spread(item, rank - 1) for item in items)
                plan.add(Union(sides, name := plan.name(_merged_name(sides))))
            case Merged():
                return self.spread(self.spread(value, 0), rank)
            case str() if rank > plan.shapes[value].rank:
                lists = self.spread(value, rank - 1)
                plan.add(Expand(lists, name := plan.name(f"{lists}[]"), plan.shapes[lists].rows))
            case str() if rank < plan.shapes[value].rank:
                rows = self._group(value, rank)
                plan.add(Summarize(value, name := plan.name(f"{value} as list"), rows))
            case _:
                return value
        return name

    def _group(self, column: str, rank: int) -> str:
        if rank == 0:
            return ONCE
        key = self._plan.shapes[column].rows, rank
        if key not in self._groups:
            self._groups[key] = self._plan.name(f"lists of {column}")
            self._plan.add(Group(column, rank, self._groups[key]))
        return self._groups[key]

    def check(self, name: str, values: Iterable[Flow], after: Iterable[int] = ()) -> str:
        """A single cell that is an error if any of the values holds one."""
        whole: list[str] = []
        inside: list[str] = []

        def collect(value: Flow, found: list[str]) -> None:
            match value:
                case Merged(items):
                    for item in items:
                        collect(item, inside)
                case Guarded(inner, check):
                    found.append(check)
                    collect(inner, found)
                case _:
                    found.append(value)

        for value in values:
            collect(value, whole)
        name = self._plan.name(name)
        self._plan.add(Check(tuple(whole), tuple(inside), name), after)
        return name

    def save(
        self, value: Flow, port: str, prefix: tuple[int, ...] = (), unless: tuple[str, ...] = ()
    ) -> None:
        match value:
            case Merged(items) if self.is_spread(value):
                for position, item in enumerate(items):
                    self.save(item, port, (*prefix, position), unless)
            case Guarded(inner, check):
                self._plan.add(Save(check, port, ONCE, prefix, unless, only_error=True))
                self.save(inner, port, prefix, (*unless, check))
            case _:
                column = value if isinstance(value, str) else self.spread(value, 0)
                self._plan.add(Save(column, port, self._plan.shapes[column].rows, prefix, unless))


def _merged_name(columns: Sequence[str]) -> str:
    return f"[{columns[0]}{', ...' if len(columns) > 1 else ''}]"
