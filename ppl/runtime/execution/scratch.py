"""Working folders for tools.

Taverna never removes them, and workflows rely on that to pass paths from one tool to the next. So a
folder goes when its item is done, unless a value that leaves the item names the scratch area.
"""

from __future__ import annotations

import itertools
import shutil
from collections.abc import Iterable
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

    def new_folder(self, parent: str | None = None) -> Path:
        if parent not in self.roots:
            root = Path(parent, self._root.name).absolute() if parent else self._root
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.roots[parent] = root
        folder = self.roots[parent] / next(self._names)
        folder.mkdir()
        self.folders.append(folder)
        return folder

    def release(self, *, keep: bool) -> None:
        """Ends the current item. Kept folders are left to the end of the run."""
        for folder in () if keep else self.folders:
            try:
                folder.rmdir()
            except OSError:
                shutil.rmtree(folder, ignore_errors=True)
        self.folders.clear()
