"""Workflow commands, which GitHub Actions shows as annotations."""

from collections.abc import Sequence

from ppl.checking.places import place_of
from ppl.checking.summary import summary
from ppl.checking.verdict import Verdict
from ppl.taverna.diagnostics import printable

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(verdicts: Sequence[Verdict], strict: bool) -> str:
    lines = []
    for verdict in verdicts:
        for diagnostic in verdict.diagnostics:
            file, line, message = place_of(verdict.path, diagnostic)
            level = "error" if strict else diagnostic.severity
            where = f"file={str(file).translate(_IN_PROPERTY)},line={line},title={diagnostic.code}"
            lines.append("::" + printable(f"{level} {where}::{message.translate(_IN_MESSAGE)}"))
    return "\n".join([*lines, *map(printable, summary(verdicts))])
