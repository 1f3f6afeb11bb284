"""Warnings that come from how a workflow is divided into tasks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

from ppl.runtime.activities.base import Effect
from ppl.runtime.job import Job, Stage
from ppl.runtime.operations import Operation, reads, writes
from ppl.runtime.steps import steps_in
from ppl.taverna.diagnostics import Diagnostic, Position


def _tools(operation: Operation) -> list[str]:
    return [
        step.processor
        for step in steps_in([operation])
        if any(Effect.PROCESS in activity.effects() for activity in step.activities())
    ]


def tools_in_different_tasks(job: Job, positions: Mapping[str, Position]) -> Iterator[Diagnostic]:
    # For each column: the nearest tools that it comes from, with their stages.
    origins: defaultdict[str, dict[str, int]] = defaultdict(dict)
    reached: dict[str, str] = {}
    for number, stage in enumerate(job.stages):
        for operation in stage.operations if isinstance(stage, Stage) else [stage]:
            upstream = {
                tool: at for column in reads(operation) for tool, at in origins[column].items()
            }
            if tools := _tools(operation):
                reached = {
                    tool: tools[0] for tool, at in upstream.items() if at != number
                } | reached
                upstream = {tools[-1]: number}
            origins.update(dict.fromkeys(writes(operation), upstream))
    for tool, other in reached.items():
        yield Diagnostic(
            "shared-storage",
            "warning",
            f"Its output reaches the tool '{other}' in another task, which on a cluster may run "
            "on another machine.",
            "If it passes a path, put that on shared storage: with [paths] in an overrides file, "
            "or with --scratch for a tool's own folder.",
            tool,
            positions[tool],
        )
