"""Turns a command with `%%tags%%` into the runtime's `Command`, or says why that is not safe."""

import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from ppl.runtime.activities.command import DEFAULT_SHELL, Command, Guard, Slot, Template, override
from ppl.taverna import limits
from ppl.taverna.services.base import Site
from ppl.taverna.shell import hazards
from ppl.taverna.shell.evaluation import SHELLS, Analysis, Reading, analyse
from ppl.taverna.shell.fixed_files import fixed_file, fixed_file_warning
from ppl.taverna.shell.scanner import scan
from ppl.taverna.shell.syntax import BUILTINS, Script, ShellSyntaxError

# Unicode's private planes.
_MARKER_CODES = range(0xF0000, 0x110000)


@dataclass(frozen=True)
class Tag:
    name: str
    port: str | None = None
    mark: Literal["word", "words", "shell"] | None = None
    # The author's own text, which is pasted.
    constant: str | None = None
    # False for the paths and numbers that the activity makes up.
    is_data: bool = True


def compile_command(
    text: str, prefix: str, tags: Iterable[Tag], site: Site
) -> tuple[Command, tuple[str, ...]]:
    """The command, and the programs that it calls. `prefix` is what Taverna puts before it."""
    named = {tag.name: tag for tag in tags}
    pasted = sum(
        len(t.constant) * text.count(f"%%{t.name}%%") for t in named.values() if t.constant
    )
    limits.enforce(len(text) + pasted, limits.CODE, "The length of a command", site.position)
    text, markers = _mark(text, named)
    if "\0" in text + prefix:
        raise site.blocked("tool-syntax", "The command holds a NUL character.", "Remove it.")
    launcher = tuple(prefix.split())
    shell = launcher if _is_shell(launcher) else DEFAULT_SHELL
    if shell != launcher:
        text = _launch(launcher, text, markers)
    try:
        analysis = analyse(text, markers.keys())
    except ShellSyntaxError as error:
        return Command(_unanalysed(text, markers, error, site), shell), ()

    if launcher and shell != launcher:
        for marker in markers:
            analysis.readings[marker] = analysis.readings[marker] or [Reading(prefix, "plain")]
    data = {marker: tag for marker, tag in markers.items() if tag.is_data and tag.mark is None}
    _refuse_evaluated(analysis, data, site)
    hazards.warn(analysis, {marker: tag.name for marker, tag in data.items()}, site)

    slots = {
        marker: _slot(marker, tag, analysis, pastes=shell == launcher)
        for marker, tag in markers.items()
    }
    needs_shell = shell != DEFAULT_SHELL or any(
        isinstance(slot, Slot) and (slot.quoting is None or slot.within) for slot in slots.values()
    )
    words = [] if needs_shell else _program_call(analysis.script)
    command = Command(
        _template(analysis.script.text, slots),
        shell,
        tuple(_template(word, slots) for word in words),
        fixed_file(analysis),
    )
    if command.fixed_file:
        cause = f"Every call overwrites {command.fixed_file}"
        site.warn("tool-fixed-file", *fixed_file_warning(cause))
    programs = [*(shell[:1] if shell != DEFAULT_SHELL else ()), *analysis.programs]
    return command, tuple(dict.fromkeys(programs))


def _mark(text: str, tags: Mapping[str, Tag]) -> tuple[str, dict[str, Tag]]:
    """Pastes the constants, and puts a marker in place of every other tag."""
    if not tags:
        return text, {}
    taken = set(text).union(*(tag.constant or "" for tag in tags.values()))
    unused = (marker for marker in map(chr, _MARKER_CODES) if marker not in taken)
    markers: dict[str, Tag] = {}

    def place_marker(match: re.Match[str]) -> str:
        markers[marker := next(unused)] = tags[match[1]]
        return marker

    text = re.sub(f"%%({'|'.join(map(re.escape, tags))})%%", place_marker, text)
    constants = {m: tag.constant for m, tag in markers.items() if tag.constant is not None}
    if any("\n" in constant for constant in constants.values()):
        # Its second line would otherwise step out of a comment.
        for marker in _commented(text, markers) & constants.keys():
            constants[marker] = f"%%{markers[marker].name}%%"
    text = text.translate({ord(marker): constant for marker, constant in constants.items()})
    return text, {marker: tag for marker, tag in markers.items() if marker not in constants}


