"""Aligns FASTQ reads with bwa or minimap2, a chunk at a time."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

lazy from pysam import AlignedSegment

from ppl.pipeline.builder import Collection
from ppl.pipeline.operations import Operation, PipelineError
from ppl.pipeline.reads.chunks import chunks_by_size
from ppl.runtime.errors import RunError
from ppl.runtime.formats.reads.fastq import Fastq
from ppl.runtime.formats.reads.htslib import FASTQ
from ppl.runtime.formats.reads.reference import ReferenceSetting, path_of
from ppl.runtime.formats.reads.sam import Sam
from ppl.runtime.records.batches import Values
from ppl.runtime.records.task import Side, resolved
from ppl.runtime.sizes import MIB

# Reading standard input keeps scratch paths out of the header's @PG line.
_ARGUMENTS = '-t 1 -R "@RG\\tID:$SAMPLE\\tSM:$SAMPLE" {options} "$REFERENCE" - < "$INPUT"'
_COMMANDS = {
    "bwa": (
        'if [ ! -e "$REFERENCE.bwt" ] && [ ! -e "$REFERENCE.64.bwt" ]; then\n'
        '  bwa index -p reference "$REFERENCE"; REFERENCE=reference\n'
        "fi\n"
        f"bwa mem -p {_ARGUMENTS}"
    ),
    "minimap2": f"minimap2 -a {_ARGUMENTS}",
}
_DEFAULT_OPTIONS = {"bwa": (), "minimap2": ("-x", "sr")}
# Indexing this takes bwa about as long as aligning a chunk.
_LARGEST_UNINDEXED = 20 * MIB


@dataclass(frozen=True)
class _Preflight(Operation):
    """Stops the run before any chunk is aligned, rather than letting each one fail."""

    aligner: str
    reference: ReferenceSetting
    sample: str | Side[str]

    batched = True
    takes = gives = FASTQ
    __name__ = "reads to align"

    @property
    def programs(self) -> tuple[str, ...]:  # type: ignore[override]
        return (self.aligner,)

    def setup(self) -> None:
        if not (sample := resolved(self.sample)) or not sample.isprintable() or "\\" in sample:
            raise RunError(f"{sample!r} cannot be a sample's name in a SAM header")
        if not (path := path_of(self.reference)):
            raise RunError("reads cannot be aligned without a reference")
        is_indexed = any(Path(f"{path}{suffix}").exists() for suffix in (".bwt", ".64.bwt"))
        if self.aligner == "bwa" and not is_indexed and path.stat().st_size > _LARGEST_UNINDEXED:
            raise RunError(f"the reference needs an index. Run: bwa index {shlex.quote(str(path))}")

    def __call__(self, batch: Values) -> Values:
        return batch


def align(
    reads: Collection[Any],
    reference: ReferenceSetting,
    aligner: Literal["bwa", "minimap2"] = "bwa",
    *,
    sample: str | Side[str] = "sample",
    options: Sequence[str] | None = None,
    chunk_size: int | Side[int] = 250_000,
) -> Collection[AlignedSegment]:
    """Takes single reads or pairs, and keeps their order. `options` are the aligner's own."""
    if aligner not in _COMMANDS:
        raise PipelineError(f"the aligner is {' or '.join(map(repr, _COMMANDS))}, not {aligner!r}")
    if isinstance(options, str):
        raise PipelineError(f"an aligner's options are a list of words, such as {options.split()}")
    if not isinstance(reference, Side):
        # The aligner runs in a folder of its own.
        reference = Path(reference).absolute()
    words = shlex.join(_DEFAULT_OPTIONS[aligner] if options is None else options)
    checked: Collection[Any] = reads.transform(_Preflight(aligner, reference, sample))
    command = _COMMANDS[aligner].format(options=words)
    chunks = chunks_by_size(checked, chunk_size)
    return chunks.execute(command, Fastq(), Sam(), REFERENCE=reference, SAMPLE=sample).values()
