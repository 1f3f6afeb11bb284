"""The files of a bundle, zipped or unpacked. They are read in place, and nothing else is."""

import io
import zipfile
import zlib
from abc import ABC, abstractmethod
from pathlib import Path

from ppl.taverna import limits
from ppl.taverna.diagnostics import Position, WorkflowError
from ppl.taverna.readers.documents import read_limited, unreadable

ZIP_SIGNATURE = b"PK"
_DIRECTORY_ENTRY = b"PK\x01\x02"
ROOT_DOCUMENT = "workflowBundle.rdf"
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)


class Archive(ABC):
    _bytes_read = 0

    @abstractmethod
    def names(self, folder: str) -> list[str]:
        """The entries directly in `folder`, sorted."""

    @abstractmethod
    def _content(self, entry: str) -> bytes | None: ...

    def read(self, entry: str) -> bytes | None:
        """None if there is no such entry."""
        content = self._content(entry)
        self._bytes_read += len(content or b"")
        limits.enforce(
            self._bytes_read, limits.DOCUMENT_BYTES, "The unpacked size", Position(entry=entry)
        )
        return content


def is_unpacked_bundle(path: Path) -> bool:
    return (path / ROOT_DOCUMENT).is_file()


def outside(reference: str, position: Position) -> WorkflowError:
    return unreadable(
        f"It refers to {reference}, which lies outside the bundle.",
        position,
        "Put that file into the bundle itself.",
    )


class Folder(Archive):
    def __init__(self, path: Path) -> None:
        roots = [path] if is_unpacked_bundle(path) else filter(is_unpacked_bundle, path.iterdir())
        root = _only([str(root) for root in roots if root == path or not root.is_symlink()])
        self._root = Path(root).resolve()

    def names(self, folder: str) -> list[str]:
        return sorted(f"{folder}/{path.name}" for path in self._inside(folder).glob("*"))

    def _content(self, entry: str) -> bytes | None:
        if not (path := self._inside(entry)).is_file():
            return None
        with path.open("rb") as file:
            return read_limited(file, entry)

    def _inside(self, entry: str) -> Path:
        try:
            path = (self._root / entry).resolve()
        except ValueError as error:
            raise unreadable(f"It refers to {entry!r}, which is no file: {error}.") from error
        if not path.is_relative_to(self._root):
            raise outside(entry, Position(entry=entry))
        return path


class Zip(Archive):
    def __init__(self, content: bytes) -> None:
        self._zip = _ZipFile(content)
        self._root = _only(self._zip.roots())

    def names(self, folder: str) -> list[str]:
        inside = (
            name for name in self._zip.files if name.rpartition("/")[0] == self._root + folder
        )
        return sorted(name.removeprefix(self._root) for name in inside)

    def _content(self, entry: str) -> bytes | None:
        return self._zip.read(self._root + entry) if self._root + entry in self._zip.files else None


def unwrapped(content: bytes) -> bytes:
    """The workflow file in a zip that was made around it, or else the zip itself."""
    outer = _ZipFile(content)
    if outer.roots():
        return content
    files = [name for name in outer.files if name.lower().endswith((".wfbundle", ".t2flow"))]
    return outer.read(_only(files))


def _only(workflows: list[str]) -> str:
    if not workflows:
        raise unreadable(
            f"It holds no {ROOT_DOCUMENT}, so it is no workflow bundle.",
            advice="Give a .t2flow file, or a whole .wfbundle.",
        )
    if len(workflows) > 1:
        first, second, *_ = sorted(workflows)
        raise unreadable(
            f"It holds {len(workflows)} workflows, such as {first} and {second}.",
            advice="Give one of them.",
        )
    return workflows[0]


class _ZipFile:
    def __init__(self, content: bytes) -> None:
        entries = content.count(_DIRECTORY_ENTRY)
        limits.enforce(entries, limits.ENTRIES, "The number of files in the zip", Position())
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(content))
        except _ZIP_ERRORS as error:
            raise unreadable(f"It is a damaged zip file: {error}.") from error
        # Some Windows tools write backslashes, and macOS adds a shadow of each file.
        named = {info.filename.replace("\\", "/"): info for info in self._zip.infolist()}
        self.files = {
            name: info
            for name, info in named.items()
            if not name.endswith("/") and not name.startswith("__MACOSX/")
        }

    def roots(self) -> list[str]:
        """The folders that hold a bundle, each ending in a slash unless it is the top."""
        if ROOT_DOCUMENT in self.files:
            return [""]
        inner = (name for name in self.files if name.endswith(f"/{ROOT_DOCUMENT}"))
        return [name.removesuffix(ROOT_DOCUMENT) for name in inner]

    def read(self, name: str) -> bytes:
        info, position = self.files[name], Position(entry=name)
        # zipfile bounds the memory that it uses for these two methods alone.
        if info.flag_bits & 1 or info.compress_type not in (
            zipfile.ZIP_STORED,
            zipfile.ZIP_DEFLATED,
        ):
            raise unreadable(
                f"Its entry {name} is encrypted, or compressed in a way that Taverna does not use.",
                position,
                "Unpack it, and give the folder.",
            )
        try:
            with self._zip.open(info) as file:
                return read_limited(file, name)
        except (*_ZIP_ERRORS, OverflowError) as error:
            raise unreadable(f"Its entry {name} is damaged: {error}.", position) from error
