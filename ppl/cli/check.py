"""Say whether workflows can run, and why not. No Taverna workflow is executed.

examples:
  ppl check workflows/
  ppl check old.t2flow --write-overrides stand-ins.toml
"""

from __future__ import annotations

import argparse
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path

from ppl.cli import reading


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="workflows or folders")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    parser.add_argument(
        "--write-overrides", type=Path, metavar="FILE", help="start a file for a blocked workflow"
    )
    reading.add_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    from ppl import api
    from ppl.taverna import survey
    from ppl.taverna.starter import write_starter

    paths = survey.find_workflows(arguments.paths)
    with redirect_stdout(sys.stderr):
        reports = [api.check(path, **reading.keywords(arguments)) for path in paths]
    if arguments.write_overrides:
        write_starter(reports, arguments.write_overrides)
    if arguments.format == "json":
        print(json.dumps({"workflows": [report.to_json() for report in reports]}, indent=2))
    else:
        print("\n".join(survey.describe(reports)))
    return any(r.status != "translatable" or (arguments.strict and r.warnings) for r in reports)
