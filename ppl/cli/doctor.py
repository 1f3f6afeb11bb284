"""List the tools, jars and engines that are needed, and which of them are missing.

examples:
  ppl doctor
  ppl doctor migrate.t2flow --master spark://head:7077 --out /shared/results
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from ppl.cli import reading
lazy from ppl import api
lazy from ppl.runtime.doctor import examine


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
    needs, errors = None, []
    jars: Sequence[Path] = ()
    if arguments.workflow and api.is_pipeline(arguments.workflow):
        ready = reading.prepared(arguments)
        needs, jars = ready.job.needs(), ready.jars
    elif arguments.workflow:
        # What the other processors of a blocked workflow need is still worth knowing.
        report = api.check(arguments.workflow, **reading.keywords(arguments))
        needs, jars = report.needs, report.choices.jars
        errors = list(map(report.line, report.errors))
    for error in errors:
        print(error)
    findings = list(examine(needs, jars, arguments.master, arguments.out))
    for finding in findings:
        print(finding)
    return bool(errors) or any(finding.status == "missing" for finding in findings)
