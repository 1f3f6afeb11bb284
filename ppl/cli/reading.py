"""The options that say how to read a workflow. Every subcommand has them."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ppl.api import Reading, Report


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


def keywords(arguments: argparse.Namespace) -> Reading:
    return {
        "overrides": arguments.overrides,
        "replay": arguments.replay,
        "registries": arguments.registry,
        "jars": arguments.jars,
        "force_jvm": arguments.force_jvm,
    }


def runnable(arguments: argparse.Namespace) -> Report:
    """The workflow, with its warnings shown. Raises UsageError if it cannot run."""
    from ppl import api

    report = api.check(arguments.workflow, **keywords(arguments))
    report.require_translatable()
    for warning in report.warnings:
        print(report.line(warning), file=sys.stderr)
    return report
