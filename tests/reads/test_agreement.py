"""The samples, the records and the columns agree with samtools."""

import gzip
import pickle
import shutil
from random import Random

import fsspec
import numpy as np
import pytest

from ppl.pipeline.reads import AlignmentBatch, Cram, Reads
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
from tests.reads.oracle import (
    EXAMPLES,
    SAMPLE_DATA,
    SAMTOOLS_TESTS,
    expected_figures,
    figures,
    files_in,
    lines_of,
    samtools,
    viewed,
    without_urls,
)
from tests.reads.splitting import blocked, read_all
from tests.shared import SHARED, needs_shared
from tools.read_data import generate_bam

FORMATS = SHARED / "formats"
IN_SPLITS = Sizes(split_bytes=5000, batch_bytes=3000)


def disagreements(paths, scratch, reference=None):
    for path in paths:
        options = ["-T", reference] if reference and path.suffix == ".cram" else []
        lines = viewed(without_urls(path, scratch), *options)
        if figures(str(path)) != expected_figures(lines):
            yield f"figures of {path.name}"
        split_bytes = path.stat().st_size // 3 + 1
        if lines_of(read_all(Reads(reference), path, split_bytes)) != lines:
            yield f"records of {path.name}"


@needs_shared
def test_the_specification_s_files(tmp_path):
    paths = files_in(FORMATS, ".sam", ".cram")
    assert len(paths) > 200
    found = set(disagreements(paths, tmp_path, FORMATS / "cram" / "ce.fa"))
    # Newer versions of htslib read the base U as T, and older ones as N.
    assert found <= {"records of seq.warn.sam"}


def test_samtools_own_test_files(tmp_path):
    folders = "dat", "mpileup", "large_pos", "stat"
    paths = [
        p for name in folders for p in files_in(SAMTOOLS_TESTS / name, ".sam", ".bam", ".cram")
    ]
    # This one has no valid header.
    paths.remove(SAMTOOLS_TESTS / "mpileup" / "1read.sam")
    assert len(paths) > 80
    assert not list(disagreements(paths, tmp_path, SAMTOOLS_TESTS / "mpileup" / "ce.fa"))


def test_samtools_own_examples(tmp_path):
    assert not list(disagreements([EXAMPLES / "toy.sam"], tmp_path))
    # ex1.sam.gz has no header.
    reference, example = shutil.copy(EXAMPLES / "ex1.fa", tmp_path), EXAMPLES / "ex1.sam.gz"
    samtools("faidx", reference)
    lines = viewed(example, "-t", f"{reference}.fai")
    assert len(lines) > 3000
    assert lines_of(read_all(Reads(), example)) == lines
    for form in "bam", "cram":
        samtools("view", "-T", reference, "-o", tmp_path / f"ex1.{form}", example)
    for path in example, tmp_path / "ex1.bam", tmp_path / "ex1.cram":
        assert figures(str(path), sizes=Sizes(split_bytes=20_000)) == expected_figures(lines)


def test_samtools_own_fastq_files():
    paths = [path for path in SAMTOOLS_TESTS.glob("bam2fq/*.fq.expected") if path.stat().st_size]
    assert len(paths) > 20
    for path in paths:
        assert figures(str(path)) == expected_figures(viewed(path)), path


@pytest.mark.parametrize("convert", [bytes, gzip.compress, as_bam, as_cram])
def test_generated_alignments(tmp_path, convert):
    (path := tmp_path / "reads").write_bytes(convert(sam_text(sam_lines(Random(2), 300))))
    assert figures(str(path), sizes=IN_SPLITS) == expected_figures(viewed(path))


@pytest.mark.parametrize("convert", [bytes, gzip.compress, lambda data: blocked(data, 999)])
def test_generated_fastq(tmp_path, convert):
    (path := tmp_path / "reads").write_bytes(convert(fastq_text(fastq_records(Random(3), 300))))
    assert figures(str(path), sizes=IN_SPLITS) == expected_figures(viewed(path))


