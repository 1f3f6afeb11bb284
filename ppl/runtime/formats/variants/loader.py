"""Loads VCF and BCF."""

from collections.abc import Generator, Iterable

lazy from pysam import VariantRecord

from ppl.runtime.formats import streams
from ppl.runtime.formats.base import Extent, Loader, Split
from ppl.runtime.formats.variants import vcf
from ppl.runtime.formats.variants.batch import RECORD_TYPE, WHEELS
from ppl.runtime.records.batches import Values
lazy from ppl.runtime.formats.variants import bcf_framing

# As an alias, it does not load pysam.
type _Site = VariantRecord

_INDEXES = ".tbi", ".csi", ".gzi", ".idx"


class Variants(Loader[_Site]):
    """VCF or BCF, compressed or not, told apart by content. Index files are passed over."""

    record_type = RECORD_TYPE
    wheels = WHEELS
    native = True

    def splits(self, location: str, size: int, split_bytes: int) -> Iterable[Split]:
        if location.endswith(_INDEXES):
            return ()
        is_bcf = streams.head(location, 3) == b"BCF"
        return streams.splits(location, size, split_bytes, detail=is_bcf)

    def read(self, split: Split, batch_bytes: int) -> Generator[Values, None, Extent | None]:
        if not split.detail:
            return vcf.read(split, batch_bytes)
        return bcf_framing.read(split, batch_bytes)
