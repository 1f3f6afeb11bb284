"""Show how a workflow iterates and is fused into stages, or how a run went.

examples:
  ppl explain demonstration.t2flow
  ppl explain demonstration.t2flow --format svg > demonstration.svg
  ppl explain demonstration.t2flow --run results --format html > report.html
  ppl explain results
"""

import argparse
import sys
from contextlib import redirect_stdout

from ppl.cli import reading
from ppl.explaining import FORMATS
lazy from ppl import api


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "workflow", metavar="WORKFLOW", help="a .t2flow, .wfbundle or .py, or a run's folder"
    )
    parser.add_argument("--format", choices=FORMATS, default="text", help="default: text")
    parser.add_argument("--run", metavar="DIR", help="add the counts and failures of this run")
    reading.add_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    # Loading a pipeline executes it, and standard output is for the explanation.
    with redirect_stdout(sys.stderr):
        explanation = api.explain(
            arguments.workflow,
            format=arguments.format,
            run=arguments.run,
            **reading.keywords(arguments),
        )
    if arguments.format != "text":
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    print(explanation)
    return 0
