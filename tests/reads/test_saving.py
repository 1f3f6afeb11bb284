"""Savers give one valid file, in order."""

import gzip
from random import Random

import pytest

from ppl.pipeline.reads import Bam, Fastq, Flags
from ppl.runtime.errors import RunError
from ppl.runtime.sizes import Sizes
from tests.reads.generating import (
    HEADER,
    as_bam,
    as_cram,
    fastq_records,
    fastq_text,
    sam_lines,
    sam_text,
)
from tests.reads.oracle import SAMTOOLS_TESTS, samtools, saved_by, viewed

LINES = sam_lines(Random(7), 60)
SMALL = Sizes(split_bytes=1500, batch_bytes=1000)
WAYS = {
    "as loaded": lambda reads: reads,
    "as records": lambda reads: reads.map(lambda read: read),
    "stored": lambda reads: reads.cache(),
    "stored as records": lambda reads: reads.map(lambda read: read).cache(),
}


def header_of(path):
    return samtools("view", "--no-PG", "-H", path).decode()


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("convert", [bytes, as_bam, as_cram])
def test_bam(tmp_path, convert, way):
    (path := tmp_path / "reads").write_bytes(convert(sam_text(LINES)))
    saved = saved_by(WAYS[way], path, Bam(), tmp_path, sizes=SMALL)
    samtools("quickcheck", saved)
    assert viewed(saved) == viewed(path)
    assert header_of(saved) == HEADER.replace("VN:1.6", "VN:1.6\tSO:unknown")


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("compressed", [False, True])
def test_fastq(tmp_path, compressed, way):
    (path := tmp_path / "reads").write_bytes(fastq_text(fastq_records(Random(8), 60), "\r\n"))
    saved = saved_by(WAYS[way], path, Fastq(compressed), tmp_path, sizes=SMALL)
    assert saved.name.endswith(".fastq.gz" if compressed else ".fastq")
    lines = (gzip.decompress if compressed else bytes)(saved.read_bytes()).split(b"\n")
    given = path.read_bytes().split(b"\r\n")
    assert [lines[n::4] for n in (0, 1, 3)] == [given[n::4] for n in (0, 1, 3)]


def test_changes_to_records_are_saved(tmp_path):
    def tagged(read):
        read.set_tag("XN", read.query_length)
        return read

    (path := tmp_path / "reads").write_bytes(sam_text(LINES))
    saved = saved_by(lambda reads: reads.map(tagged), path, Bam(), tmp_path)
    lengths = [len(line.split()[9].strip("*")) for line in LINES]
    assert viewed(saved) == [f"{line}\tXN:i:{n}" for line, n in zip(LINES, lengths, strict=True)]


def test_a_bam_without_reads_keeps_its_header(tmp_path):
    (path := tmp_path / "reads").write_bytes(sam_text(LINES))
    saved = saved_by(lambda reads: reads.filter(Flags(0xFFF)), path, Bam(), tmp_path)
    samtools("quickcheck", saved)
    assert not viewed(saved)
    assert "SN:chrA" in header_of(saved)


def folder_of(tmp_path, *headers):
    (folder := tmp_path / "data").mkdir()
    for number, header in enumerate(headers):
        line = f"r{number}\t65\tchrA\t9\t0\t1M\tchrB\t4\t0\tA\tI\tRG:Z:g{number}"
        (folder / f"{number}.sam").write_bytes(sam_text([line], header))
    return folder


@pytest.mark.parametrize("way", WAYS)
def test_several_inputs_keep_their_contigs_and_samples(tmp_path, way):
    swapped = "@SQ\tSN:new\tLN:5\n@SQ\tSN:chrA\tLN:3000\n@SQ\tSN:chrB\tLN:70000\n"
    groups = "@RG\tID:g0\tSM:one\n", "@RG\tID:g1\tSM:two\n"
    folder = folder_of(tmp_path, HEADER + groups[0], swapped + groups[1])
    saved = saved_by(WAYS[way], folder, Bam(), tmp_path)
    assert viewed(saved) == viewed(folder / "0.sam") + viewed(folder / "1.sam")
    assert header_of(saved).endswith("SN:new\tLN:5\n" + "".join(groups))


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (HEADER + "@RG\tID:g\tSM:two\n", "read group 'g' differently"),
        (HEADER.replace("3000", "3001"), "different references"),
    ],
)
def test_inputs_that_contradict_each_other(tmp_path, other, reason):
    folder = folder_of(tmp_path, HEADER + "@RG\tID:g\tSM:one\n", other)
    with pytest.raises(RunError, match=reason):
        saved_by(WAYS["stored"], folder, Bam(), tmp_path)


def test_the_header_says_sorted_only_if_the_reads_are(tmp_path):
    path = SAMTOOLS_TESTS / "mpileup" / "mpileup.1.bam"
    assert "SO:coordinate" in header_of(saved_by(lambda reads: reads, path, Bam(), tmp_path))
    twice = saved_by(lambda reads: reads.union(reads), path, Bam(), tmp_path)
    assert "SO:unknown" in header_of(twice)


def test_positions_that_bam_cannot_hold(tmp_path):
    with pytest.raises(RunError, match="BAM cannot hold positions"):
        saved_by(WAYS["stored"], SAMTOOLS_TESTS / "large_pos" / "longref.sam", Bam(), tmp_path)
