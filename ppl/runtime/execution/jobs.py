"""The jobs that a batch holds for one step, and what came of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ppl.runtime.activities.base import ActivityError, Port
from ppl.runtime.data.columns import Column, Positions, weave
from ppl.runtime.data.indexes import Key
from ppl.runtime.values import Value


def columns_from(rows: Sequence[Sequence[Value]], ports: Sequence[Port]) -> dict[str, Column]:
    return {
        port.name: Column.of([row[i] for row in rows], port.depth) for i, port in enumerate(ports)
    }


def _blanks(ports: Sequence[Port]) -> list[Value]:
    return [[] if port.depth else "" for port in ports]


def row_of(columns: Mapping[str, Column], row: int) -> dict[str, Value]:
    return {name: column.cell(row) for name, column in columns.items()}


@dataclass
class Jobs:
    columns: Mapping[str, Column]
    size: int
    # A job's whole index, through every workflow that it is nested in.
    where: Callable[[int], Key]

    def take(self, positions: Positions) -> Jobs:
        if len(positions) == self.size:
            return self
        columns = {name: column.take(positions) for name, column in self.columns.items()}
        return Jobs(columns, len(positions), lambda row: self.where(int(positions[row])))

    def apart(self, rows: Iterable[int]) -> tuple[Positions, Positions]:
        """The positions that are not among `rows`, and those that are."""
        chosen = np.zeros(self.size, bool)
        chosen[list(rows)] = True
        return np.flatnonzero(~chosen), np.flatnonzero(chosen)


@dataclass
class Outcome:
    columns: dict[str, Column]
    # The cells of these rows mean nothing.
    failures: dict[int, ActivityError] = field(default_factory=dict)

    @staticmethod
    def collect(results: Iterator[Sequence[Value]], ports: Sequence[Port]) -> Outcome:
        """Drains an iterator, such as `map`, that goes on after it has raised."""
        rows: list[Sequence[Value]] = []
        failures: dict[int, ActivityError] = {}
        while True:
            try:
                rows.extend(results)
                return Outcome(columns_from(rows, ports), failures)
            except ActivityError as error:
                # A batch of failures would keep all of their frames alive.
                error.__context__ = error.__cause__ = error.__traceback__ = None
                failures[len(rows)] = error
                rows.append(_blanks(ports))

    @staticmethod
    def failing(errors: Sequence[ActivityError], ports: Sequence[Port]) -> Outcome:
        return Outcome(columns_from([_blanks(ports)] * len(errors), ports), dict(enumerate(errors)))

    @staticmethod
    def weave(*pieces: tuple[Positions, Outcome]) -> Outcome:
        columns = {
            name: weave([(positions, piece.columns[name]) for positions, piece in pieces])
            for name in pieces[0][1].columns
        }
        failures = {
            int(positions[row]): error
            for positions, piece in pieces
            for row, error in piece.failures.items()
        }
        return Outcome(columns, dict(sorted(failures.items())))
