"""What a workflow file says about a tool: an XStream bean in a .t2flow, or JSON in a bundle."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lxml import etree

from ppl.runtime.activities.command import DEFAULT_SHELL

DEFAULT_PREFIX = " ".join(DEFAULT_SHELL)
_LOCAL_MECHANISM = "789663B8-DA91-428A-9F7D-B3F3DA185FD4"


@dataclass(frozen=True)
class InputDescription:
    tag: str
    # A static input has no port, but `content` or a `url`.
    port: str | None = None
    content: str = ""
    url: str | None = None
    file: bool = False
    temp_file: bool = False
    binary: bool = False
    charset: str = "UTF-8"
    force_copy: bool = False
    is_list: bool = False
    concatenate: bool = False


@dataclass(frozen=True)
class Mechanism:
    """Where and how the command is started."""

    # Where it runs, if not on this machine.
    remote: str | None = None
    shell_prefix: str = DEFAULT_PREFIX
    directory: str | None = None


@dataclass(frozen=True)
class Description:
    # None if the file only points into a tool registry.
    command: str | None
    inputs: tuple[InputDescription, ...]
    # Port to path.
    outputs: Mapping[str, str]
    takes_stdin: bool
    valid_codes: tuple[int, ...]
    mechanism: Mechanism


def read_bean(bean: etree._Element) -> Description:
    """Raises ValueError if the bean is damaged."""
    tool = bean.find("useCaseDescription")
    if tool is None:
        return Description(None, (), {}, False, (0,), Mechanism())
    group = bean.find("group")
    return Description(
        command=tool.findtext("command"),
        inputs=(
            *(_input(_fields(fields), port) for port, fields in _entries(tool, "inputs")),
            *(_input(_fields(fields)) for fields in tool.iterfind("static__inputs/*")),
        ),
        outputs={port: fields.findtext("path", "") for port, fields in _entries(tool, "outputs")},
        takes_stdin=_flag(tool.findtext("includeStdIn")),
        valid_codes=tuple(int(code.text or "") for code in tool.iterfind("validReturnCodes/int"))
        or (0,),
        mechanism=_mechanism(_fields(bean if group is None else group)),
    )


def read_json(configuration: Mapping[str, Any]) -> Description:
    """Raises ValueError if the configuration is damaged."""
    try:
        tool = configuration.get("toolDescription") or {}
        return Description(
            command=None if tool.get("command") is None else str(tool["command"]),
            inputs=(
                *(_input(entry["input"], str(entry["port"])) for entry in tool.get("inputs", ())),
                *(_input(fields) for fields in tool.get("staticInputs", ())),
            ),
            outputs={
                str(entry["port"]): str(entry["output"]["path"])
                for entry in tool.get("outputs", ())
            },
            takes_stdin=_flag(tool.get("includeStdIn")),
            valid_codes=tuple(map(int, tool.get("validReturnCodes") or (0,))),
            mechanism=_mechanism(configuration.get("invocationGroup") or configuration),
        )
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError(f"a field is missing or of the wrong type ({error})") from error


def _entries(tool: etree._Element, name: str) -> list[tuple[str, etree._Element]]:
    entries = []
    for entry in tool.iterfind(f"{name}/entry"):
        match entry.findall("*"):
            case [port, fields]:
                entries.append((port.text or "", fields))
            case _:
                raise ValueError(f"an entry of its {name} is not a port name and a description")
    return entries


def _fields(element: etree._Element) -> dict[str, str]:
    return {child.tag: child.text or "" for child in element.iterfind("*")}


def _flag(value: object) -> bool:
    return str(value).strip().lower() in ("true", "1")


def _input(fields: Mapping[str, Any], port: str | None = None) -> InputDescription:
    return InputDescription(
        tag=str(fields.get("tag") or port or ""),
        port=port,
        content=str(fields.get("content") or ""),
        url=str(fields.get("url") or "").strip() or None,
        file=_flag(fields.get("file")),
        temp_file=_flag(fields.get("tempFile")),
        binary=_flag(fields.get("binary")),
        charset=str(fields.get("charsetName") or "").strip() or "UTF-8",
        force_copy=_flag(fields.get("forceCopy")),
        is_list=_flag(fields.get("list")),
        concatenate=_flag(fields.get("concatenate")),
    )


def _mechanism(fields: Mapping[str, Any]) -> Mechanism:
    details = str(fields.get("mechanismXML") or "").strip() or "<none/>"
    parser = etree.XMLParser(resolve_entities=False, encoding="utf-8")
    try:
        root = etree.fromstring(details.encode(), parser)
    except etree.XMLSyntaxError as error:
        raise ValueError(f"its mechanismXML is not well-formed ({error.msg})") from error
    kind = str(fields.get("mechanismType") or "").strip()
    if kind not in ("", _LOCAL_MECHANISM):
        host = root.findtext("sshNode/host")
        name = fields.get("mechanismName") or kind
        return Mechanism(remote=f"over ssh on {host}" if host else f"through '{name}'")
    return Mechanism(
        shell_prefix=root.findtext("shellPrefix", DEFAULT_PREFIX).strip(),
        directory=root.findtext("directory") or None,
    )
