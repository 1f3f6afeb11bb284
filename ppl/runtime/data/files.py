"""Finds and opens the files that a user names: paths, folders, globs and fsspec URLs."""

from __future__ import annotations

import glob
import os
import re
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from ppl.runtime.errors import UsageError
from ppl.runtime.storage import is_url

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
        return Path(location).open("rb")
    from ppl.runtime.remote import locate

    system, path = locate(location)
    file: BinaryIO = system.open(path, "rb")
    return file


def compression_of(location: str) -> str | None:
    with open_file(location) as file:
        head = file.read(10)
    return next((name for name, magic in _MAGIC.items() if magic.match(head)), None)


def decompress(file: BinaryIO, compression: str) -> Any:
    """A stream that reads through every member, and raises if the last is cut short."""
    if compression == "xz":
        import lzma

        return lzma.LZMAFile(file)
    import pyarrow as pa

    return pa.CompressedInputStream(file, compression)


def _is_hidden(path: str, folder: str) -> bool:
    return any(name.startswith(".") for name in Path(path).relative_to(folder).parts)


def _describe(path: Path) -> SourceFile:
    status = path.stat()
    if stat.S_ISREG(status.st_mode):
        return SourceFile(str(path), status.st_size, str(status.st_mtime_ns))
    return SourceFile(str(path), None, os.urandom(8).hex())


def _local_files(pattern: str) -> list[SourceFile]:
    # A name that exists is not a glob, whatever characters it has.
    matches = [pattern] if Path(pattern).exists() else glob.glob(pattern, recursive=True)  # noqa: PTH207
    paths: set[Path] = set()
    for match in (Path(match).absolute() for match in matches):
        if not match.is_dir():
            paths.add(match)
            continue
        # Unlike Path.rglob, this follows links to folders. It also leaves out hidden files.
        inside = glob.glob("**", root_dir=match, recursive=True)  # noqa: PTH207
        paths.update(match / name for name in inside if not (match / name).is_dir())
    return list(map(_describe, paths))


def _remote_files(pattern: str) -> list[SourceFile]:
    from ppl.runtime.remote import RemotePath, locate, url_beside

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
    try:
        files = _remote_files(pattern) if is_url(pattern) else _local_files(pattern)
    except (OSError, ImportError, ValueError) as error:
        raise UsageError(f"cannot read {pattern}: {error}") from error
    if not files:
        raise UsageError(f"no file found at {pattern}")
    return sorted(files, key=lambda file: file.location)
