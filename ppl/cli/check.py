"""Say whether workflows can run, and why not. No Taverna workflow is executed.

examples:
  ppl check workflows/
  ppl check old.t2flow --write-overrides stand-ins.toml
  ppl check workflows/ --write-baseline known.json
  ppl check workflows/ --strict --baseline known.json --format github
"""

import argparse
import sys
from contextlib import redirect_stdout
from functools import partial
from importlib import import_module
from pathlib import Path

from ppl.checking.codes import TITLES
from ppl.checking.formats import FORMATS
from ppl.cli import reading
from ppl.runtime.options import ENGINES
lazy from ppl import api
lazy from ppl.checking.baseline import apply_baseline, write_baseline
lazy from ppl.checking.survey import find_workflows, survey
lazy from ppl.taverna.starter import write_starter


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="workflows or folders")
    parser.add_argument("--format", choices=FORMATS, default="text", help="default: text")
    parser.add_argument(
        "--target", choices=ENGINES, action="append", help="report for this one (default: all)"
    )
    parser.add_argument(
        "--write-overrides", type=Path, metavar="FILE", help="start a file for a blocked workflow"
    )
    group = parser.add_argument_group("warnings")
    group.add_argument("--strict", action="store_true", help="fail on warnings too")
    group.add_argument(
        "--ignore",
        choices=TITLES,
        action="append",
        default=[],
        metavar="CODE",
        help="accept every warning with this code",
    )
    known = group.add_mutually_exclusive_group()
    known.add_argument("--baseline", type=Path, metavar="FILE", help="accept the warnings in it")
    known.add_argument(
        "--write-baseline", type=Path, metavar="FILE", help="accept today's warnings, and list them"
    )
    reading.add_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    paths = find_workflows(arguments.paths)
    check = partial(api.check, **reading.keywords(arguments))
    # Loading a pipeline executes it, and standard output is for the report.
    with redirect_stdout(sys.stderr):
        if arguments.write_overrides:
            write_starter(list(map(check, paths)), arguments.write_overrides)
        verdicts = [
            verdict.on(arguments.target or ENGINES).accepting(lambda d: d.code in arguments.ignore)
            for verdict in survey(paths, check)
        ]
    if arguments.write_baseline:
        write_baseline(verdicts, arguments.write_baseline)
    if baseline := arguments.baseline or arguments.write_baseline:
        verdicts = apply_baseline(verdicts, baseline)
    render = import_module(f"ppl.checking.formats.{arguments.format}").render
    print(render(verdicts, arguments.strict))
    return any(verdict.failures(arguments.strict) for verdict in verdicts)
