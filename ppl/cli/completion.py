"""Print a script that makes a shell complete ppl's commands, options and files.

examples:
  eval "$(ppl completion bash)"
  ppl completion zsh > ~/.zfunc/_ppl
  ppl completion fish > ~/.config/fish/completions/ppl.fish
"""

import argparse

lazy import shtab


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish", "tcsh"))


def execute(arguments: argparse.Namespace) -> int:
    for command in arguments.commands:
        for action in command._actions:
            if action.metavar == "DIR":
                action.complete = shtab.DIRECTORY
            elif str(action.metavar).startswith(("FILE", "PATH", "WORKFLOW")):
                action.complete = shtab.FILE
    print(shtab.complete(arguments.parser, arguments.shell))
    return 0
