"""The `ppl` command. Each subcommand is a module with `configure` and `execute`."""

from __future__ import annotations

import argparse
import sys
from typing import NoReturn

from ppl.cli import check, doctor, explain, run, translate
from ppl.runtime import __version__
from ppl.runtime.command import exit_with


def main() -> NoReturn:
    parser = argparse.ArgumentParser(
        prog="ppl", description="Check, translate and run Taverna workflows."
    )
    parser.add_argument("--version", action="version", version=f"ppl {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (check, translate, run, explain, doctor):
        summary, _, examples = (module.__doc__ or "").partition("\n\n")
        command = commands.add_parser(
            module.__name__.rpartition(".")[2],
            help=summary,
            description=summary,
            epilog=examples,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        module.configure(command)
        command.set_defaults(execute=module.execute, words=sys.argv[2:])
    arguments = parser.parse_args()
    # A message may quote a name that the terminal's encoding lacks.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    exit_with(lambda: int(arguments.execute(arguments)))
