"""Shares work out among tasks."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise

from ppl.runtime.data.datasets import Dataset
from ppl.runtime.execution import sources
from ppl.runtime.execution.commits import Task
from ppl.runtime.execution.stage_work import StageWork
from ppl.runtime.operations import Cross
from ppl.runtime.sizes import Sizes

# Several tasks a worker, so that one slow task does not leave the others idle for long.
_TASKS_PER_WORKER = 8
_MOST_TASKS = 50_000


def between(cuts: Sequence[int]) -> list[Task]:
    return [Task(number, *span) for number, span in enumerate(pairwise(sorted(set(cuts))))]


def by_bytes(weights: Sequence[int], workers: int, sizes: Sizes) -> list[Task]:
    """Tasks that span pieces of these sizes."""
    ends = list(accumulate(weights, initial=0))
    share = ends[-1] // (workers * _TASKS_PER_WORKER)
    target = min(max(share, sizes.batch_bytes), sizes.task_bytes)
    return between([*(bisect_left(ends, at) for at in range(0, ends[-1], target)), len(weights), 0])


def _rows_per_task(work: StageWork, total: int, workers: int) -> int:
    sizes, share = work.settings.sizes, -(-total // (workers * _TASKS_PER_WORKER))
    if work.stage.effects:
        return max(min(share, sizes.task_items), total // _MOST_TASKS)
    row_bytes = sum(
        dataset.nbytes / min(dataset.rows, total)
        for dataset in work.datasets.values()
        if dataset.rank and dataset.rows
    )
    least = sizes.column_task_rows if work.native else sizes.task_rows
    return max(1, min(max(share, least), int(sizes.task_bytes / (row_bytes + 1))))


def _near_a_part(cut: int, dataset: Dataset, reach: int) -> int:
    """A part that lies in two tasks is read twice."""
    number = dataset.part_at(cut)
    nearest = min(dataset.starts[number : number + 2], key=lambda start: abs(start - cut))
    return nearest if abs(nearest - cut) <= reach else cut


def for_stage(work: StageWork, workers: int) -> list[Task]:
    if work.uncounted is not None:
        weights = [piece.size for piece in work.uncounted]
        return by_bytes(weights, workers, work.settings.sizes)
    source = work.stage.source
    total = sources.positions(source, work.datasets)
    if not total:
        return []
    step = _rows_per_task(work, total, workers)
    count = -(-total // step)
    cuts = [total * number // count for number in range(1, count)]
    if source and not isinstance(source, Cross) and not work.stage.effects:
        dataset = work.datasets[sources.leader(source, work.datasets)]
        cuts = [_near_a_part(cut, dataset, step // 4) for cut in cuts]
    return between([0, *cuts, total])
