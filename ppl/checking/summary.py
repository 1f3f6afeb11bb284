"""What stops the most workflows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ppl.checking.codes import TITLES
from ppl.checking.verdict import Verdict
from ppl.runtime.wording import plural


class Cause(NamedTuple):
    code: str
    workflows: int
    # Those that nothing else stops.
    only_cause: int
    # How many workflows it stops through each kind of processor.
    kinds: dict[str, int]


def causes(verdicts: Sequence[Verdict]) -> list[Cause]:
    """The commonest first."""
    stopped: Counter[str] = Counter()
    alone: Counter[str] = Counter()
    kinds: Counter[tuple[str, str]] = Counter()
    for verdict in verdicts:
        errors = verdict.failures(strict=False)
        codes = sorted({error.code for error in errors})
        stopped.update(codes)
        alone.update(codes if len(codes) == 1 else ())
        kind_of = {processor.path: processor.kind for processor in verdict.processors}
        kinds.update(
            sorted({(e.code, kind_of[e.processor]) for e in errors if e.processor in kind_of})
        )
    return [
        Cause(code, count, alone[code], {k: n for (c, k), n in kinds.most_common() if c == code})
        for code, count in stopped.most_common()
    ]


def counted(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {what}" for what, count in counts.most_common())


def summary(verdicts: Sequence[Verdict]) -> Iterator[str]:
    statuses = counted(Counter(verdict.status for verdict in verdicts))
    yield f"{plural(len(verdicts), 'workflow')}: {statuses}"
    warnings = Counter(d.code for v in verdicts for d in v.diagnostics if d.severity == "warning")
    if warnings:
        yield f"Warnings: {counted(warnings)}"
    if accepted := sum(verdict.accepted for verdict in verdicts):
        yield f"Accepted warnings: {accepted}"
    if found := causes(verdicts):
        width = max(len(cause.code) for cause in found)
        yield ""
        yield f"Stopped  Only by this  {'Code':{width}}  Cause"
        for code, workflows, only_cause, kinds in found:
            detail = f" ({counted(Counter(kinds))})" if len(kinds) > 1 else ""
            yield f"{workflows:7}  {only_cause:12}  {code:{width}}  {TITLES.get(code, '')}{detail}"