def test_a_folder_of_every_format_on_remote_storage(tmp_path):
    text = sam_text(sam_lines(Random(4), 100))
    generate_bam(tmp_path / "a.bam", 500)
    (tmp_path / "b.cram").write_bytes(as_cram(text, "no_ref", "seqs_per_slice=20"))
    (tmp_path / "c.sam").write_bytes(text)
    shutil.copy(SAMPLE_DATA / "reads_1.fastq", tmp_path)
    lines = [line for path in tmp_path.iterdir() for line in viewed(path)]
    samtools("index", tmp_path / "a.bam")
    storage = fsspec.filesystem("memory")
    storage.put(f"{tmp_path}/", "/reads/", recursive=True)
    try:
        assert figures("memory://reads", sizes=IN_SPLITS) == expected_figures(lines)
    finally:
        storage.rm("/reads", recursive=True)


@pytest.mark.parametrize("convert", [bytes, as_bam, as_cram])
def test_columns_are_those_of_the_records(tmp_path, convert):
    lines = sam_lines(Random(5), 80)
    lines.append("mate\t99\tchrA\t7\t9\t2M\tchrB\t90\t-4\tAC\tI5")
    (path := tmp_path / "reads").write_bytes(convert(sam_text(lines)))
    loaded = read_all(Reads(), path)[1]
    reads = loaded.records()
    for batch in loaded, pickle.loads(pickle.dumps(loaded)), AlignmentBatch.of(reads):
        assert batch.names.to_pylist() == [read.query_name for read in reads]
        assert batch.contigs.to_pylist() == [read.reference_name or "*" for read in reads]
        assert batch.bases.text().to_pylist() == [read.query_sequence or "" for read in reads]
        assert [list(row) for row in batch.qualities] == [
            list(read.query_qualities or ()) for read in reads
        ]
        assert [[(n & 15, n >> 4) for n in row] for row in batch.cigars] == [
            read.cigartuples or [] for read in reads
        ]
        assert list(batch.ends) == [r.reference_end or r.reference_start + 1 for r in reads]
        for column, field in {
            "flags": "flag",
            "lengths": "query_length",
            "positions": "reference_start",
            "mapping_qualities": "mapping_quality",
            "mate_contig_ids": "next_reference_id",
            "mate_positions": "next_reference_start",
            "template_lengths": "template_length",
        }.items():
            assert list(getattr(batch, column)) == [getattr(read, field) for read in reads]
    assert [r.to_string() for r in pickle.loads(pickle.dumps(reads))] == lines_of([loaded])


def test_a_cigar_too_long_for_its_field(tmp_path):
    line = f"long\t0\tchrB\t1\t9\t{'1M1I' * 33_000}\t*\t0\t0\t{'AC' * 33_000}\t*"
    (path := tmp_path / "long.bam").write_bytes(as_bam(sam_text([line])))
    batch = read_all(Reads(), path)[1]
    assert lines_of([batch]) == [line]
    assert np.array_equal(batch.cigars[0], [1 << 4, 1 << 4 | 1] * 33_000)
    assert list(batch.ends) == [33_000]


def test_cram_needs_its_reference_only_for_bases(tmp_path):
    reference = shutil.copy(SAMPLE_DATA / "reference.fa", tmp_path / "moved.fa")
    header = HEADER.split("@SQ")[0] + "@SQ\tSN:chr1\tLN:1200\n@SQ\tSN:chr2\tLN:800\n"
    lines = [f"r{n}\t0\tchr{n}\t5\t9\t4M\t*\t0\t0\tACGT\tI5I5" for n in (1, 2)]
    options = f"reference={reference}", "multi_seq_per_slice=1"
    (path := tmp_path / "reads.cram").write_bytes(as_cram(sam_text(lines, header), *options))
    expected = viewed(path)
    assert lines_of(read_all(Cram(), path)) == expected
    reference.unlink()
    assert figures(str(path)) == expected_figures(lines)
    with pytest.raises(RunError, match="cannot be decoded without the reference"):
        lines_of(read_all(Cram(), path))
    assert lines_of(read_all(Cram(SAMPLE_DATA / "reference.fa"), path)) == expected
    assert not (SAMPLE_DATA / "reference.fa.fai").exists()
