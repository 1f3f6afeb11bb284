"""Run folders may be local, or at an fsspec URL. What differs between the two is here."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

lazy import pyarrow as pa

from ppl.runtime.errors import UsageError
lazy from ppl.runtime.remote import RemotePath, complete, locate


def is_url(location: str) -> bool:
    return "://" in location


def refuse_empty(location: str | os.PathLike[str]) -> None:
    """pathlib would take it for the current folder."""
    if location == "":
        raise UsageError("a path is empty, perhaps because a shell variable is not set")


def path_of(location: str | os.PathLike[str]) -> Path:
    """For a URL, a path-like object with the same methods."""
    if not is_url(text := str(location)):
        return Path(location)
    try:
        url = complete(text)
        _, path = locate(url)
    except (ImportError, OSError, ValueError) as error:
        raise UsageError(f"cannot use {text}: {error}") from None
    return Path(path) if url.startswith("file://") else cast(Path, RemotePath(url.rstrip("/")))


def _remote(path: Path) -> Any:
    return path if is_url(str(path)) else None


def remove(path: Path) -> None:
    """Removes a file or a whole folder, if it is there."""
    with suppress(FileNotFoundError):
        if remote := _remote(path):
            remote.remove()
        elif path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def move(source: Path, target: Path) -> Path:
    """Replaces a file that is already there."""
    source.replace(target)
    return target


def copy(source: Path, target: Path) -> Path:
    with source.open("rb") as content, target.open("wb") as file:
        shutil.copyfileobj(content, file)
    return target


@cache
def _downloads() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="ppl-files-")


@cache
def local_copy(path: Path) -> Path:
    """For programs that need a real file. It is fetched once a process."""
    if not _remote(path):
        return path
    return copy(path, Path(tempfile.mkdtemp(dir=_downloads().name), path.name))


def arrow_file(path: Path, mode: str) -> Any:
    return pa.PythonFile(path.open(mode), mode[0]) if _remote(path) else pa.OSFile(str(path), mode)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Raises BlockingIOError if another process holds the lock. A URL cannot be locked."""
    if _remote(path):
        yield
        return
    with path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield


class Appender:
    """Adds to a file so that what was added survives the death of this process."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.continues = self._exists = path.exists()
        self._file = None if _remote(path) else path.open("ab")

    def add(self, data: bytes) -> None:
        if self._file:
            self._file.write(data)
            self._file.flush()
            return
        # A remote file holds what was written only once it is closed.
        with self._path.open("ab" if self._exists else "wb") as file:
            file.write(data)
        self._exists = True

    def close(self) -> None:
        if self._file:
            self._file.close()


def _with_companions(file: Path) -> list[Path]:
    """A reference needs its indexes, whose names start as its own does."""
    return [
        path for path in file.parent.iterdir() if path.name.startswith(file.stem) and path.is_file()
    ]


def share_with_companions(location: str, folder: Path) -> str:
    """Copies a file into a folder that the workers see, and returns where it is."""
    file = path_of(location)
    folder.mkdir(exist_ok=True)
    for path in _with_companions(file):
        copy(path, folder / path.name)
    return str(folder / file.name)


@cache
def local_copy_with_companions(location: str) -> Path:
    if not is_url(location):
        return Path(location)
    return Path(share_with_companions(location, Path(tempfile.mkdtemp(dir=_downloads().name))))
