"""Working folders for tools.

Taverna never removes them, and workflows rely on that to pass paths from one tool to the next. So a
folder goes when its item is done, unless a value that leaves the item names the scratch area.
Removing a folder can wait for the disk for longer than a short tool runs, so a folder that a call
left empty and unnamed is renamed for that processor's next call instead.
"""

import itertools
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ppl.runtime.data.columns import Column
from ppl.runtime.values import leaves


def mentions(column: Column, scratch: Path) -> bool:
    name = scratch.name
    return any(
        name in leaf if isinstance(leaf, str) else isinstance(leaf, bytes) and name.encode() in leaf
        for leaf in leaves(list(column.values))
    )


def remove_all(roots: Iterable[Path]) -> None:
    for root in roots:
        shutil.rmtree(root, ignore_errors=True)


class Scratch:
    def __init__(self, root: Path, attempt: str) -> None:
        self._root = root
        self._names = (f"{attempt}-{number}" for number in itertools.count())
        self.roots: dict[str | None, Path] = {}
        self.folders: list[Path] = []
        self._spares: dict[tuple[str, str | None], Path] = {}

    def new_folder(self, parent: str | None = None, *, processor: str = "") -> Path:
        if parent not in self.roots:
            root = Path(parent, self._root.name).absolute() if parent else self._root
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.roots[parent] = root
        folder = self.roots[parent] / next(self._names)
        try:
            os.rename(self._spares.pop((processor, parent)), folder)  # noqa: PTH104
        except KeyError, FileNotFoundError:
            folder.mkdir()
        self.folders.append(folder)
        return folder

    def reuse(self, parent: str | None, *, processor: str) -> None:
        """Nothing names the newest folder. If it is empty, the processor's next call gets it."""
        with suppress(OSError):
            if not os.listdir(self.folders[-1]):  # noqa: PTH208
                self._spares[processor, parent] = self.folders.pop()

    def close(self) -> None:
        remove_all(self._spares.values())

    def release(self, *, keep: bool) -> None:
        """Ends the current item. Kept folders are left to the end of the run."""
        for folder in () if keep else self.folders:
            try:
                folder.rmdir()
            except OSError:
                shutil.rmtree(folder, ignore_errors=True)
        self.folders.clear()
