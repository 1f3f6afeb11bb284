"""Runs a command in a folder of its own, with values as arguments, files and streams."""

import errno
import functools
import itertools
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, cast
lazy import http.client
lazy import urllib.request

from ppl.runtime.activities import processes
from ppl.runtime.activities.base import Activity, ActivityError, Effect, Invoke, Needs, Workspace
from ppl.runtime.activities.command import Command, Items, Slot
from ppl.runtime.values import Error, Value, leaves
lazy from ppl.runtime.execution.layers import convert

UNIQUE_ID = "uniqueID"
# Appended to the tag of a list, it gives the names of the items' files instead of their paths.
NAMES = "_NAMES"

_STDERR_TAIL = 2000
_DOWNLOAD_SECONDS = 60


@dataclass(frozen=True)
class Input:
    """Where the value of a tag comes from, and the form that it takes."""

    tag: str
    # Without a port, the value is the content of `url`, or else `content`.
    port: str | None = None
    content: str = ""
    url: str | None = None
    # The tag becomes the path of a file that holds the value: one named by the tag, or numbered.
    file: Literal["named", "temporary"] | None = None
    # A Python codec, for text in that file. Bytes are written as they are.
    encoding: str = "utf-8"
    # What becomes of a list's items: a file each, one text, one run of bytes, or a word each.
    items: Literal["files", "spaced", "joined", "words"] | None = None


@dataclass(frozen=True)
class Output:
    """A file's content, or that of a stream if there is no path or no such file."""

    path: str | None = None
    stream: Literal["stdout", "stderr"] | None = None


@dataclass(frozen=True, kw_only=True)
class Tool(Activity):
    command: Command
    tags: tuple[Input, ...] = ()
    # The port that feeds standard input.
    stdin: str | None = None
    # One for each output port. A list port takes the lines.
    results: tuple[Output, ...] = ()
    valid_codes: tuple[int, ...] = (0,)
    # Holds the working folders, in place of the run's scratch folder.
    directory: str | None = None
    programs: tuple[str, ...] = ()

    def open(self, workspace: Workspace) -> Invoke:
        return _OpenTool(self, workspace).invoke

    def effects(self) -> Effect:
        effects = Effect.PROCESS | Effect.READS | Effect.WRITES
        if any(tag.url and not tag.url.startswith("file:") for tag in self.tags):
            effects |= Effect.NETWORK
        return effects

    def needs(self) -> Needs:
        return Needs(programs=self.programs)


class _OpenTool:
    def __init__(self, tool: Tool, workspace: Workspace) -> None:
        self.tool = tool
        self.workspace = workspace
        self.ports = [port.name for port in tool.inputs]
        self.downloads: dict[str, bytes] = {}
        self.wants_id = any(
            isinstance(part, Slot) and part.tag == UNIQUE_ID for part in tool.command.script
        )
        self.program = _locate(str(tool.command.words[0][0])) if tool.command.words else None
        self.environment = dict(os.environb)
        streams = {output.stream for output in tool.results}
        # A child in the background could write its file late, into the folder of another call.
        self.streams_only = all(output.path is None for output in tool.results)
        self.start = functools.partial(
            processes.run,
            keep_stdout="stdout" in streams,
            keep_stderr="stderr" in streams,
            time_limit=workspace.time_limit,
        )

    def invoke(self, *arguments: Value) -> Sequence[Value]:
        ports = dict(zip(self.ports, arguments, strict=True))
        stdin = _stream(ports[self.tool.stdin]) if self.tool.stdin else b""
        try:
            folder = self.workspace.new_folder(self.tool.directory)
            finished = self._run(self._tag_values(ports, folder), folder, stdin)
        except OSError as error:
            if error.errno == errno.E2BIG:
                raise ActivityError(
                    "The command and its values are longer than the system allows. "
                    "Pass large values in a file or on standard input."
                ) from error
            raise ActivityError(f"The tool could not be started: {error}") from error
        name = folder.name.encode()
        if self.streams_only and name not in finished.stdout and name not in finished.stderr:
            self.workspace.reuse_folder(self.tool.directory)
        if finished.exit_code not in self.tool.valid_codes:
            raise self._failure(finished, arguments)
        return [
            _result(output, port.depth, folder, finished)
            for output, port in zip(self.tool.results, self.tool.outputs, strict=True)
        ]

    def _tag_values(self, ports: Mapping[str, Value], folder: Path) -> dict[str, str | Items]:
        values: dict[str, str | Items] = {}
        temporary = (folder / f"tempfile.{number}.tmp" for number in itertools.count())
        for source in self.tool.tags:
            value = self._static(source) if source.port is None else ports[source.port]
            for tag, content in _contents(source, value, temporary):
                if source.file:
                    path = folder / tag if source.file == "named" else next(temporary)
                    path.write_bytes(self._encoded(content, source.encoding))
                    values[tag] = str(path)
                elif isinstance(content, bytes):
                    values[tag] = str(convert(content, "text", self.workspace.counts))
                else:
                    values[tag] = content
        if self.wants_id:
            # A counter, as in Taverna, would repeat itself on every worker and after a resume.
            values[UNIQUE_ID] = str(int.from_bytes(os.urandom(8)) >> 1)
        return values

    def _static(self, source: Input) -> str | bytes:
        if source.url is None:
            return source.content
        if source.url not in self.downloads:
            self.downloads[source.url] = _download(source.url, self.workspace.time_limit)
        return self.downloads[source.url]

    def _encoded(self, content: str | bytes | Items, encoding: str) -> bytes:
        if isinstance(content, bytes):
            return content
        text = str(content)
        if encoding == "utf-16":
            # Java's is big-endian on every machine.
            text, encoding = text and f"\ufeff{text}", "utf-16-be"
        try:
            return text.encode(encoding)
        except UnicodeEncodeError:
            self.workspace.counts["tool_files_with_unencodable_text"] += 1
            return text.encode(encoding, "replace")

    def _run(
        self, values: Mapping[str, str | Items], folder: Path, stdin: bytes
    ) -> processes.Finished:
        command = self.tool.command
        if self.program:
            # If it does not start, the shell either explains why, or runs it as a script.
            with suppress(OSError):
                return self.start(
                    _arguments(command.directly(values)),
                    folder,
                    stdin=stdin,
                    program=self.program,
                    environment={**self.environment, b"PWD": bytes(folder)},
                )
        return self.start(_arguments(command.through_shell(values)), folder, stdin=stdin)

    def _failure(self, finished: processes.Finished, arguments: Sequence[Value]) -> ActivityError:
        stderr = finished.stderr[-_STDERR_TAIL:].decode(errors="replace")
        if finished.exit_code is None:
            reason = f"Ended at the time limit of {self.workspace.time_limit:g} s"
        else:
            reason = f"Invalid exit code {finished.exit_code}"
        paths = (program for program in self.tool.programs if "/" in program)
        if relative := next(filter(_is_relative_file, [*paths, *arguments]), None):
            reason += f" (each call has a new folder, so give {relative!r} as an absolute path)"
        if stderr.strip():
            reason += f": {stderr.strip()}"
        return ActivityError(reason, exit_code=finished.exit_code, stderr=stderr)


