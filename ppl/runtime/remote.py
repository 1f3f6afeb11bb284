"""Files at fsspec URLs."""

import glob
import io
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import fsspec
from fsspec.spec import AbstractBufferedFile, AbstractFileSystem

lazy from ppl.runtime.hdfs import WebHdfs, reachable


def complete(url: str) -> str:
    """A URL that means the same on a worker, whatever user and configuration that has."""
    if url.startswith(("hdfs://", "webhdfs://")):
        return reachable(url)
    return url


def locate(url: str) -> tuple[Any, str]:
    """The file system, and the path within it."""
    if (url := complete(url)).startswith("webhdfs://"):
        return WebHdfs(**WebHdfs._get_kwargs_from_urls(url)), WebHdfs._strip_protocol(url)
    # Other machines write to a run folder, so no listing of it stays true.
    system, path = fsspec.url_to_fs(url, use_listings_cache=False)
    return system, path


def url_beside(url: str, path: str) -> str:
    """Of another path in the same file system. fsspec's own way forgets the host."""
    url = complete(url).rstrip("/")
    system, own = locate(url)
    return url.removesuffix(own) + path if url.endswith(own) else system.unstrip_protocol(path)


class _Status(NamedTuple):
    st_size: int


@dataclass(frozen=True, order=True)
class RemotePath:
    """The part of `pathlib.Path` that a run folder needs.

    As there, only a missing file counts as absent: a server that does not answer is an error.
    """

    url: str

    def __str__(self) -> str:
        return self.url

    def joinpath(self, *names: str) -> RemotePath:
        return RemotePath("/".join([self.url, *names]))

    __truediv__ = joinpath

    def absolute(self) -> RemotePath:
        return self

    @property
    def name(self) -> str:
        return posixpath.basename(self.url)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix

    @property
    def parent(self) -> RemotePath:
        return RemotePath(self.url.rpartition("/")[0])

    @property
    def parents(self) -> list[RemotePath]:
        return [self.parent, *self.parent.parents] if self.url.count("/") > 2 else []

    def with_name(self, name: str) -> RemotePath:
        return self.parent / name

    def _call(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        system, path = locate(self.url)
        return getattr(system, method)(path, *arguments, **keywords)

    def _type(self) -> str | None:
        try:
            return str(self._call("info")["type"])
        except FileNotFoundError:
            return None

    def exists(self) -> bool:
        return self._type() is not None

    def is_dir(self) -> bool:
        return self._type() == "directory"

    def is_file(self) -> bool:
        return self._type() == "file"

    def stat(self) -> _Status:
        return _Status(self._call("info")["size"])

    def mkdir(self, *, parents: bool = True, exist_ok: bool = True) -> None:
        self._call("makedirs", exist_ok=True)

    def iterdir(self) -> Iterator[RemotePath]:
        return (self / PurePosixPath(path).name for path in self._call("ls", detail=False))

    def glob(self, pattern: str) -> Iterator[RemotePath]:
        """Among its own entries."""
        entries = self.iterdir() if self.exists() else ()
        return (entry for entry in entries if fnmatchcase(entry.name, pattern))

    def open(self, mode: str = "r", encoding: str = "utf-8") -> Any:
        file = self._call("open", mode.removesuffix("b") + "b")
        if mode.startswith("r") and isinstance(file, AbstractBufferedFile):
            file = io.BufferedReader(file)
        return file if mode.endswith("b") else io.TextIOWrapper(file, encoding)

    def read_bytes(self) -> bytes:
        with self.open("rb") as file:
            return bytes(file.read())

    def read_text(self) -> str:
        return self.read_bytes().decode()

    def write_bytes(self, content: bytes) -> None:
        with self.open("wb") as file:
            file.write(content)

    def write_text(self, text: str) -> None:
        self.write_bytes(text.encode())

    def remove(self) -> None:
        system, path = locate(self.url)
        # Except on HDFS, fsspec takes the path for a pattern.
        literal = self.url.startswith(("hdfs://", "webhdfs://"))
        system.rm(path if literal else glob.escape(path), recursive=True)

    def replace(self, target: RemotePath) -> None:
        (system, path), (_, new) = locate(self.url), locate(target.url)
        if type(system).mv is not AbstractFileSystem.mv:
            system.mv(path, new)
            return
        # An object store cannot rename, and its folders cannot be copied. Each file appears whole.
        for file in system.find(path):
            system.cp_file(file, new + file.removeprefix(path))
        self.remove()
