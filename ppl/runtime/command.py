"""A run as a command: what it prints, and its exit status. A job package starts here."""

import argparse
import gc
import json
import os
import signal
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import NoReturn

from ppl.runtime import engines
from ppl.runtime.errors import PplError, RunError, UsageError
from ppl.runtime.options import RunOptions, add_arguments, from_arguments
from ppl.runtime.parser import Parser
from ppl.runtime.wording import ports_with_depths
lazy from ppl.runtime.driver.run import run_job
lazy from ppl.runtime.extras import missing_extra
lazy from ppl.runtime.job import Job
lazy from ppl.runtime.plots import check_plot


def say(text: str) -> None:
    print(f"ppl: {text}", file=sys.stderr)


def run_and_print(job: Job, options: RunOptions) -> int:
    if options.dry_run:
        print(engines.create(options, job.name).commands())
        return 0
    if options.plot:
        check_plot(options.plot)
        if options.out and options.format != "jsonl":
            raise UsageError("--plot reads the outputs back, and so needs --format jsonl")
    # Standard output is for the result alone.
    with redirect_stdout(sys.stderr):
        result = run_job(job, options)
    if options.out is None:
        text = json.dumps(result.printed, ensure_ascii=False) + "\n"
        sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
    for note in result.notes:
        say(note)
    if options.plot:
        try:
            result.plot(options.plot)
        except UsageError as error:
            # Its own status would say that nothing was run.
            say(f"error: {error}")
            return 1
    return result.exit_status


def _discard_output() -> None:
    """Python would try again to write what is buffered, and fail, as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def exit_with(command: Callable[[], int]) -> NoReturn:
    """Runs a command, and turns what goes wrong into a message and an exit status."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Looking for cycles among modules and trees takes a fifth of a short command's time.
    gc.set_threshold(100_000)
    try:
        status = command()
        sys.stdout.flush()
    except PplError as error:
        say(f"error: {error}")
        status = error.exit_status
    except ModuleNotFoundError as error:
        if (lack := missing_extra(error)) is None:
            raise
        say(f"error: {lack}")
        status = lack.exit_status
    except MemoryError:
        say("error: there is not enough memory")
        status = RunError.exit_status
    except KeyboardInterrupt:
        say("interrupted")
        status = 128 + signal.SIGINT
    except BrokenPipeError:
        _discard_output()
        status = 128 + signal.SIGPIPE
    except OSError as error:
        _discard_output()
        say(f"error: {error}")
        status = RunError.exit_status
    gc.freeze()
    sys.exit(status)


def main(job: Job, *, engine: str, package: Path) -> NoReturn:
    ports = ports_with_depths(job.workflow.inputs)
    parser = Parser(prog="run", description=f"Runs {job.name}. Inputs: {ports}.".replace("%", "%%"))
    add_arguments(parser)
    # `ppl run PACKAGE` passes its whole command line on.
    parser.add_argument("package", nargs="?", type=Path, default=package, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.package.resolve() != package.resolve():
        parser.error(f"unrecognized argument: {arguments.package}")
    jars = [folder for folder in [package / "lib"] if folder.is_dir()]
    exit_with(lambda: run_and_print(job, from_arguments(arguments, engine, jars)))
