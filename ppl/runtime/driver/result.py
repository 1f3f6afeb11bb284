"""What a finished run gives back, and what it has to tell the user."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ppl.runtime.errors import UsageError
from ppl.runtime.outputs.reading import read_json, read_records
from ppl.runtime.values import from_json
lazy from ppl.runtime.plots import plot

# The counts that a user must hear of. Those that only an activity knows are named as they are.
_EVENTS = {
    "dropped": "the dot product dropped {n} unpaired item(s)",
    "xpath_no_match": "the XPath query matched nothing in {n} document(s)",
    "undecodable_inputs": "{n} input(s) were not UTF-8, and bytes were replaced as Taverna does",
    "rest_undecodable_response": "{n} response(s) were not valid in their character set",
    "spreadsheet_not_comma_separated": "{n} file(s) were read with another separator than commas",
    "left_out": "{n} failed item(s) were left out of the merged text",
    **{
        f"{kind}_may_differ_unless_run_on_java_17": f"in {{n}} invocation(s), {what} may differ "
        "from Taverna's. To rule that out, set JAVA_HOME to a Java 17"
        for kind, what in {
            "printed_doubles": "printed floating-point numbers",
            "printed_times": "printed times",
            "word_boundaries": "the word boundaries of a pattern",
            "results_of_jars": "the results of the script's jars",
        }.items()
    },
}
_ROUTINE = {
    "records_in",
    "records_out",
    "invocations",
    "skipped",
    "retries",
    "failovers",
    "failed",
    "port_errors",
}
_MOST_FAILURES_SHOWN = 5


@dataclass(frozen=True)
class Result:
    # The content of run.json.
    report: Mapping[str, Any]
    out: Path | None
    # Without `out`: the outputs in JSON form, and the failure table.
    printed: Mapping[str, Any] = field(default_factory=dict, repr=False)
    failures: list[dict[str, Any]] = field(default_factory=list, repr=False)

    @property
    def exit_status(self) -> int:
        return int(self.report["exit_status"])

    @property
    def notes(self) -> list[str]:
        """Failures, dropped items and whatever else should not pass unnoticed."""
        return list(self.report["notes"])

    @cached_property
    def outputs(self) -> dict[str, Any]:
        """By port: a workflow's value, a pipeline's list of records, or a saver's file."""
        data = self.printed
        if self.out:
            data = {
                port: read_port(self.report, self.out / port) for port in self.report["outputs"]
            }
        if self.report["kind"] == "pipeline":
            return dict(data)
        return {port: from_json(value) for port, value in data.items()}

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Draws the numeric outputs, as PNG, SVG or PDF."""
        plot(self.outputs, Path(path))


def read_port(report: Mapping[str, Any], folder: Path) -> Any:
    if file := report["outputs"][folder.name].get("file"):
        return folder / file
    if report["options"]["format"] != "jsonl":
        raise UsageError(f"only jsonl outputs can be read back; the files are in {folder}")
    read = read_records if report["kind"] == "pipeline" else read_json
    return read(sorted(folder.glob("part-*")))


def describe_failure(line: str) -> str:
    failure = json.loads(line)
    item = f" at {failure['index']}" if failure["index"] else ""
    port = f" on port '{failure['port']}'" if failure["port"] else ""
    reason = " ".join(failure["reason"].split())
    return f"'{failure['processor']}' failed{item}{port}: {reason[:400]}"


def notes(report: Mapping[str, Any], failures: Iterator[str], table: Path | None) -> Iterator[str]:
    processors = report["processors"]
    for processor, counts in processors.items():
        for name, count in counts.items():
            if name not in _ROUTINE:
                event = _EVENTS.get(name, name.replace("_", " ") + ": {n}").format(n=count)
                yield f"'{processor}': {event}"
    problems = {
        processor: count
        for processor, counts in processors.items()
        if (count := counts.get("failed", 0) + counts.get("port_errors", 0))
    }
    shown = 0
    for line in failures:
        if shown == _MOST_FAILURES_SHOWN or not problems:
            break
        if count := problems.pop(json.loads(line)["processor"], 0):
            shown += 1
            yield describe_failure(line) + (f" (and {count - 1} more)" if count > 1 else "")
    for port, summary in report["outputs"].items():
        if summary["errors"]:
            left_out = ", which were left out" if report["options"]["format"] == "lines" else ""
            yield f"output '{port}' holds {summary['errors']} error(s){left_out}"
    if table and shown:
        yield f"every failure is listed in {table}"
