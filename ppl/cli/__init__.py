"""The `ppl` command. Each subcommand is a module with `configure` and `execute`."""

import sys
from typing import NoReturn

from ppl.cli import check, completion, doctor, explain, run, translate
from ppl.runtime import __version__
from ppl.runtime.command import exit_with
from ppl.runtime.parser import Parser

_EXAMPLES = """\
examples:
  ppl check workflows/
  ppl explain demonstration.t2flow --format html > demonstration.html
  ppl run demonstration.t2flow -i Input='cut here'
  ppl translate demonstration.t2flow --target spark --out job

`ppl COMMAND --help` has each command's options and more examples.
Running a workflow executes its scripts and commands.
"""


def _parser() -> Parser:
    parser = Parser(
        prog="ppl", description="Check, translate and run Taverna workflows.", epilog=_EXAMPLES
    )
    parser.add_argument("-V", "--version", action="version", version=f"ppl {__version__}")
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND")
    for module in (check, translate, run, explain, doctor, completion):
        summary, _, examples = (module.__doc__ or "").partition("\n\n")
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(name, help=summary, description=summary, epilog=examples)
        module.configure(command)
        command.set_defaults(execute=module.execute)
    parser.set_defaults(parser=parser, commands=commands.choices.values(), words=sys.argv[2:])
    return parser


def main() -> NoReturn:
    parser = _parser()
    arguments = parser.parse_args()
    if arguments.command is None:
        parser.exit(2, parser.format_help())
    # A message may quote a name that the terminal's encoding lacks.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    exit_with(lambda: int(arguments.execute(arguments)))
