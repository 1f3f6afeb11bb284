"""Finds and opens the files that a user names: paths, folders, globs and fsspec URLs."""

import glob
import os
import re
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO
lazy import lzma

lazy import pyarrow as pa

from ppl.runtime.errors import UsageError
from ppl.runtime.storage import is_url, refuse_empty
lazy from ppl.runtime.remote import RemotePath, locate, url_beside

_MAGIC = {
    "gzip": re.compile(rb"\x1f\x8b"),
    "bz2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)"),
    "xz": re.compile(rb"\xfd7zXZ\x00"),
    "zstd": re.compile(rb"\x28\xb5\x2f\xfd"),
    "lz4": re.compile(rb"\x04\x22\x4d\x18"),
    "zip": re.compile(rb"PK\x03\x04"),
}


@dataclass(frozen=True)
class SourceFile:
    location: str
    # None for a pipe.
    size: int | None
    # Changes when the content does.
    version: str


def open_file(location: str) -> BinaryIO:
    if not is_url(location):
        return open(location, "rb")  # noqa: PTH123
    system, path = locate(location)
    file: BinaryIO = system.open(path, "rb")
    return file


def compression_in(file: BinaryIO) -> str | None:
    file.seek(0)
    head = file.read(10)
    file.seek(0)
    return next((name for name, magic in _MAGIC.items() if magic.match(head)), None)


def compression_of(location: str) -> str | None:
    with open_file(location) as file:
        return compression_in(file)


def decompress(file: BinaryIO, compression: str) -> Any:
    """A stream that reads through every member, and raises if the last is cut short."""
    if compression == "xz":
        return lzma.LZMAFile(file)
    return pa.CompressedInputStream(file, compression)


def _is_hidden(path: str, folder: str) -> bool:
    return any(name.startswith(".") for name in Path(path).relative_to(folder).parts)


def _files_at(path: str) -> Iterator[SourceFile]:
    """Follows links. Paths stay text, which lists a million files several times as fast."""
    status = os.stat(path)  # noqa: PTH116
    if stat.S_ISREG(status.st_mode):
        yield SourceFile(path, status.st_size, str(status.st_mtime_ns))
    elif not stat.S_ISDIR(status.st_mode):
        yield SourceFile(path, None, os.urandom(8).hex())
    else:
        for entry in list(os.scandir(path)):
            if not entry.name.startswith("."):
                yield from _files_at(entry.path)


def _local_files(pattern: str) -> list[SourceFile]:
    # A name that exists is not a glob, whatever characters it has.
    matches = [pattern] if Path(pattern).exists() else glob.glob(pattern, recursive=True)  # noqa: PTH207
    files = (file for match in matches for file in _files_at(str(Path(match).absolute())))
    return list({file.location: file for file in files}.values())


def _remote_files(pattern: str) -> list[SourceFile]:
    system, path = locate(pattern)
    paths: set[str] = set()
    for match in [path] if RemotePath(pattern).exists() else system.glob(path):
        if system.isfile(match):
            paths.add(match)
        else:
            paths.update(name for name in system.find(match) if not _is_hidden(name, match))
    return [
        SourceFile(url_beside(pattern, path), system.size(path), str(system.ukey(path)))
        for path in paths
    ]


def find_files(pattern: str) -> list[SourceFile]:
    """In name order. A folder gives every file beneath it whose name does not start with a dot."""
    refuse_empty(pattern)
    try:
        files = _remote_files(pattern) if is_url(pattern) else _local_files(pattern)
    except (OSError, ImportError, ValueError) as error:
        raise UsageError(f"cannot read {pattern}: {error}") from error
    if not files:
        raise UsageError(f"no file found at {pattern}")
    return sorted(files, key=lambda file: file.location)
