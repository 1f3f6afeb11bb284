"""JUnit XML, after Apache Ant's schema. Each workflow is one test."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from lxml import etree

from ppl.checking.verdict import Verdict
from ppl.taverna.diagnostics import Diagnostic, printable


def _lines(verdict: Verdict, diagnostics: Iterable[Diagnostic]) -> str:
    return "".join(f"{diagnostic.as_line(verdict.path)}\n" for diagnostic in diagnostics)


def render(verdicts: Sequence[Verdict], strict: bool) -> str:
    suites = etree.Element("testsuites")
    attributes = {
        "name": "ppl check",
        "package": "ppl",
        "id": "0",
        "timestamp": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}",
        "hostname": "localhost",
        "tests": str(len(verdicts)),
        "failures": str(sum(bool(verdict.failures(strict)) for verdict in verdicts)),
        "errors": "0",
        "time": "0",
    }
    suite = etree.SubElement(suites, "testsuite", attributes)
    etree.SubElement(suite, "properties")
    passed_with = ""
    for verdict in verdicts:
        name = printable(str(verdict.path))
        case = etree.SubElement(suite, "testcase", name=name, classname="ppl.check", time="0")
        if failures := verdict.failures(strict):
            first = min(failures, key=lambda diagnostic: diagnostic.severity != "error")
            message = printable(f"{verdict.status}: {first.statement}")
            failure = etree.SubElement(case, "failure", type=first.code, message=message)
            failure.text = _lines(verdict, verdict.diagnostics)
        else:
            passed_with += _lines(verdict, verdict.diagnostics)
    etree.SubElement(suite, "system-out").text = passed_with
    etree.SubElement(suite, "system-err")
    # ASCII is right in whatever encoding the output has.
    body = etree.tostring(suites, pretty_print=True).decode().rstrip()
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}'