def _locate(program: str) -> str | None:
    """None if the answer depends on the working folder, which is new for each call."""
    if not all(map(os.path.isabs, [program] if "/" in program else os.get_exec_path())):
        return None
    return shutil.which(program)


def _is_relative_file(value: Value) -> bool:
    return isinstance(value, str) and not value.startswith("/") and os.path.isfile(value)  # noqa: PTH113


def _arguments(texts: list[str]) -> list[bytes]:
    return [text.encode(errors="replace") for text in texts]


def _contents(
    source: Input, value: Value, temporary: Iterator[Path]
) -> list[tuple[str, str | bytes | Items]]:
    """The tags that an input defines, with what each holds before it is put in a file."""
    match source.items:
        case None:
            return [(source.tag, cast("str | bytes", value))]
        case "joined":
            return [(source.tag, b"".join(map(_bytes, _leaves(value))))]
        case "spaced" | "words":
            texts = cast("list[str]", _leaves(value))
            return [(source.tag, Items(texts, spaced=source.items == "spaced"))]
    paths = []
    for item in _leaves(value):
        paths.append(next(temporary))
        paths[-1].write_bytes(_bytes(item))
    lists = {source.tag: [*map(str, paths)], source.tag + NAMES: [path.name for path in paths]}
    return [
        (tag, "".join(f"{line}\n" for line in lines) if source.file else Items(lines, spaced=True))
        for tag, lines in lists.items()
    ]


def _leaves(value: Value) -> list[str | bytes]:
    return cast("list[str | bytes]", list(leaves(value)))


def _bytes(leaf: str | bytes) -> bytes:
    return leaf if isinstance(leaf, bytes) else leaf.encode(errors="replace")


def _stream(value: Value) -> bytes:
    ending = b"\n" if isinstance(value, list) else b""
    return b"".join(_bytes(leaf) + ending for leaf in _leaves(value))


def _result(output: Output, depth: int, folder: Path, finished: processes.Finished) -> Value:
    content = None
    if output.stream:
        content = finished.stdout if output.stream == "stdout" else finished.stderr
    if output.path is not None:
        try:
            # Taverna looks under the folder even for an absolute path.
            content = Path(f"{folder}/{output.path}").read_bytes()
        except OSError as error:
            if content is None or not isinstance(error, FileNotFoundError):
                return Error(f"No result in the file '{output.path}': {error.strerror}")
    assert content is not None
    if depth == 0:
        return content
    lines = content.replace(b"\r\n", b"\n").split(b"\n")
    return [*(lines if lines[-1] else lines[:-1])]


def _download(url: str, time_limit: float | None) -> bytes:
    try:
        with urllib.request.urlopen(url, timeout=time_limit or _DOWNLOAD_SECONDS) as response:
            return cast(bytes, response.read())
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise ActivityError(f"The tool's input {url} could not be read: {error}") from error
