"""Operations on whole stored columns that need only the descriptions of their parts."""

from collections.abc import Mapping
from dataclasses import replace

from ppl.runtime.data.columns import Column
from ppl.runtime.data.datasets import Dataset, Part
from ppl.runtime.data.indexes import Table, index_of
from ppl.runtime.operations import Check, Concatenate, Gate, Union
from ppl.runtime.values import Error, Value


def _one_row(value: Value, rank: int = 0, depth: int = 0) -> Dataset:
    table = Table(index_of([(0,) * rank], rank), Column.of([value], depth))
    return Dataset(rank, depth, (Part.inline(table),))


def _first_error(check: Check, datasets: Mapping[str, Dataset], keep_going: bool) -> Error | None:
    for column in check.whole if keep_going else check.whole + check.inside:
        for part in datasets[column].parts:
            if part.error and (part.failed or not keep_going):
                return Error(part.error.message)
    return None


def evaluate(
    view: Union | Concatenate | Check | Gate, datasets: Mapping[str, Dataset], keep_going: bool
) -> Dataset:
    match view:
        case Union(columns):
            sides = [datasets[column] for column in columns]
            parts = (part.under(i) for i, side in enumerate(sides) for part in side.parts)
            return Dataset(sides[0].rank + 1, sides[0].depth, tuple(parts))
        case Concatenate(column):
            return datasets[column].numbered()
        case Check():
            return _one_row(_first_error(view, datasets, keep_going) or "")
        case Gate(column, check):
            dataset, error = datasets[column], datasets[check].parts[0].error
            if error is None:
                return dataset
            return _one_row(replace(error, opened=dataset.rank), dataset.rank, dataset.depth)
