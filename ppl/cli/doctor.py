"""List the tools, jars and engines that are needed, and which of them are missing.

examples:
  ppl doctor
  ppl doctor migrate.t2flow --master spark://head:7077 --out /shared/results
"""

from __future__ import annotations

import argparse
from pathlib import Path

from ppl.cli import reading


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workflow", nargs="?", metavar="WORKFLOW")
    parser.add_argument("--master", metavar="URL", help="also check this Spark cluster's workers")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="the folder that the workers must share (default: the current one)",
    )
    reading.add_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    from ppl import api
    from ppl.runtime.doctor import examine

    report = arguments.workflow and api.check(arguments.workflow, **reading.keywords(arguments))
    needs, jars = (report.needs, report.choices.jars) if report else (None, ())
    errors = report.errors if report else []
    for error in errors:
        print(report.line(error))
    findings = list(examine(needs, jars, arguments.master, arguments.out))
    for finding in findings:
        print(finding)
    return bool(errors) or any(finding.status == "missing" for finding in findings)
