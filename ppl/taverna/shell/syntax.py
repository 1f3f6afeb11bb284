"""What the scanner finds in a script: a flat list of simple commands, and how tags are quoted.

Each occurrence of a tag is one character here, a *marker*, which the script does not otherwise
hold. It thus keeps its identity when quotes are removed and the rest is scanned again.
"""

import re
from dataclasses import dataclass, field

from ppl.runtime.activities.command import Quoting

# Stands in a word's text for whatever an expansion gives.
EXPANSION = "\0"
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(?:\[(.*?)\])?\+?=", re.S)
DECLARATIONS = frozenset({"declare", "export", "local", "readonly", "typeset"})

# fmt: off
BUILTINS = frozenset({
    ".", ":", "[", "[[", "alias", "bg", "break", "builtin", "cd", "chdir", "command", "continue",
    "declare", "echo", "eval", "exec", "exit", "export", "false", "fc", "fg", "for", "getopts",
    "hash", "jobs", "kill", "let", "local", "mapfile", "popd", "printf", "pushd", "pwd", "read",
    "readarray", "readonly", "return", "select", "set", "shift", "shopt", "source", "test", "time",
    "times", "trap", "true", "type", "typeset", "ulimit", "umask", "unalias", "unset", "wait",
})
# fmt: on


@dataclass(eq=False)
class Word:
    # Without its quotes.
    text: str = ""
    # The markers, variables and command substitutions whose values become part of it.
    markers: list[str] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)
    substitutions: list[Simple] = field(default_factory=list)
    # False if the shell would make anything else of it than `text`, as with `*` or `~`.
    exact: bool = True

    @property
    def literal(self) -> bool:
        return not self.markers and EXPANSION not in self.text

    def absorb(self, other: Word) -> None:
        self.markers += other.markers
        self.variables += other.variables
        self.substitutions += other.substitutions


@dataclass(eq=False)
class Simple:
    assignments: list[Word] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)
    # Each with its operator. A here-document's word is its body.
    redirections: list[tuple[str, Word]] = field(default_factory=list)
    # The commands before and after it in a pipeline.
    feeder: Simple | None = None
    piped: bool = False

    @property
    def name(self) -> str:
        return self.words[0].text.rpartition("/")[2] if self.words else ""

    def redirected(self, *operators: str) -> list[Word]:
        return [word for operator, word in self.redirections if operator in operators]


@dataclass(frozen=True)
class Use:
    quoting: Quoting
    splits: bool = False
    # In a here-document whose delimiter was quoted, and is no longer.
    unsealed: bool = False


@dataclass
class Script:
    # Changed where no variable could otherwise be expanded at a marker.
    text: str = ""
    # A marker in a comment has none.
    uses: dict[str, Use] = field(default_factory=dict)
    # Those in substitutions too. `for NAME in WORDS` and `[[ WORDS ]]` count as commands.
    commands: list[Simple] = field(default_factory=list)
    functions: set[str] = field(default_factory=set)
    arithmetic: list[Word] = field(default_factory=list)
    # Markers that are part of a variable's name or of a here-document's delimiter.
    names: list[str] = field(default_factory=list)
    # Whether it has any keyword, or any operator but `;`.
    compound: bool = False


class ShellSyntaxError(ValueError):
    pass
