"""The options that say how to read a workflow. Every subcommand has them."""

import argparse
import sys
from contextlib import redirect_stdout

lazy from ppl import api


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the workflow")
    group.add_argument("--overrides", metavar="FILE", help="stand-ins and moved paths (TOML)")
    group.add_argument("--replay", metavar="FILE", help="recorded results for processors (JSON)")
    group.add_argument(
        "--registry", action="append", default=[], metavar="DIR", help="a folder of components"
    )
    group.add_argument(
        "--jars", action="append", default=[], metavar="DIR", help="jars that scripts need"
    )
    group.add_argument(
        "--force-jvm", action="store_true", help="run every script in real BeanShell"
    )


def keywords(arguments: argparse.Namespace) -> api.Reading:
    return {
        "overrides": arguments.overrides,
        "replay": arguments.replay,
        "registries": arguments.registry,
        "jars": arguments.jars,
        "force_jvm": arguments.force_jvm,
    }


def prepared(arguments: argparse.Namespace) -> api.Prepared:
    """The workflow or pipeline, with its warnings shown. Raises UsageError if it cannot run."""
    # Loading a pipeline executes it, and standard output is for results.
    with redirect_stdout(sys.stderr):
        ready = api.prepare(arguments.workflow, **keywords(arguments))
        for warning in ready.warnings:
            print(warning)
    return ready