def _commented(text: str, markers: Mapping[str, Tag]) -> set[str]:
    try:
        return markers.keys() - scan(text, markers.keys()).uses.keys()
    except ShellSyntaxError:
        return set()


def _is_shell(launcher: tuple[str, ...]) -> bool:
    names = {word.rpartition("/")[2] for word in launcher}
    return bool(names & SHELLS and "ssh" not in names and re.fullmatch(r"-\w*c", launcher[-1]))


def _launch(launcher: tuple[str, ...], text: str, markers: Mapping[str, Tag]) -> str:
    """The script that does what Taverna does when the prefix is no shell."""
    if launcher:
        return shlex.join(["exec", *launcher, text])
    words = [
        "".join(part if part in markers else shlex.quote(part) for part in _split(word, markers))
        for word in text.rstrip(" ").split(" ")
    ]
    return " ".join(["exec", *(word or "''" for word in words)])


def _unanalysed(
    text: str, markers: Mapping[str, Tag], error: ShellSyntaxError, site: Site
) -> Template:
    reason = f"The command is not valid shell syntax: {error}."
    for tag in markers.values():
        if tag.is_data and tag.mark != "shell":
            raise site.blocked(
                "tool-syntax",
                f"{reason} So the value of %%{tag.name}%% cannot be kept from running as code.",
                f"Repair the command, or if you trust the data, set for this processor, in an "
                f"overrides file, {override('shell', tag.port or tag.name)}.",
            )
    if not any(tag.mark == "shell" for tag in markers.values()):
        site.warn("tool-syntax", reason, "Repair it, or the shell is likely to refuse it.")
    return _template(text, {marker: Slot(tag.name, None) for marker, tag in markers.items()})


def _refuse_evaluated(analysis: Analysis, data: Mapping[str, Tag], site: Site) -> None:
    readers = {
        tag: reading.reader
        for marker, tag in data.items()
        for reading in analysis.readings[marker]
        if reading.guard != "not code"
    }
    if readers:
        found = ", and ".join(f"%%{tag.name}%% by {reader}" for tag, reader in readers.items())
        marks = override("word", *(tag.port or tag.name for tag in readers))
        raise site.blocked(
            "tool-evaluated-tag",
            f"A value would be evaluated as code: {found}.",
            f"For this processor, set {marks} in an overrides file to keep it text, "
            'or "shell" if it is meant to be code.',
        )


def _slot(marker: str, tag: Tag, analysis: Analysis, *, pastes: bool) -> str | Slot:
    uses = analysis.uses.get(marker)
    if not uses:
        return f"%%{tag.name}%%"
    slot = Slot(tag.name, port=tag.port if tag.port != tag.name else None)
    if tag.mark == "shell":
        if pastes and not uses[0].unsealed:
            return replace(slot, quoting=None)
        return replace(slot, quoting=uses[0].quoting, mark="words", splits=uses[0].splits)

    mark = tag.mark or (None if tag.is_data else "word")
    guards: set[Guard] = {reading.guard for reading in analysis.readings[marker] if reading.guard}
    if mark:
        guards.discard("not code")
    if "plain" in guards and (mark == "words" or not tag.is_data):
        guards = guards - {"plain"} | {"plain words"}
    slot = replace(slot, mark=mark, guards=tuple(sorted(guards)))
    if "name" in guards:
        return replace(slot, quoting=None)
    *outer, use = uses
    within = tuple(layer.quoting for layer in reversed(outer))
    return replace(slot, quoting=use.quoting, splits=use.splits, within=within)


def _program_call(script: Script) -> list[str]:
    """The words of a script that does nothing but start one program."""
    if script.compound or len(script.commands) != 1:
        return []
    (command,) = script.commands
    if command.assignments or command.redirections or not all(w.exact for w in command.words):
        return []
    program = command.words[0]
    if program.markers or program.text in BUILTINS:
        return []
    return [word.text for word in command.words]


def _split(text: str, markers: Iterable[str]) -> list[str]:
    characters = "".join(markers)
    parts = re.split(f"([{characters}])", text) if characters else [text]
    return [part for part in parts if part]


def _template(text: str, slots: Mapping[str, str | Slot]) -> Template:
    return tuple(slots.get(part, part) for part in _split(text, slots))
