"""Finds the tags whose values something would read as code.

A value is followed through variables, through functions' arguments, and through commands that only
repeat their input, such as `echo`, into pipes and files. The order of the commands is ignored.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field

from ppl.runtime.activities.command import Guard
from ppl.taverna.shell.scanner import scan
from ppl.taverna.shell.syntax import (
    ASSIGNMENT,
    BUILTINS,
    DECLARATIONS,
    EXPANSION,
    Script,
    ShellSyntaxError,
    Simple,
    Use,
    Word,
)

SHELLS = frozenset({"sh", "ash", "bash", "dash", "ksh", "mksh", "zsh"})
_OTHER_SHELLS = frozenset({"csh", "tcsh", "fish"})
# These run the command that follows them. The first kind passes our variables on to it.
_LOCAL_WRAPPERS = frozenset(
    {"builtin", "command", "exec", "nice", "nohup", "setsid", "stdbuf", "time", "timeout", "xargs"}
)
_WRAPPERS = _LOCAL_WRAPPERS | {"env", "sudo"}
_WRAPPER_ARGUMENT = re.compile(r"[-\d{]|\w+=")
# These hand their arguments, or those after an option, to a shell.
_SHELL_CALLERS = frozenset({"alias", "parallel", "rsh", "sg", "ssh", "trap", "watch"})
_SHELL_OPTIONS = {
    **dict.fromkeys(["flock", "runuser", "script", "su"], "-c|--command"),
    **dict.fromkeys(["mapfile", "readarray"], "-C"),
    "compgen": "-[CW]",
    "env": "-S|--split-string",
    "sbatch": "--wrap",
}
_SHELL_READERS = frozenset({"at", "batch", "bsub", "parallel", "qsub", "sbatch", "ssh", "su"})
_REPEATERS = frozenset({"cat", "echo", "printf", "tee"})
_COMPARISONS = frozenset({"-eq", "-ne", "-lt", "-le", "-gt", "-ge"})
_EVALUATED_VARIABLES = ("BASH_ENV", "ENV", "PS4")
_INTEGER_VARIABLES = ("OPTIND", "RANDOM", "SECONDS")
# Interpreters of other languages, and the option that their code follows.
_INTERPRETERS = {
    r"python[\d.]*|pypy\d*": r"-\w*c",
    r"perl|ruby": r"-\w*[eE]",
    r"node|R|Rscript|julia|lua|groovy|gnuplot": r"-e|--eval",
    r"octave": r"--eval",
    r"php": r"-r",
    r"[gmn]?awk|g?sed": r"-\w*e|--expression|--source",
}
_ARGUMENTS = "@"


@dataclass(frozen=True)
class Reading:
    # Such as "eval" or "arithmetic".
    reader: str
    # What makes a value harmless there. None if it can reach the inner script as a variable.
    guard: Guard | None


@dataclass
class Analysis:
    script: Script
    # For each marker: how it is quoted, from the outermost script inwards.
    uses: dict[str, list[Use]] = field(default_factory=dict)
    readings: dict[str, list[Reading]] = field(default_factory=lambda: defaultdict(list))
    # Including those of inner scripts, and without wrappers such as `nice`.
    commands: list[Simple] = field(default_factory=list)
    programs: list[str] = field(default_factory=list)


def analyse(text: str, markers: Set[str]) -> Analysis:
    """Raises ShellSyntaxError."""
    script = scan(text, markers)
    analyser = _Analyser(Analysis(script), markers)
    try:
        analyser.add_script(script)
        return analyser.finish()
    except RecursionError:
        raise ShellSyntaxError("it is nested too deeply") from None


class _Analyser:
    def __init__(self, analysis: Analysis, markers: Set[str]) -> None:
        self.analysis = analysis
        self.markers = markers
        self.functions: set[str] = set()
        # What may be stored in each variable, and in each file (under "/" and its name).
        self.stores: dict[str, list[Word]] = defaultdict(list)
        self.read: list[tuple[Word, Reading]] = []
        self._read(map(_variable, _EVALUATED_VARIABLES), "the shell")
        self._read(map(_variable, _INTEGER_VARIABLES), "arithmetic", "integer")

    def add_script(self, script: Script) -> None:
        self.functions |= script.functions
        for marker, use in script.uses.items():
            self.analysis.uses.setdefault(marker, []).append(use)
        self._read([Word(markers=script.names)], "the shell, as a name", "name")
        self._read_arithmetic(script.arithmetic)
        for command in script.commands:
            self._add_command(command)

    def finish(self) -> Analysis:
        for word, reading in self.read:
            for marker in self._sources(word):
                self.analysis.readings[marker].append(reading)
        return self.analysis

    def _sources(self, word: Word) -> set[str]:
        """The markers whose values may end up in a word."""
        markers: set[str] = set()
        seen, waiting = {word}, [word]
        while waiting:
            current = waiting.pop()
            markers.update(current.markers)
            inner = {part for command in current.substitutions for part in _output(command)}
            for name in current.variables:
                inner.update(self.stores[_ARGUMENTS if name.isdigit() or name == "*" else name])
            waiting += inner - seen
            seen |= inner
        return markers

    def _read(self, words: Iterable[Word], reader: str, guard: Guard = "plain") -> None:
        self.read += [(word, Reading(reader, guard)) for word in words]

    def _read_arithmetic(self, words: Iterable[Word]) -> None:
        for word in words:
            names = Word(variables=re.findall(r"[A-Za-z_]\w*", word.text))
            self._read([word, names], "arithmetic", "integer")

    def _read_script(self, words: Sequence[Word], reader: str, *, local: bool) -> None:
        """A script that is written out in full and sees our variables can take any value."""
        text = " ".join(word.text for word in words)
        markers = [marker for word in words for marker in word.markers]
        with suppress(ShellSyntaxError):
            script = scan(text, self.markers)
            unchanged = script.text == text and script.uses.keys() >= set(markers)
            if local and unchanged and EXPANSION not in text:
                for marker in markers:
                    self.analysis.readings[marker].append(Reading(reader, None))
                self.add_script(script)
                return
            # It may still evaluate its arguments. Its programs may be on another machine.
            programs = self.analysis.programs[:]
            self.add_script(
                scan(text.translate(dict.fromkeys(map(ord, markers), EXPANSION)), set())
            )
            self.analysis.programs = programs
        self._read(words, reader)

    def _add_command(self, command: Simple) -> None:
        self._assign(command.assignments)
        for target in command.redirected(">", ">>", ">|"):
            self.stores[_file_key(target)] += _output(command)
        # Bash expands this word a second time unless it is a number.
        self._read(command.redirected(">&"), "the redirection >&")
        local = True
        while command.words:
            self._add_program(command)
            self._add_options(command)
            if command.name not in _WRAPPERS or _texts(command)[1:2] in (["-v"], ["-V"]):
                self.analysis.commands.append(command)
                self._add_stores(command)
                self._add_builtin(command)
                self._add_shell(command, local=local)
                self._add_interpreter(command)
                return
            local &= command.name in _LOCAL_WRAPPERS
            words = command.words[1:]
            while words and _WRAPPER_ARGUMENT.match(words[0].text):
                self._assign([words.pop(0)])
            command = Simple([], words, command.redirections, command.feeder, command.piped)

    def _add_program(self, command: Simple) -> None:
        program = command.words[0]
        in_folder = "/" in program.text and not program.text.startswith(("/", "~"))
        internal = program.text in BUILTINS or program.text in self.functions
        if program.literal and program.text and not in_folder and not internal:
            self.analysis.programs.append(program.text)
        if "/" in program.text or not program.literal:
            self._read([_file(program)], "a script that the command writes")

    def _assign(self, words: Iterable[Word]) -> None:
        for word in words:
            if match := ASSIGNMENT.match(word.text):
                self.stores[match[1]].append(word)

    def _add_stores(self, command: Simple) -> None:
        name, arguments = command.name, command.words[1:]
        if name in DECLARATIONS:
            self._assign(arguments)
        elif name in ("for", "select") and arguments:
            self.stores[arguments[0].text] += arguments[2:] or [_variable(_ARGUMENTS)]
        elif name == "set" or name in self.functions:
            self.stores[_ARGUMENTS] += arguments
        elif name in ("read", "mapfile", "readarray"):
            for variable in [*_texts(command)[1:], "REPLY", "MAPFILE"]:
                self.stores[variable] += _input(command)
        elif name == "tee":
            for target in arguments:
                self.stores[_file_key(target)] += _input(command)
        elif name == "printf":
            for target in _after("-v", command):
                self.stores[target.text] += arguments

    def _add_builtin(self, command: Simple) -> None:
        """All but `eval` are bash's, which evaluates the subscript in any variable's name."""
        name, arguments = command.name, command.words[1:]
        if name == "eval":
            self._read_script(arguments, "eval", local=True)
        elif name == "let":
            self._read_arithmetic(arguments)
        elif name in ("read", "unset", "mapfile", "readarray"):
            settings = _after("-[dinNptu]", command)
            self._read([word for word in arguments if word not in settings], name)
        elif name in ("[", "[[", "test", "printf"):
            self._read(_after("-v", command), f"{name} -v")
            if name == "printf" and len(arguments) > 1 and arguments[0].text in self.markers:
                self._read(arguments[:1], "printf, as its options")
            for position, word in enumerate(arguments):
                if name == "[[" and word.text in _COMPARISONS:
                    self._read_arithmetic(arguments[max(position - 1, 0) : position + 2])
        elif name in DECLARATIONS:
            options = "".join(word.text for word in arguments if word.text.startswith("-"))
            for word in arguments:
                match = ASSIGNMENT.match(word.text)
                if "i" in options:
                    self._read_arithmetic([_variable(match[1] if match else word.text)])
                elif "n" in options or not match:
                    self._read([word], name)
                elif set(options) & set("aA") and word.text[match.end() :]:
                    self._read([word], f"{name} -a")

    def _add_options(self, command: Simple) -> None:
        if option := _SHELL_OPTIONS.get(command.name):
            self._read(_after(option, command), command.name)
        elif command.name == "xargs":
            names = [text.rpartition("/")[2] for text in _texts(command)]
            if SHELLS & set(names) and any(re.match("-[Ii]|--replace", name) for name in names):
                self._read(_input(command), "xargs, into a script")

    def _add_shell(self, command: Simple, *, local: bool) -> None:
        name = command.name
        if name in (".", "source"):
            self._read_files(command.words[1:2], command, name)
        # A shell may follow any program that starts others, such as `find` or `docker`.
        for position, word in enumerate(command.words):
            program = word.text.rpartition("/")[2]
            if position and name in BUILTINS:
                break
            if program in _SHELL_CALLERS and (not position or program == "ssh"):
                self._read(command.words[position + 1 :], program)
            if program in SHELLS | _OTHER_SHELLS or {"SHELL", "BASH"} & set(word.variables):
                sees_variables = local and program in SHELLS and (not position or name == "find")
                self._add_shell_call(command, position, local=sees_variables)
        if name in _SHELL_READERS:
            self._read(_input(command), name)
            self._read(map(_file, command.words[1:]), name)

    def _add_shell_call(self, command: Simple, position: int, *, local: bool) -> None:
        shell = command.words[position].text.rpartition("/")[2].strip(EXPANSION) or "$SHELL"
        operands, options = command.words[position + 1 :], ""
        while operands and operands[0].text.startswith(("-", "+")):
            option = operands[0].text
            options += "" if option.startswith("--") else option
            operands = operands[2 if re.fullmatch(r"[-+]\w*[oO]", option) else 1 :]
        if "c" in options:
            self.stores[_ARGUMENTS] += operands[1:]
            self._read_script(operands[:1], f"{shell} -c", local=local)
        elif operands and "s" not in options:
            self._read_files(operands[:1], command, shell)
        elif documents := command.redirected("<<", "<<-", "<<<"):
            self.stores[_ARGUMENTS] += operands
            self._read_script(documents[-1:], shell, local=local)
        elif not position or not operands:
            self._read(_input(command), shell)

    def _read_files(self, paths: Sequence[Word], command: Simple, reader: str) -> None:
        for path in paths:
            self._read([_file(path), Word(substitutions=path.substitutions)], reader)
            if path.text in ("/dev/stdin", "/dev/fd/0"):
                self._read(_input(command), reader)

    def _add_interpreter(self, command: Simple) -> None:
        name = command.name
        for program, option in _INTERPRETERS.items():
            if re.fullmatch(program, name):
                code = _after(option, command)
                settings = _after("-[vF]", command)
                operands = [
                    word
                    for word in command.words[1:]
                    if not word.text.startswith("-") and word not in settings
                ]
                if name.endswith(("awk", "sed")):
                    files = _after("-f|--file", command)
                    code = [*code, *map(_file, files)] or operands[:1]
                elif not code and (not operands or "-" in _texts(command)):
                    code = _input(command)
                elif not code:
                    code = [_file(operands[0])]
                self._read(code, name, "not code")


def _texts(command: Simple) -> list[str]:
    return [word.text for word in command.words]


def _after(option: str, command: Simple) -> list[Word]:
    """The words that hold an option's values: the next one, or its own, as in `--eval=x`."""
    values = []
    for position, word in enumerate(command.words[1:], 1):
        if re.fullmatch(option, word.text):
            values += command.words[position + 1 : position + 2]
        elif re.match(rf"(?:{option})\W", word.text):
            values.append(word)
    return values


def _variable(name: str) -> Word:
    return Word(variables=[name])


def _file_key(path: Word) -> str:
    return "/" + path.text.rpartition("/")[2].replace(EXPANSION, " ".join(path.variables[-1:]))


def _file(path: Word) -> Word:
    """Stands for the content of a file."""
    return _variable(_file_key(path))


def _input(command: Simple) -> list[Word]:
    return [
        *command.redirected("<<", "<<-", "<<<"),
        *map(_file, command.redirected("<")),
        *(_output(command.feeder) if command.feeder else ()),
    ]


def _output(command: Simple) -> Iterator[Word]:
    """What a command is known to repeat."""
    if command.name in ("echo", "printf"):
        yield from command.words[1:]
    elif command.name in _REPEATERS:
        yield from _input(command)
        if command.name == "cat":
            yield from map(_file, command.words[1:])
