"""The built-in operations on alignments, against samtools, in whole runs."""

import re
from collections import Counter
from random import Random

import pysam
import pytest

from ppl.pipeline import Pipeline, PipelineError
from ppl.pipeline import reads as ops
from ppl.pipeline.variants import CallRate
from ppl.runtime.errors import RunError
from ppl.runtime.sizes import Sizes
from tests.pipelines.running import run_pipeline
from tests.reads.generating import as_bam, as_cram, fastq_records, fastq_text, sam_lines, sam_text
from tests.reads.oracle import SAMTOOLS_TESTS, result_of, samtools, saved_by, viewed

LINES = sam_lines(Random(6), 150, decoys=False, span=400)
SMALL = Sizes(split_bytes=4000, batch_bytes=2000, run_bytes=8000)


@pytest.fixture(scope="module")
def bam(tmp_path_factory):
    """Sorted and indexed."""
    path = tmp_path_factory.mktemp("operations") / "reads.bam"
    samtools("sort", "--no-PG", "-o", path, input=as_bam(sam_text(LINES)))
    samtools("index", path)
    return path


@pytest.mark.parametrize(
    ("keep", "words"),
    [
        (ops.DropUnmapped, ["-F", "UNMAP"]),
        (ops.Flags(ops.Flag.REVERSE), ["-f", "REVERSE"]),
        (ops.Flags(excluded=ops.Flag.DUPLICATE | ops.Flag.SECONDARY), ["-F", "DUP,SECONDARY"]),
        (ops.MinMappingQuality(60), ["-q", "60"]),
        (ops.MinLength(20), ["-e", "length(seq) >= 20"]),
        (ops.MaxLength(20), ["-e", "length(seq) <= 20"]),
        (ops.MinMeanQuality(30), ["-e", "length(seq) > 0 && avg(qual) >= 30 && max(qual) < 255"]),
    ],
)
def test_filters(bam, tmp_path, keep, words):
    saved = saved_by(lambda reads: reads.filter(keep), bam, ops.Bam(), tmp_path, sizes=SMALL)
    assert 0 < len(viewed(saved)) < len(LINES)
    assert viewed(saved) == viewed(bam, *words)


def in_region(bam, contig, first, last):
    return samtools("view", bam, f"{contig}:{first}-{last}").decode().splitlines()


def test_a_region_s_reads_overlap_it(bam):
    reads = list(pysam.AlignmentFile(bam))
    for first in range(1, 600, 37):
        kept = ops.InRegion("chrA", first, first + 9)(reads)
        found = [read.to_string() for read, is_kept in zip(reads, kept, strict=True) if is_kept]
        assert found == in_region(bam, "chrA", first, first + 9)
    with pytest.raises(RunError, match=r"no contig 'A'"):
        ops.InRegion("A")(reads)


def lines_by_key(chunks):
    return chunks.summarize(lambda _, reads: [read.to_string() for read in reads])


def test_chunks_by_size(bam):
    found = result_of(lambda reads: lines_by_key(ops.chunks_by_size(reads, 40)), bam, SMALL)
    assert found == [(n, viewed(bam)[40 * n : 40 * n + 40]) for n in range(4)]


def test_chunks_by_region_hold_each_read_once(bam):
    found = dict(result_of(lambda r: lines_by_key(ops.chunks_by_region(r, 100)), bam, SMALL))
    assert sorted(line for lines in found.values() for line in lines) == sorted(LINES)
    for (contig, first, last), lines in found.items():
        assert last - first == 99 or (contig, first, last) == ("*", 0, 0)
        for fields in map(str.split, lines):
            assert fields[2] == contig and first <= int(fields[3]) <= last


def test_overlapping_chunks_are_samtools_regions(bam):
    def build(reads):
        return lines_by_key(ops.chunks_by_region(reads, 100, overlapping=True))

    found = dict(result_of(build, bam, SMALL))
    assert found.pop(("*", 0, 0)) == [line for line in viewed(bam) if line.split()[2] == "*"]
    assert found == {region: in_region(bam, *region) for region in found}
    assert ("chrA", 701, 800) in found


def test_a_program_for_each_chunk(bam):
    def build(reads):
        return ops.chunks_by_size(reads, 100).execute('samtools view -c "$INPUT"', ops.Bam())

    assert result_of(build, bam, SMALL) == [(0, "100"), (1, "50")]


def pileup(path, *options):
    counts, plain = {}, 2 * ["--no-output-ins", "--no-output-del"]
    for line in samtools("mpileup", "-BxA", "-d0", *plain, *options, path).decode().splitlines():
        contig, position, _, depth, shown = line.split("\t")[:5]
        seen = Counter(re.sub(r"\^.", "", shown).upper() if int(depth) else "")
        row = {kind: seen[kind.replace("deleted", "*")] for kind in [*"ACGTN", "deleted"]}
        if any(row.values()):
            counts[contig, int(position)] = row
    return sorted(counts.items())


