"""Taverna's tool activity, and the shell command that can stand in for any processor."""

import codecs
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NoReturn

from lxml import etree

from ppl.runtime.activities.base import Activity, Port
from ppl.runtime.activities.tool import NAMES, UNIQUE_ID, Input, Output, Tool
from ppl.taverna.services.base import Service, Site
from ppl.taverna.services.tool_description import (
    DEFAULT_PREFIX,
    Description,
    InputDescription,
    read_bean,
    read_json,
)
from ppl.taverna.shell.template import Tag, compile_command

_STDIN = "STDIN"
_STREAMS = {"STDOUT": Output(stream="stdout"), "STDERR": Output(stream="stderr")}
_UNIQUE_ID = Tag(UNIQUE_ID, is_data=False)
_SPECIAL = re.compile(r"[^\w.,:/+=@%~-]")
_REPLACE = "Repair it, or replace the processor in an overrides file."


def from_bean(bean: etree._Element) -> Service:
    return _read(read_bean, bean)


def from_json(configuration: Mapping[str, Any]) -> Service | None:
    """None if the command is missing, as it is from the bundles that Taverna converted."""
    service = _read(read_json, configuration)
    if isinstance(service, ToolService) and service.description.command is None:
        return None
    return service


def command_stand_in(command: str, site: Site) -> Activity:
    """A shell command with the ports of the processor at `site`."""
    if deep := [port.name for port in site.outputs if port.depth > 1]:
        raise site.blocked(
            "command-output-depth",
            f"A command cannot give the nested lists of the port '{deep[0]}'.",
            "Replace the processor by a Python function instead.",
        )
    tagged = [port for port in site.inputs if f"%%{port.name}%%" in command]
    tags = [
        Tag(port.name, port.name, site.marks.get(port.name), _stand_in_constant(port, site))
        for port in tagged
    ]
    compiled, programs = compile_command(command, DEFAULT_PREFIX, [_UNIQUE_ID, *tags], site)
    files = [port.name for port in site.outputs if port.name not in _STREAMS]
    fallback: Literal["stdout"] | None = "stdout" if len(files) == 1 else None
    return Tool(
        inputs=tuple(
            Port(port.name, port.depth, "text" if port in tagged else "any") for port in site.inputs
        ),
        outputs=site.outputs,
        command=compiled,
        tags=tuple(Input(p.name, p.name, items="words" if p.depth else None) for p in tagged),
        stdin=_STDIN if any(port.name == _STDIN for port in site.inputs) else None,
        results=tuple(_STREAMS.get(p.name) or Output(p.name, fallback) for p in site.outputs),
        programs=programs,
    )


def _stand_in_constant(port: Port, site: Site) -> str | None:
    """The author may not have meant it for a shell, so only plain words are pasted."""
    constant = site.constants.get(port.name)
    if constant is None or port.depth or port.name in site.marks:
        return None
    return None if _SPECIAL.search(constant.replace(" ", "")) else constant


def _read[Source](read: Callable[[Source], Description], source: Source) -> Service:
    try:
        return ToolService(read(source))
    except ValueError as error:
        return DamagedTool(str(error))


@dataclass(frozen=True)
class DamagedTool(Service):
    reason: str
    kind = "tool"

    def build(self, site: Site) -> NoReturn:
        raise site.invalid(
            "tool-configuration",
            f"The tool's configuration cannot be read: {self.reason}.",
            _REPLACE,
        )


