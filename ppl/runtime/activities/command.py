"""A shell command with slots for values, which stay text whatever they hold.

A value never becomes part of the script. It is handed to the shell as an argument, and the script
refers to a variable that holds it. The shell does not parse what a variable expands to.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from ppl.runtime.activities.base import ActivityError

# "pattern" is the pattern in "${name%pattern}": inside quotes, but not protected by them.
type Quoting = Literal["bare", "double", "single", "pattern"]
type Guard = Literal["integer", "name", "plain", "plain words", "not code"]

DEFAULT_SHELL = ("/bin/sh", "-c")

_REFERENCES: Mapping[Quoting, str] = {
    "bare": '"${_ppl%d}"',
    "double": "${_ppl%d}",
    "single": "'\"${_ppl%d}\"'",
    "pattern": '"${_ppl%d}"',
}
# Expands to no word. Leaving the slot out instead would turn `> %%a%% b` into `> b`.
_NOTHING = "${_ppl0}"
_BLANKS = re.compile(r"[ \t\n]+")

# What a value must match where something reads it as code, and how to say so.
_GUARDS: Mapping[Guard, tuple[str, str]] = {
    "integer": (r"[ \t\n]*[-+]?[0-9]+[ \t\n]*", "a whole number"),
    "name": (r"[A-Za-z0-9_]+", "a name"),
    "plain": (r"[\w.,:/+=@%-]*", "letters, digits and . , : / + = @ % _ -"),
    "plain words": (r"[\w.,:/+=@% -]*", "letters, digits, spaces and . , : / + = @ % _ -"),
    "not code": (r"[\w.,:/+=-]*|[\w.,:+= -]*", "a plain path or plain words"),
}


def override(mark: str, *ports: str) -> str:
    """The line of an overrides file that marks these ports."""
    keys = [port if re.fullmatch(r"[\w-]+", port, re.ASCII) else f'"{port}"' for port in ports]
    return "ports = { " + ", ".join(f'{key} = "{mark}"' for key in keys) + " }"


@dataclass(frozen=True)
class Items:
    """The value of a list port."""

    items: Sequence[str]
    # Taverna puts a space after each item, and the shell then splits. Otherwise an item is a word.
    spaced: bool

    def __str__(self) -> str:
        return " ".join([*self.items, ""] if self.spaced else self.items)


@dataclass(frozen=True)
class Slot:
    tag: str
    # None pastes the value into the script.
    quoting: Quoting | None = "bare"
    # What white space in a bare value means. Unless it is known, the invocation fails.
    mark: Literal["word", "words"] | None = None
    # False where the shell takes exactly one word, as in an assignment.
    splits: bool = True
    guards: tuple[Guard, ...] = ()
    # In the script of `eval` or `sh -c`: how the scripts around it quote it, from the inside out.
    within: tuple[Quoting, ...] = ()
    # For messages, if it differs from the tag.
    port: str | None = None

    def fields(self, value: str | Items) -> Sequence[str | None]:
        """The words of a value. The outer ones join the text beside the slot. None is no word."""
        fields: Sequence[str | None]
        if self.quoting != "bare":
            fields = (str(value),)
        elif isinstance(value, str):
            fields = self._words(value)
        elif not self.splits:
            fields = (" ".join(value.items),)
        elif value.spaced:
            fields = [*(word for item in value.items for word in self._words(item)), None]
        elif self.mark == "words":
            fields = self._words(str(value))
        else:
            fields = value.items or (None,)
        for field in fields:
            if field is not None:
                self._check(field)
        return fields

    def _words(self, value: str) -> Sequence[str | None]:
        value = value.rstrip("\n")
        if self.mark == "words" and self.splits:
            return [word or None for word in _BLANKS.split(value)]
        if self.mark is None and _BLANKS.search(value):
            raise ActivityError(
                f"{value!r:.200} holds white space and %%{self.tag}%% is not in quotes, so it "
                f"could be one argument or several. Say which in an overrides file: "
                f'{self._override("word")}, or "words", or "shell".'
            )
        return (value or None,)

    def _check(self, field: str) -> None:
        if "\0" in field:
            raise ActivityError(
                f"The value of %%{self.tag}%% holds a NUL character, which no command can take. "
                "Pass it in a file or on standard input."
            )
        for guard in self.guards:
            pattern, allowed = _GUARDS[guard]
            if not re.fullmatch(pattern, field):
                raise ActivityError(
                    f"{field!r:.200} would be read as code at %%{self.tag}%%, which takes only "
                    f"{allowed}. If you trust the data, say so in an overrides file: "
                    f"{self._override('word' if guard == 'not code' else 'shell')}."
                )

    def _override(self, mark: str) -> str:
        return override(mark, self.port or self.tag)


type Template = tuple[str | Slot, ...]


@dataclass(frozen=True)
class Command:
    script: Template
    shell: tuple[str, ...] = DEFAULT_SHELL
    # The program and its arguments, if the script is no more than that and so needs no shell.
    words: tuple[Template, ...] = ()
    # A file that every call overwrites, so that calls must not overlap.
    fixed_file: str | None = None

    def through_shell(self, values: Mapping[str, str | Items]) -> list[str]:
        """The arguments that run the script."""
        held: list[str] = []
        exported = False

        def refer(field: str | None, quoting: Quoting) -> str:
            if field is None:
                return _NOTHING
            held.append(field)
            return _REFERENCES[quoting] % len(held)

        script = []
        for part in self.script:
            if isinstance(part, str):
                script.append(part)
                continue
            fields = part.fields(values[part.tag])
            if part.quoting is None:
                script.append(fields[0] or "")
                continue
            text = " ".join([refer(field, part.quoting) for field in fields])
            for quoting in part.within:
                text = refer(text, quoting)
                exported = True
            script.append(text)

        if all(isinstance(part, str) for part in self.script):
            return [*self.shell, "".join(script)]
        variables = "".join([f" _ppl{n}=${{{n}}}" for n in range(1, len(held) + 1)])
        opening = f"set -a; _ppl0={variables}; set +a" if exported else f"_ppl0={variables}"
        return [*self.shell, f"{opening}; set --; {''.join(script)}", self.shell[0], *held]

    def directly(self, values: Mapping[str, str | Items]) -> list[str]:
        """The arguments that the shell would make of `words`."""
        arguments = []
        for template in self.words:
            words: list[str | None] = [None]
            for part in template:
                first, *rest = (part,) if isinstance(part, str) else part.fields(values[part.tag])
                if first is not None:
                    words[-1] = (words[-1] or "") + first
                words += rest
            arguments += [word for word in words if word is not None]
        return arguments
