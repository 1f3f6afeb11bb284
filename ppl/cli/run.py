"""Run a workflow or a job package. This executes its scripts and commands.

examples:
  ppl run demonstration.t2flow -i Input='cut here'
  ppl run demonstration.t2flow --input-lines Input=lines.txt --out results --format lines
  ppl run migrate.t2flow --input-lines file=files.txt --out results --resume --keep-going
"""

import argparse
import os
import sys
from pathlib import Path
from typing import NoReturn

from ppl.cli import reading
from ppl.runtime import options
from ppl.runtime.command import run_and_print
from ppl.runtime.errors import UsageError
from ppl.targets.manifest import ENTRY_POINT, is_package


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workflow", metavar="WORKFLOW|PACKAGE")
    options.add_arguments(parser)
    reading.add_arguments(parser)


def _start_package(arguments: argparse.Namespace) -> NoReturn:
    if any(reading.keywords(arguments).values()):
        raise UsageError("a package's stand-ins and jars are fixed; give them to `ppl translate`")
    job = str(Path(arguments.workflow, ENTRY_POINT))
    os.execv(sys.executable, [sys.executable, job, *arguments.words])


def execute(arguments: argparse.Namespace) -> int:
    if is_package(Path(arguments.workflow)):
        _start_package(arguments)
    ready = reading.prepared(arguments)
    return run_and_print(ready.job, options.from_arguments(arguments, jars=ready.jars))
