"""A processor's treatment of a batch of jobs: errors in, the loop, and errors out."""

from collections.abc import Collection, Sequence

from ppl.runtime.activities.base import ActivityError, ListRule
from ppl.runtime.data.columns import Column
from ppl.runtime.execution.context import Context
from ppl.runtime.execution.invoker import Invoker, OpenProgram
from ppl.runtime.execution.jobs import Jobs, Outcome, row_of
from ppl.runtime.execution.loops import Looper
from ppl.runtime.operations import Program
from ppl.runtime.steps import Step
from ppl.runtime.values import Error, Value, leaves, wrap


def _without_errors(value: Value) -> Value:
    if not isinstance(value, list):
        return value
    return [_without_errors(item) for item in value if not isinstance(item, Error)]


class Dispatcher:
    def __init__(
        self, step: Step, linked: Collection[str], context: Context, open_program: OpenProgram
    ) -> None:
        self._step, self._linked, self._context = step, linked, context
        self._invoker = Invoker(step, linked, context, open_program)
        looper = step.loop and Looper(step, step.loop, self._invoker, context, open_program)
        self._invoke = (looper or self._invoker).run
        self._counts = context.log.counts[step.processor]
        self._keep_going = context.settings.keep_going
        self._rule = step.list_rule if self._keep_going else None
        self._nested = any(isinstance(call.target, Program) for call in step.calls)
        self._records = context.settings.record and step.recorded

    def apply(self, jobs: Jobs, unless: Sequence[Column]) -> dict[str, Column]:
        bounced = self._bounced(jobs, unless)
        self._counts["invocations"] += jobs.size - len(bounced)
        if not bounced:
            return self._run(jobs)
        self._counts["skipped"] += len(bounced)
        live, rest = jobs.apart(bounced)
        errors = [Error(bounced[row].message) for row in rest.tolist()]
        failed = Outcome({port.name: Column.of(errors, port.depth) for port in self._step.outputs})
        if not len(live):
            return failed.columns
        return Outcome.weave((live, Outcome(self._run(jobs.take(live)))), (rest, failed)).columns

    def _bounced(self, jobs: Jobs, unless: Sequence[Column]) -> dict[int, Error]:
        """The jobs that are not invoked, because an error has reached them."""
        bounced: dict[int, Error] = {}
        for name, column in [*(("", column) for column in unless), *jobs.columns.items()]:
            if errors := column.errors:
                if self._takes_errors_in_lists(name):
                    errors = {row: e for row, e in errors.items() if column.odd[row] is e}
                bounced = errors | bounced
        return bounced

    def _takes_errors_in_lists(self, port: str) -> bool:
        if self._rule:
            return port == self._rule.port and self._rule.law != "distinct"
        return self._keep_going and isinstance(self._step.calls[0].target, Program)

    def _run(self, jobs: Jobs) -> dict[str, Column]:
        if self._rule and jobs.columns[self._rule.port].errors:
            outcome = self._run_around_errors(jobs, self._rule)
        else:
            outcome = self._invoke(jobs)
        columns = self._report(jobs, outcome)
        if self._records:
            for row in range(jobs.size):
                inputs, outputs = row_of(jobs.columns, row), row_of(columns, row)
                self._context.log.record(self._step.processor, inputs, outputs)
        return columns

    def _report(self, jobs: Jobs, outcome: Outcome) -> dict[str, Column]:
        """Logs what went wrong, and puts errors where Taverna does."""
        processor, log = self._step.processor, self._context.log
        for row, failure in outcome.failures.items():
            log.failure(processor, jobs.where(row), row_of(jobs.columns, row), failure)
        columns = {}
        for port, column in outcome.columns.items():
            if not (column.errors or outcome.failures):
                columns[port] = column
                continue
            origin = f"Processor '{processor}' - Port '{port}': "
            cells: dict[int, Value] = {}
            for row, error in column.errors.items():
                # A nested workflow's errors were logged where they arose.
                if port in self._linked and not self._nested:
                    inputs = row_of(jobs.columns, row)
                    log.failure(
                        processor, jobs.where(row), inputs, ActivityError(error.message), port
                    )
                # An invocation's list that holds an error becomes that error.
                if not self._keep_going or column.odd[row] is error:
                    cells[row] = Error(error.message if self._nested else origin + error.message)
            cells |= {row: Error(f"{origin}{failure}") for row, failure in outcome.failures.items()}
            columns[port] = column.patch(cells)
        return columns

    def _run_around_errors(self, jobs: Jobs, rule: ListRule) -> Outcome:
        """Under --keep-going a merge leaves failed items out, and the others keep them in place."""
        column = jobs.columns[rule.port]
        if rule.law == "merge":
            damaged = [column.odd[row] for row in column.errors]
            self._counts["left_out"] += sum(isinstance(leaf, Error) for leaf in leaves(damaged))
            cleaned = column.patch({row: _without_errors(column.odd[row]) for row in column.errors})
            return self._invoker.run(
                Jobs({**jobs.columns, rule.port: cleaned}, jobs.size, jobs.where)
            )

        def item_by_item(row: int) -> Sequence[Value]:
            inputs = row_of(jobs.columns, row)
            items: list[Value] = []
            for leaf in leaves(inputs[rule.port]):
                alone = inputs | {rule.port: wrap(leaf, column.depth)}
                arguments = (alone[port.name] for port in self._step.inputs)
                result = leaf if isinstance(leaf, Error) else self._invoker.invoke(*arguments)[0]
                items.extend(leaves(result))
            return [items]

        whole, damaged_rows = jobs.apart(column.errors)
        pieces = [
            (
                damaged_rows,
                Outcome.collect(map(item_by_item, damaged_rows.tolist()), self._step.outputs),
            )
        ]
        if len(whole):
            pieces.append((whole, self._invoker.run(jobs.take(whole))))
        return Outcome.weave(*pieces)
