"""Show how a workflow's processors iterate, and the stages that they are fused into.

example:
  ppl explain demonstration.t2flow
"""

from __future__ import annotations

import argparse

from ppl.cli import reading


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workflow", metavar="WORKFLOW", help="a .t2flow, .wfbundle or .py")
    parser.add_argument("--format", choices=("text",), default="text")
    reading.add_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    from ppl import api

    print(api.explain(arguments.workflow, **reading.keywords(arguments)))
    return 0
