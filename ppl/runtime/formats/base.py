"""The contract between a pipeline's runner and a file format.

Loaders and savers are small picklable objects. They raise RunError for damaged data, with the file
and the position.
"""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, ClassVar, NamedTuple, Self

lazy from ppl.runtime.records.batches import Values


@dataclass(frozen=True)
class Split:
    """The records that start in a range of a file. The units are the loader's own."""

    location: str
    start: int
    stop: int
    # About how much of the file this is.
    nbytes: int
    # Where the first record is known to start: the `following` of the split before this one. If it
    # is None and the split is not a file's first, the loader has to find it.
    begin: int | None = None
    # Whatever else the loader noted in `splits`. Keep it small.
    detail: Any = None


class Extent(NamedTuple):
    """Where a split's reading began and where the next must, in the loader's own positions.

    If a split's `first` is not the `following` of the one before it, the loader guessed wrongly.
    The runner then throws away what came of that split, and reads it again with `begin` set. It
    does the same if a split without `begin` raises, so a wrong guess can never reach a result.
    `first` is None if no record was found to start in the split; that too is tried again.
    """

    first: int | None
    following: int | None


class Loader[Record](ABC):
    # The class of its records, as "module.Name". Operations that want another are refused.
    record_type: ClassVar[str]
    # What must be installed, as pip requirements.
    wheels: ClassVar[tuple[str, ...]] = ()
    # It spends its time outside Python and is safe in threads, which start sooner than processes.
    native: ClassVar[bool] = False

    @abstractmethod
    def splits(self, location: str, size: int, split_bytes: int) -> Iterable[Split]:
        """Runs on the driver, so it reads next to nothing. Any `split_bytes` from 1 must work."""

    @abstractmethod
    def read(self, split: Split, batch_bytes: int) -> Generator[Values, None, Extent | None]:
        """Yields batches of about `batch_bytes` when decoded. Returns None if it never guesses.

        A format with a header yields at least one batch for a file, even an empty one, so that a
        saver can write that header.
        """


class PieceWriter(ABC):
    """Writes one task's records."""

    @abstractmethod
    def write(self, batch: Values) -> None:
        """The batch may be empty, and in any form."""

    @abstractmethod
    def close(self) -> Any:
        """Returns a note for `Saver.join`, such as the header. It must be small JSON data."""


class Piece(NamedTuple):
    open: Callable[[], BinaryIO]
    note: Any

    @classmethod
    def at(cls, path: Path, note: Any) -> Self:
        return cls(lambda: path.open("rb"), note)


class Saver(ABC):
    """Saves records as one file, from pieces that tasks write side by side."""

    record_type: ClassVar[str]
    wheels: ClassVar[tuple[str, ...]] = ()

    @property
    @abstractmethod
    def suffix(self) -> str: ...

    @abstractmethod
    def open(self, file: BinaryIO) -> PieceWriter:
        """The runner closes the file."""

    def join(self, pieces: Sequence[Piece], file: BinaryIO) -> None:
        """Writes a valid file, even from no pieces. By default they are put end to end."""
        for piece in pieces:
            with piece.open() as content:
                shutil.copyfileobj(content, file)