@dataclass(frozen=True)
class ToolService(Service):
    description: Description
    kind = "tool"

    def build(self, site: Site) -> Activity:
        tool, mechanism = self.description, self.description.mechanism
        if tool.command is None:
            raise site.blocked(
                "tool-registry",
                "The workflow names a tool in a registry, and does not hold its command.",
                "Give the processor a command in an overrides file.",
            )
        if mechanism.remote and not site.run_locally:
            raise site.blocked(
                "tool-ssh",
                f"The tool runs {mechanism.remote}.",
                "To run it on the workers instead, set local = true for this processor in an "
                "overrides file.",
            )
        self._check_inputs(site)
        tags = [tag for source in tool.inputs for tag in _tags(source, site)]
        command, programs = compile_command(
            _relocated_code(tool.command, site),
            _relocated_code(mechanism.shell_prefix, site),
            [*tags, _UNIQUE_ID],
            site,
        )
        _warn_of_unreplaced_tags(tool, tags, site)

        sources = {source.port: source for source in tool.inputs}
        results = _STREAMS | {port: Output(path) for port, path in tool.outputs.items()}
        outputs = [Port(port.name) for port in site.outputs if port.name in results]
        return Tool(
            inputs=tuple(_port(port, sources.get(port.name)) for port in site.inputs),
            outputs=tuple(outputs),
            command=command,
            tags=tuple(_input(source, site) for source in tool.inputs),
            stdin=_STDIN if tool.takes_stdin and _STDIN in _names(site) else None,
            results=tuple(results[port.name] for port in outputs),
            valid_codes=tool.valid_codes,
            directory=mechanism.directory and site.relocate(mechanism.directory),
            programs=programs,
        )

    def _check_inputs(self, site: Site) -> None:
        for source in self.description.inputs:
            if source.port is not None and source.port not in _names(site):
                raise site.blocked(
                    "tool-input",
                    f"Nothing is linked to the tool's input '{source.port}', so every call fails.",
                    _REPLACE,
                )
            if source.file and ("/" in source.tag or source.tag in ("", ".", "..")):
                raise site.blocked(
                    "tool-input",
                    f"The input file '{source.tag}' is not a name in the tool's own folder.",
                    _REPLACE,
                )


def _relocated_code(code: str, site: Site) -> str:
    """Quoting a new path would not be enough: the author may write `rm -r $folder` further on."""
    moved = site.relocate(code)
    if added := Counter(_SPECIAL.findall(moved)) - Counter(_SPECIAL.findall(code)):
        raise site.blocked(
            "tool-relocation",
            f"A relocated path in the command holds {min(added)!r}, which the shell would act on.",
            "Relocate to a path without it, such as a symbolic link.",
        )
    return moved


def _names(site: Site) -> set[str]:
    return {port.name for port in site.inputs}


def _port(port: Port, source: InputDescription | None) -> Port:
    if source is None:
        return Port(port.name, port.depth, "any")
    depth = int(source.is_list)
    in_file = source.file or source.temp_file
    if (source.is_list and not source.concatenate) or (source.binary and (in_file or depth)):
        return Port(port.name, depth, "bytes")
    # Taverna links to a file that it already has, and so does not encode it anew.
    return Port(port.name, depth, "any" if in_file and not (source.force_copy or depth) else "text")


def _tags(source: InputDescription, site: Site) -> Iterator[Tag]:
    mark = site.marks.get(source.port or source.tag)
    if source.is_list and not source.concatenate:
        yield Tag(source.tag, is_data=False)
        yield Tag(source.tag + NAMES, is_data=False)
    elif source.file or source.temp_file:
        yield Tag(source.tag, is_data=False)
    elif source.port is None and source.url is None:
        yield Tag(source.tag, constant=_relocated_code(source.content, site))
    elif source.port is None or source.is_list or mark:
        yield Tag(source.tag, source.port, mark)
    else:
        yield Tag(source.tag, source.port, constant=site.constants.get(source.port))


def _input(source: InputDescription, site: Site) -> Input:
    items: Literal["files", "spaced", "joined"] | None = None
    if source.is_list:
        items = "files" if not source.concatenate else "joined" if source.binary else "spaced"
    is_text_file = (source.file or source.temp_file) and not source.binary and items != "files"
    return Input(
        tag=source.tag,
        port=source.port,
        content=site.relocate(source.content),
        url=source.url and site.relocate(source.url),
        file="named" if source.file else "temporary" if source.temp_file else None,
        encoding=_codec(source, site) if is_text_file else "utf-8",
        items=items,
    )


def _codec(source: InputDescription, site: Site) -> str:
    name = source.charset.lower().removeprefix("x-")
    try:
        "".encode(name)
    except LookupError, ValueError:
        raise site.blocked(
            "tool-input",
            f"The input '{source.tag}' is to be written in '{source.charset}', an unknown charset.",
            _REPLACE,
        ) from None
    return codecs.lookup(name).name


def _warn_of_unreplaced_tags(tool: Description, tags: list[Tag], site: Site) -> None:
    places = {f"the static input '{source.tag}'": source.content for source in tool.inputs}
    places |= {f"the constant at '{tag.port}'": tag.constant or "" for tag in tags if tag.port}
    places |= {f"the path of the output '{port}'": path for port, path in tool.outputs.items()}
    for place, text in places.items():
        for tag in tags:
            if f"%%{tag.name}%%" in text:
                site.warn(
                    "tool-unreplaced-tag",
                    f"%%{tag.name}%% stays as it is in {place}.",
                    "Tags are replaced only in the command, so pass the value on from there.",
                )
