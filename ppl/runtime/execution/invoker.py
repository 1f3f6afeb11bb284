"""Runs a step's activities on a batch of jobs, each job by the quickest way that is open to it.

That is the kernel, then the bare activity, then the activity inside all of its layers.
"""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from itertools import repeat, starmap

import numpy as np

from ppl.runtime.activities.base import Activity, Invoke, Kernel
from ppl.runtime.data.columns import Column
from ppl.runtime.execution import layers
from ppl.runtime.execution.context import Context
from ppl.runtime.execution.jobs import Jobs, Outcome, columns_from, row_of
from ppl.runtime.operations import Program
from ppl.runtime.steps import Call, Step, effects_of
from ppl.runtime.values import Value

type RunProgram = Callable[[Jobs], dict[str, Column]]
type OpenProgram = Callable[[Program, Context], RunProgram]


class Invoker:
    def __init__(
        self, step: Step, linked: Collection[str], context: Context, open_program: OpenProgram
    ) -> None:
        self._step, self._linked, self._context = step, linked, context
        self.inputs, self.outputs = step.inputs, step.outputs
        self._open_program = open_program
        self._counts = context.log.counts[step.processor]
        self._first = first = step.calls[0]
        target = first.target
        self._nested = open_program(target, context) if isinstance(target, Program) else None
        self._has_effects = bool(effects_of(step.activities()))
        # Trying a pure activity again is harmless, so the layers can wait until it fails.
        self._direct = not self._has_effects and all(p.leaf != "bytes" for p in target.inputs)

    def run(self, jobs: Jobs) -> Outcome:
        if self._nested:
            return Outcome(self._run_nested(self._nested, self._first, jobs))
        if not self._direct:
            return self._run_layered(jobs)
        if len(self._step.calls) == 1:
            jobs = self._as_text(jobs)
        sizes = self._context.settings.sizes
        large = jobs.size >= sizes.kernel_rows or any(
            column.nbytes >= sizes.kernel_bytes for column in jobs.columns.values()
        )
        return (
            self._run_kernel(self._kernel, jobs) if large and self._kernel else self._run_bare(jobs)
        )

    def _as_text(self, jobs: Jobs) -> Jobs:
        """Tools give bytes. Decoding them all at once keeps the quick ways open."""
        columns = dict(jobs.columns)
        for port in (port for port in self._first.target.inputs if port.leaf == "text"):
            name = self._first.source_of(port)
            if (cells := columns[name].single).odd:
                text = {i: layers.convert(v, "text", self._counts) for i, v in cells.odd.items()}
                cells = cells.patch(text)
                columns[name] = cells.repeat(jobs.size) if cells.size == 1 else cells
        return Jobs(columns, jobs.size, jobs.where)

    def _sources(self, call: Call, jobs: Jobs) -> list[Column]:
        return [jobs.columns[call.source_of(port)] for port in call.target.inputs]

    def _results(self, call: Call, columns: dict[str, Column]) -> dict[str, Column]:
        return {port.name: columns[call.result_for(port)] for port in self._step.outputs}

    def _run_nested(self, run: RunProgram, call: Call, jobs: Jobs) -> dict[str, Column]:
        names = (port.name for port in call.target.inputs)
        inputs = dict(zip(names, self._sources(call, jobs), strict=True))
        return self._results(call, run(Jobs(inputs, jobs.size, jobs.where)))

    @cached_property
    def _kernel(self) -> Kernel | None:
        target = self._first.target
        return target.kernel() if isinstance(target, Activity) else None

    def _run_kernel(self, kernel: Kernel, jobs: Jobs) -> Outcome:
        sources = self._sources(self._first, jobs)
        inputs = [c.single.array[0] if c.single.size == 1 else c.array for c in sources]
        all_odd = any(len(c.single.odd) == c.single.size for c in sources)
        arrays = None if all_odd else kernel(inputs, jobs.size)
        if arrays is None:
            return self._run_bare(jobs)
        ports = zip(self._first.target.outputs, arrays, strict=True)
        columns = {port.name: Column.from_arrow(array, port.depth) for port, array in ports}
        outcome = Outcome(self._results(self._first, columns))
        guarded = [row for column in sources for row in column.odd]
        for array in arrays:
            if array.null_count:
                guarded += np.flatnonzero(array.is_null().to_numpy(zero_copy_only=False)).tolist()
        return self._redo(jobs, outcome, guarded, self._run_bare)

    def _redo(
        self, jobs: Jobs, outcome: Outcome, rows: Collection[int], run: Callable[[Jobs], Outcome]
    ) -> Outcome:
        if not rows:
            return outcome
        kept, again = jobs.apart(rows)
        good = Outcome({name: column.take(kept) for name, column in outcome.columns.items()})
        return Outcome.weave((kept, good), (again, run(jobs.take(again))))

    def _run_bare(self, jobs: Jobs) -> Outcome:
        sources = self._sources(self._first, jobs)
        if any(column.odd for column in sources):
            return self._run_layered(jobs)
        invoke, values = self._opened[0], [column.values for column in sources]
        results = map(invoke, *values) if values else starmap(invoke, repeat((), jobs.size))
        outcome = Outcome.collect(results, self._first.target.outputs)
        outcome.columns = self._results(self._first, outcome.columns)
        if len(self._step.calls) == 1:
            return outcome
        return self._redo(jobs, outcome, outcome.failures, self._run_layered)

    def _run_layered(self, jobs: Jobs) -> Outcome:
        journal = self._context.journal if self._has_effects else None
        # All at once, since between two tool calls the CPU's caches are cold.
        places = list(map(jobs.where, range(jobs.size))) if journal else []

        def invoke(row: int, *arguments: Value) -> Sequence[Value]:
            self._running = jobs, row
            if journal:
                journal.turn_to(places[row])
            return self.invoke(*arguments)

        sources = (jobs.columns[port.name].values for port in self._step.inputs)
        return Outcome.collect(map(invoke, range(jobs.size), *sources), self._step.outputs)

    @cached_property
    def _opened(self) -> list[Invoke]:
        return [self._open(call.target) for call in self._step.calls]

    def _open(self, target: Activity | Program) -> Invoke:
        if isinstance(target, Activity):
            return target.open(self._context.workspace(self._step.processor))
        run = self._open_program(target, self._context)

        def invoke(*arguments: Value) -> Sequence[Value]:
            outer, row = self._running
            jobs = Jobs(columns_from([arguments], target.inputs), 1, lambda _: outer.where(row))
            results = row_of(run(jobs), 0)
            return [results[port.name] for port in target.outputs]

        return invoke

    @cached_property
    def invoke(self) -> Invoke:
        """One job, with the step's own ports, through failover, retry and the journal."""
        step, counts = self._step, self._counts
        alternatives = []
        for call, opened in zip(step.calls, self._opened, strict=True):
            invoke = layers.adapt(opened, step, call, counts)
            # A pure activity would only fail again.
            if isinstance(call.target, Activity) and call.target.effects():
                invoke = layers.with_retries(invoke, step.retry, counts)
            alternatives.append(invoke)
        invoke = layers.with_failover(alternatives, counts)
        journal = self._context.journal
        if not (journal and self._has_effects):
            return invoke
        linked = [i for i, port in enumerate(step.outputs) if port.name in self._linked]
        return journal.wrap(step.processor, invoke, linked)
