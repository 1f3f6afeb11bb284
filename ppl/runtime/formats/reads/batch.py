"""What batches of reads have in common, whatever their format."""

from abc import abstractmethod
from typing import Any, ClassVar, Self

import pyarrow as pa

from ppl.runtime.data.columns import Positions
from ppl.runtime.errors import RunError
from ppl.runtime.formats.reads.ragged import Ragged
from ppl.runtime.records.batches import Batch, Values, records


class ReadBatch(Batch):
    """Columns of reads, as they are stored. Each is decoded when it is first used."""

    record_class: ClassVar[type]

    @classmethod
    def of(cls, batch: Values) -> Self:
        """The batch as columns, also if it is a list of pysam's records."""
        if isinstance(batch, cls):
            return batch
        reads = records(batch)
        found = set(map(type, reads))
        kinds: list[Any] = cls.__subclasses__() if cls is ReadBatch else [cls]
        for kind in kinds:
            if found <= {kind.record_class}:
                packed: Self = kind.pack(reads)
                return packed
        wanted = " or ".join(kind.record_class.__name__ for kind in kinds)
        names = " and ".join(sorted(kind.__name__ for kind in found))
        raise RunError(f"the records must be pysam's {wanted}, but they are {names}")

    @classmethod
    @abstractmethod
    def pack(cls, reads: Any) -> ReadBatch:
        """A batch of these records."""

    @property
    @abstractmethod
    def names(self) -> pa.Array: ...

    @property
    @abstractmethod
    def lengths(self) -> Positions:
        """Of the stored sequences: 0 where there is none."""

    @property
    @abstractmethod
    def bases(self) -> Ragged:
        """As ASCII codes."""

    @property
    @abstractmethod
    def qualities(self) -> Ragged:
        """Phred scores. The row of a read that has none is empty."""
