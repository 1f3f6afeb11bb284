"""Writes a first overrides file for a blocked workflow. It changes nothing until it is edited."""

import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from ppl.runtime.errors import UsageError
from ppl.runtime.values import to_json, wrap
from ppl.runtime.wording import ports_with_depths
from ppl.taverna.analysis import Node
from ppl.taverna.diagnostics import Diagnostic
from ppl.taverna.overrides import VERSION
from ppl.taverna.report import Report

_HEAD = f"""\
# For each processor, remove the # from one setting and fill it in.
version = {VERSION}

# Paths in commands, scripts and constants that have moved.
[paths]
# "/old/folder" = "/new/folder"
"""


def _quoted(text: str) -> str:
    # A JSON string is a TOML string, but for this one character.
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _comment(text: str) -> list[str]:
    printable = "".join(character if character.isprintable() else " " for character in text)
    return [f"# {line}" for line in textwrap.wrap(printable, 98)]


def _entry(node: Node, blockers: Sequence[Diagnostic]) -> Iterator[str]:
    outputs = node.processor.outputs
    yield ""
    for blocker in blockers:
        yield from _comment(blocker.reason)
    yield from _comment(
        f"Inputs: {ports_with_depths(node.inputs)}. Outputs: {ports_with_depths(outputs)}."
    )
    yield f"[processors.{_quoted(node.path)}]"
    if node.kind == "tool":
        marks = ", ".join(f'{_quoted(port.name)} = "word"' for port in node.inputs)
        yield from ("# local = true", f"# ports = {{ {marks} }}")
    function = re.sub(r"\W|^(?=\d)", "_", node.processor.name, flags=re.ASCII).lower()
    tags = "".join(f" %%{port.name}%%" for port in node.inputs)
    values = (f"{_quoted(p.name)} = {json.dumps(to_json(wrap('...', p.depth)))}" for p in outputs)
    yield f'# python = "stand_ins.py:{function}"'
    yield f"# command = {_quoted(f'program{tags}')}"
    yield f"# constants = {{ {', '.join(values)} }}"


def write_starter(reports: Sequence[Report], path: Path) -> None:
    if len(reports) != 1:
        raise UsageError("--write-overrides is for one workflow at a time")
    (report,) = reports
    lines: list[str] = []
    for node in report.nodes:
        if blockers := [
            d for d in report.errors if d.verdict == "blocked" and d.processor == node.path
        ]:
            lines += _entry(node, blockers)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(_HEAD + "".join(f"{line}\n" for line in lines))
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
