"""java.io.File, on a POSIX system."""
# ruff: noqa: PTH109, PTH110, PTH112, PTH113, PTH116, PTH208

import atexit
import contextlib
import io
import os
import re
from collections.abc import Callable
lazy import multiprocessing

from ppl.runtime.java.charsets import from_system
from ppl.runtime.java.failures import Unsupported
from ppl.runtime.java.throwables import IllegalArgumentException, IOException
from ppl.runtime.java.utf16 import from_units, well_formed

_SLASHES = re.compile("//+")


class FileNotFoundException(IOException, package="java.io"): ...


class NoSuchFileException(IOException, package="java.nio.file"): ...


class File:
    """A path as text. Unlike pathlib, Java keeps `.` in it, and the empty path names nothing."""

    def __init__(self, path: str) -> None:
        path = _SLASHES.sub("/", path)
        self.path = path if path == "/" else path.removesuffix("/")
        self.native = well_formed(self.path)

    def __str__(self) -> str:
        return self.path

    def __eq__(self, other: object) -> bool:
        return isinstance(other, File) and self.path == other.path

    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def parent(self) -> str | None:
        folder, slash, name = self.path.rpartition("/")
        return (folder or slash) if slash and name else None

    def parent_file(self) -> File | None:
        return File(parent) if (parent := self.parent()) else None

    def is_absolute(self) -> bool:
        return self.path.startswith("/")

    def absolute_file(self) -> File:
        return self if self.is_absolute() else child(from_system(os.getcwd()), self.path)

    def absolute_path(self) -> str:
        return self.absolute_file().path

    def canonical_path(self) -> str:
        return from_system(os.path.realpath(self._valid(IOException)))

    def canonical_file(self) -> File:
        return File(self.canonical_path())

    def exists(self) -> bool:
        return os.path.exists(self.native)

    def is_file(self) -> bool:
        return os.path.isfile(self.native)

    def is_directory(self) -> bool:
        return os.path.isdir(self.native)

    def is_hidden(self) -> bool:
        return self.name().startswith(".") and "\0" not in self.path

    def can_read(self) -> bool:
        return self.exists() and os.access(self.native, os.R_OK)

    def can_write(self) -> bool:
        return self.exists() and os.access(self.native, os.W_OK)

    def length(self) -> int:
        return os.stat(self.native).st_size if self.exists() else 0

    def last_modified(self) -> int:
        return os.stat(self.native).st_mtime_ns // 1_000_000 if self.exists() else 0

    def names(self) -> list[str] | None:
        try:
            return [from_system(name) for name in os.listdir(self.native)]
        except OSError, ValueError:
            return None

    def files(self) -> list[File] | None:
        names = self.names()
        return None if names is None else [child(self, name) for name in names]

    def mkdir(self) -> bool:
        return _succeeds(os.mkdir, self.native)

    def mkdirs(self) -> bool:
        if self.exists() or "\0" in self.path:
            return False
        return self.mkdir() or _succeeds(os.makedirs, os.path.realpath(self.native))

    def delete(self) -> bool:
        return _succeeds(os.unlink, self.native) or _succeeds(os.rmdir, self.native)

    def delete_on_exit(self) -> None:
        when_run_ends(self.absolute_file().delete)

    def rename_to(self, target: File) -> bool:
        return _succeeds(os.rename, self.native, target.native)

    def create(self) -> bool:
        try:
            io.FileIO(self._valid(IOException), "x").close()
        except FileExistsError:
            return False
        except OSError as error:
            raise IOException(error.strerror) from None
        return True

    def open(self, mode: str) -> io.FileIO:
        try:
            return io.FileIO(self._valid(FileNotFoundException), mode)
        except OSError as error:
            raise FileNotFoundException(f"{self.path} ({error.strerror})") from None

    def to_path(self) -> Path:
        if "\0" in self.path or from_units(self.path) != self.native:
            raise Unsupported(f"the path {self.path!r}")
        return Path(self)

    def content(self) -> bytes:
        with self.open("r") as file:
            return file.readall()

    def _valid(self, exception: type[IOException]) -> str:
        if "\0" in self.path:
            raise exception("Invalid file path")
        return self.native


class Path:
    """Only as the way from a file to `Files`, since BeanShell cannot call `Paths.get`."""

    def __init__(self, file: File) -> None:
        self.file = file

    def read_bytes(self) -> bytearray:
        try:
            with io.FileIO(self.file.native or ".") as file:
                return bytearray(file.readall())
        except FileNotFoundError:
            raise NoSuchFileException(self.file.path) from None
        except OSError as error:
            raise Unsupported(f"reporting {error}") from None


def child(parent: File | str | None, name: str) -> File:
    if parent is not None and set(name) == {"/"}:  # Java 17 leaves the slash at the end
        raise Unsupported("a file named /")
    return File(name if parent is None else f"{parent}/{name}")


def file_of(name: File | str) -> File:
    return File(name) if isinstance(name, str) else name


def create_temporary(prefix: str, suffix: str | None, folder: File | None = None) -> File:
    if len(prefix) < 3:
        raise IllegalArgumentException(
            f'Prefix string "{prefix}" too short: length must be at least 3'
        )
    suffix = ".tmp" if suffix is None else suffix
    if "/" in suffix or "\0" in prefix + suffix or len(well_formed(prefix + suffix).encode()) > 230:
        raise Unsupported("that name for a temporary file")
    # Java's default is /tmp, whatever TMPDIR says.
    file = child(folder or "/tmp", f"{File(prefix).name()}{int.from_bytes(os.urandom(8))}{suffix}")
    if not file.create():
        raise IOException("Unable to create temporary file")
    return file


def when_run_ends(action: Callable[[], object]) -> None:
    """For deleting files. A worker does not, since it may end before a later step reads them."""
    if multiprocessing.parent_process() is None:
        atexit.register(action)


def _succeeds(operation: Callable[..., object], *paths: str) -> bool:
    with contextlib.suppress(OSError, ValueError):
        operation(*paths)
        return True
    return False
