"""The options of a run, the same for `ppl run`, the Python API and a job package."""

import argparse
import json
import math
import os
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ppl.runtime.errors import UsageError
from ppl.runtime.sizes import Sizes
from ppl.runtime.storage import path_of
from ppl.runtime.values import Value, as_text, from_json

ENGINES = ("local", "spark", "mapreduce", "pig")
FORMATS = ("jsonl", "lines", "parquet", "taverna")


@dataclass(frozen=True)
class Lines:
    """A list with one item for each line of a file, a folder, a glob or a URL."""

    location: str | os.PathLike[str]


@dataclass(frozen=True)
class File:
    """A file's content as a single value."""

    location: str | os.PathLike[str]


type Input = Value | Lines | File


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    inputs: Mapping[str, Input] = field(default_factory=dict)
    combine: Literal["dot", "cross"] | None = None
    out: Path | None = None
    format: str = "jsonl"
    resume: bool = False
    keep_going: bool = False
    record: Path | None = None
    plot: Path | None = None
    # None stops only a hopeless run, and math.inf none at all.
    max_failures: float | None = None
    time_limit: float | None = None
    scratch: Path | None = None
    jars: Sequence[Path] = ()
    engine: str = "local"
    master: str | None = None
    workers: int | None = None
    engine_options: Sequence[str] = ()
    worker_python: str | None = None
    bundle_wheels: bool = False
    dry_run: bool = False
    # The job package that was started. Its libraries and its engine's script are used.
    package: Path | None = None
    sizes: Sizes = field(default_factory=Sizes)

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise UsageError("--workers must be 1 or more")
        if self.max_failures is not None and self.max_failures < 0:
            raise UsageError("--max-failures must be 0 or more, or 'none'")
        if self.time_limit is not None and not self.time_limit > 0:
            raise UsageError("--time-limit must be above 0. For no limit, leave it out.")


def _assignment(text: str) -> tuple[str, str]:
    port, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} has no '='; write PORT=...")
    return port, value


def _failure_limit(text: str) -> float:
    try:
        return math.inf if text == "none" else int(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is neither a whole number nor 'none'") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("inputs")
    for flags, metavar, text in [
        (["-i", "--input"], "PORT=TEXT", "a single value"),
        (["--input-file"], "PORT=PATH", "a file's content as a single value"),
        (["--input-lines"], "PORT=PATH", "a list, one item a line: a file, folder, glob or URL"),
    ]:
        group.add_argument(
            *flags, action="append", default=[], type=_assignment, metavar=metavar, help=text
        )
    group.add_argument(
        "--inputs", action="append", default=[], metavar="FILE", help="JSON: {port: value}"
    )
    group.add_argument(
        "--combine",
        choices=("dot", "cross"),
        help="how to pair several inputs that are deeper than their ports",
    )

    group = parser.add_argument_group("outputs")
    group.add_argument(
        "--out", type=path_of, metavar="DIR", help="a new or empty folder (default: print JSON)"
    )
    group.add_argument(
        "--format", choices=FORMATS, default="jsonl", help="of the files in --out (default: jsonl)"
    )
    group.add_argument(
        "--record", type=Path, metavar="FILE", help="save what --replay needs to repeat this run"
    )
    group.add_argument(
        "--plot", type=Path, metavar="FILE", help="draw the numeric outputs (.png, .svg or .pdf)"
    )

    group = parser.add_argument_group("failures")
    group.add_argument("--resume", action="store_true", help="continue the run in --out")
    group.add_argument(
        "--keep-going", action="store_true", help="keep a failed item from failing its whole list"
    )
    group.add_argument(
        "--max-failures",
        type=_failure_limit,
        metavar="N",
        help="stop once more than N invocations have failed, or 'none' to never stop",
    )
    group.add_argument(
        "--time-limit", type=float, metavar="SECONDS", help="for each tool call or request"
    )

    group = parser.add_argument_group("where to run")
    group.add_argument("--engine", choices=ENGINES, help="default: local, or a package's target")
    group.add_argument(
        "--workers", type=int, metavar="N", help="tasks at a time (default: all cores)"
    )
    group.add_argument(
        "--scratch", type=Path, metavar="DIR", help="for tools' folders (default: the temp folder)"
    )

    group = parser.add_argument_group("clusters")
    group.add_argument(
        "--master",
        metavar="URL",
        help="Spark: its master (default: your configuration, else local[*]). "
        "MapReduce and Pig: local or yarn (default: yarn if Hadoop is installed)",
    )
    group.add_argument(
        "--engine-options",
        type=shlex.split,
        action="extend",
        default=[],
        metavar="'WORDS'",
        help="passed on to spark-submit, mrjob or pig",
    )
    group.add_argument(
        "--worker-python", metavar="PATH", help="on the nodes (default: the same path as here)"
    )
    group.add_argument(
        "--bundle-wheels", action="store_true", help="send the libraries, so nodes need only Python"
    )
    group.add_argument(
        "--dry-run", action="store_true", help="print the engine's commands, and run nothing"
    )


def _each_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for port, count in Counter(port for port, _ in pairs).items():
        if count > 1:
            raise UsageError(f"'{port}' is given {count} times. For a list, use --input-lines.")
    return dict(pairs)


def _read_inputs(path: str) -> list[tuple[str, Input]]:
    try:
        data = json.loads(path_of(path).read_bytes(), object_pairs_hook=_each_once)
        if not isinstance(data, dict):
            raise ValueError("it must hold one object, {port: value}")
        return [(port, from_json(value)) for port, value in data.items()]
    except (OSError, ValueError, RecursionError) as error:
        raise UsageError(f"cannot read the inputs in {path}: {error}") from None


def from_arguments(
    arguments: argparse.Namespace, engine: str = "local", jars: Sequence[Path] = ()
) -> RunOptions:
    """`engine` is the default. With --master, Spark takes the place of the local engine."""
    inputs: list[tuple[str, Input]] = [
        *((port, as_text(os.fsencode(text))) for port, text in arguments.input),
        *((port, File(path)) for port, path in arguments.input_file),
        *((port, Lines(path)) for port, path in arguments.input_lines),
        *(pair for path in arguments.inputs for pair in _read_inputs(path)),
    ]
    return RunOptions(
        inputs=_each_once(inputs),
        combine=arguments.combine,
        out=arguments.out,
        format=arguments.format,
        resume=arguments.resume,
        keep_going=arguments.keep_going,
        record=arguments.record,
        plot=arguments.plot,
        max_failures=arguments.max_failures,
        time_limit=arguments.time_limit,
        scratch=arguments.scratch,
        jars=jars,
        engine=arguments.engine or ("spark" if arguments.master and engine == "local" else engine),
        master=arguments.master,
        workers=arguments.workers,
        engine_options=arguments.engine_options,
        worker_python=arguments.worker_python,
        bundle_wheels=arguments.bundle_wheels,
        dry_run=arguments.dry_run,
        package=getattr(arguments, "package", None),
    )
