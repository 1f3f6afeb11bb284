"""The verdicts for a person."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ppl.checking.summary import counted, summary
from ppl.checking.verdict import Verdict
from ppl.runtime.wording import plural
from ppl.taverna.diagnostics import printable


def _targets(verdict: Verdict) -> Iterator[str]:
    """Only where they differ."""
    by_count = defaultdict(list)
    for target, codes in verdict.warnings_by_target().items():
        by_count[len(codes)].append(target)
    for count, targets in by_count.items() if len(by_count) > 1 else ():
        warnings = plural(count, "warning") if count else "no warnings"
        yield f"  on {', '.join(targets)}: {verdict.status}, {warnings}"


def _file(verdict: Verdict, alone: bool) -> Iterator[str]:
    yield from (diagnostic.as_line(verdict.path) for diagnostic in verdict.diagnostics)
    scripts = [processor for processor in verdict.processors if processor.mode]
    modes = counted(Counter(str(script.mode) for script in scripts))
    notes = [f"script modes: {modes}"] * bool(modes)
    notes += [f"accepted warnings: {verdict.accepted}"] * bool(verdict.accepted)
    yield f"{verdict.path}: {verdict.status}" + f" ({'; '.join(notes)})" * bool(notes)
    yield from _targets(verdict)
    for script in scripts if alone else ():
        why = f" ({script.declined})" if script.declined else ""
        yield f"  {script.path}: {script.mode} mode{why}"


def render(verdicts: Sequence[Verdict], strict: bool) -> str:
    alone = len(verdicts) == 1
    lines = [line for verdict in verdicts for line in _file(verdict, alone)]
    return "\n".join(map(printable, lines if alone else [*lines, "", *summary(verdicts)]))