@pytest.mark.parametrize("convert", [bytes, as_cram])
@pytest.mark.parametrize(("least", "excluded"), [(13, None), (0, 0), (35, 16)])
def test_base_counts_of_unsorted_reads(tmp_path, convert, least, excluded):
    text = sam_text([line for line in LINES if line.split()[9] != "*"])
    (path := tmp_path / "reads").write_bytes(convert(text))
    samtools("sort", "-o", tmp_path / "sorted.bam", path)
    options = {} if excluded is None else {"excluded": excluded}
    flags = [] if excluded is None else ["--ff", excluded]
    found = result_of(lambda r: ops.count_bases(r, min_quality=least, **options), path, SMALL)
    assert found == pileup(tmp_path / "sorted.bam", "-Q", least, *flags)
    assert any(counts["deleted"] for _, counts in found)


@pytest.mark.parametrize(
    "name", ["mpileup/mpileup.1.bam", "mpileup/deep.sam", "large_pos/longref.sam"]
)
def test_base_counts_of_samtools_own_reads(name):
    path = SAMTOOLS_TESTS / name
    found = result_of(ops.count_bases, path, Sizes(split_bytes=40_000, batch_bytes=5000))
    assert found
    assert found == pileup(path)


def test_sorting_is_samtools_sorting(bam, tmp_path):
    (path := tmp_path / "reads.sam").write_bytes(sam_text(LINES))
    saved = saved_by(ops.sort_by_position, path, ops.Bam(), tmp_path, sizes=SMALL)
    assert viewed(saved) == viewed(bam)
    assert b"SO:coordinate" in samtools("view", "-H", saved)


def test_sorting_inputs_that_number_their_contigs_differently(bam, tmp_path):
    (data := tmp_path / "data").mkdir()
    (data / "1.sam").write_bytes(sam_text(LINES[:70]))
    swapped = "@SQ\tSN:chrA\tLN:3000\n@SQ\tSN:chrB\tLN:70000\n"
    (data / "2.bam").write_bytes(as_bam(sam_text(LINES[70:], swapped)))
    assert viewed(saved_by(ops.sort_by_position, data, ops.Bam(), tmp_path)) == viewed(bam)


def test_filters_take_fastq_records_and_pairs():
    good, poor = (pysam.FastxRecord("r", None, "ACG", scores) for scores in ("555", "554"))
    assert list(ops.MinMeanQuality(20)([good, poor])) == [True, False]
    pairs = [ops.ReadPair(good, good), ops.ReadPair(good, poor), ops.ReadPair(poor, good)]
    assert list(ops.MinMeanQuality(20)(pairs)) == [True, False, False]


def test_operations_of_another_format_are_refused(tmp_path):
    pipeline = Pipeline()
    with pytest.raises(PipelineError, match="takes AlignedSegment records"):
        pipeline.load("fastq", ops.Fastq()).filter(ops.DropUnmapped)
    with pytest.raises(PipelineError, match="takes FastxRecord records"):
        ops.align(pipeline.load("bam", ops.Bam()), "reference.fa")
    with pytest.raises(PipelineError, match="takes VariantRecord records"):
        pipeline.load("any", ops.Reads()).map(CallRate)
    with pytest.raises(PipelineError, match="whole number from 1"):
        ops.chunks_by_region(pipeline.load("more", ops.Reads()), 0)
    # What `Reads` gives is known only in the run.
    (path := tmp_path / "reads").write_bytes(fastq_text(fastq_records(Random(0), 2)))
    pipeline = Pipeline()
    pipeline.load("data", ops.Reads()).filter(ops.DropUnmapped).save("out")
    with pytest.raises(RunError, match="must be pysam's AlignedSegment, but they are FastxRecord"):
        run_pipeline(pipeline, {"data": str(path)})


@pytest.mark.parametrize(
    ("qualities", "is_old"), [("hhfB", True), ("IIII", False), ("~~~h", False)]
)
def test_qualities_that_look_like_phred_64_are_reported(tmp_path, qualities, is_old):
    (tmp_path / "reads").write_text(f"@r\nACGT\n+\n{qualities}\n")
    pipeline = Pipeline()
    pipeline.load("data", ops.Fastq()).filter(ops.MinMeanQuality(20)).map(str).save("out")
    result = run_pipeline(pipeline, {"data": tmp_path / "reads"})
    assert ("Phred+64" in str(result.notes)) == is_old
