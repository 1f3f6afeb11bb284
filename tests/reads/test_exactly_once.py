"""Every record is read once, in order, whatever the sizes of splits, blocks and batches."""

import gzip
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ppl.pipeline import Pipeline, batched
from ppl.pipeline.reads import Bam, Fastq, Reads
from ppl.runtime.formats import bgzf
from ppl.runtime.sizes import Sizes
from tests.pipelines.running import run_pipeline
from tests.reads.generating import (
    DECOY_TAG,
    PACKINGS,
    as_bam,
    as_cram,
    fastq_records,
    fastq_text,
    sam_lines,
    sam_text,
)
from tests.reads.oracle import lines_of, viewed
from tests.reads.splitting import blocked, read_all

seeds = st.integers(0, 2**32).map(Random)
endings = st.sampled_from(["\n", "\r\n"])
batch_sizes = st.sampled_from([1, 60, 500, 2**20])
cuts = st.integers(20, 400)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("splits") / "reads"


def fastq_in(batches):
    reads = (read for batch in batches for read in batch.records())
    return [(read.name, read.comment, read.sequence, read.quality) for read in reads]


@pytest.mark.parametrize("packing", PACKINGS)
@settings(max_examples=25)
@given(seeds, endings, st.sampled_from([7, 10**6]), cuts, st.integers(10, 600), batch_sizes)
def test_fastq(path, packing, random, ending, width, cut, split_bytes, batch_bytes):
    records = fastq_records(random, random.randint(0, 12))
    path.write_bytes(PACKINGS[packing](fastq_text(records, ending, width), cut))
    assert fastq_in(read_all(Reads(), path, split_bytes, batch_bytes)) == records


@pytest.mark.parametrize("packing", PACKINGS)
@settings(max_examples=12)
@given(seeds, endings, cuts, st.integers(100, 900), batch_sizes)
def test_sam(path, packing, random, ending, cut, split_bytes, batch_bytes):
    lines = sam_lines(random, random.randint(0, 8))
    path.write_bytes(PACKINGS[packing](sam_text(lines).replace(b"\n", ending.encode()), cut))
    assert lines_of(read_all(Reads(), path, split_bytes, batch_bytes)) == lines


@pytest.mark.parametrize("packing", PACKINGS)
@settings(max_examples=20)
@given(seeds, cuts, st.integers(30, 900), batch_sizes)
def test_bam(path, packing, random, cut, split_bytes, batch_bytes):
    lines = sam_lines(random, random.randint(0, 12))
    path.write_bytes(PACKINGS[packing](gzip.decompress(as_bam(sam_text(lines))), cut))
    assert lines_of(read_all(Reads(), path, split_bytes, batch_bytes)) == lines


@pytest.mark.parametrize("version", ["2.1", "3.0", "3.1"])
@settings(max_examples=8)
@given(seeds, st.integers(1, 5), st.integers(100, 2000), batch_sizes)
def test_cram(path, version, random, slice_reads, split_bytes, batch_bytes):
    text = sam_text(sam_lines(random, random.randint(0, 12)))
    path.write_bytes(as_cram(text, "no_ref", f"version={version}", f"seqs_per_slice={slice_reads}"))
    assert lines_of(read_all(Reads(), path, split_bytes, batch_bytes)) == viewed(path)


def names_in(batches):
    return [name for batch in batches for name in batch.names.to_pylist()]


# From its first quality line on, this reads as other records.
AMBIGUOUS_FASTQ = b"@a\nAC\n+\n@b\n@c\nGGGG\nTT\n+\n@d\nAC\n+I\n@e\n\n+\n\n@f\nC\n+\n@\n"


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
@pytest.mark.parametrize("packing", ["plain", "bgzf"])
def test_fastq_at_every_split_size(path, packing, ending):
    path.write_bytes(data := PACKINGS[packing](AMBIGUOUS_FASTQ.replace(b"\n", ending), 9))
    for split_bytes in range(1, len(data) + 2):
        assert names_in(read_all(Fastq(), path, split_bytes)) == list("acef")


@pytest.fixture(scope="module")
def decoyed():
    """Decompressed BAM, whose tags hold the bytes of further records."""
    lines = [f"r{n}\t4\t*\t0\t0\t*\t*\t0\t0\t*\t*\t{DECOY_TAG}" for n in range(3)]
    return gzip.decompress(as_bam(sam_text(lines)))


def test_bam_at_every_split_size(path, decoyed):
    path.write_bytes(data := blocked(decoyed, 110))
    retries = []
    for split_bytes in range(1, len(data) + 2):
        assert names_in(read_all(Bam(), path, split_bytes, retries=retries)) == ["r0", "r1", "r2"]
    assert retries, "no guess was misled, so this shows nothing"


@pytest.mark.parametrize("split_bytes", [15, 64, 100, 170])
@pytest.mark.parametrize("level", [0, 6])
def test_a_run_mends_wrong_guesses(path, decoyed, split_bytes, level):
    path.write_bytes(blocked(decoyed, 70, level) + bgzf.END)
    pipeline = Pipeline()
    pipeline.load("data", Reads()).map(batched(lambda reads: reads.names)).save("names")
    sizes = Sizes(split_bytes=split_bytes)
    result = run_pipeline(pipeline, {"data": str(path)}, sizes=sizes, workers=1)
    assert result.outputs["names"] == ["r0", "r1", "r2"]


def test_a_read_of_many_blocks_and_splits(path):
    random = Random(1)
    bases, qualities = ("".join(random.choices(letters, k=200_000)) for letters in ("ACGT", "@+I"))
    reads = [("a", "A", "I"), ("long", bases, qualities), ("b", "C", "@")]
    lines = [f"{name}\t4\t*\t0\t0\t*\t*\t0\t0\t{b}\t{q}" for name, b, q in reads]
    for data in sam_text(lines), as_bam(sam_text(lines)), as_cram(sam_text(lines)):
        path.write_bytes(data)
        assert lines_of(read_all(Reads(), path, 20_000, 1000)) == lines
    records = [(name, None, b, q) for name, b, q in reads]
    path.write_bytes(fastq_text(records))
    assert fastq_in(read_all(Reads(), path, 20_000, 1000)) == records


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf@a\nAC\n+\nII\n@b\nG\n+\n5\n",
        b"@a\nAC\n+\nII\n@b\nG\n+\n5",
        b"\n@a\nAC\n+\nII\n\n@b\nG\n+\n5\n\n\n",
        b"@a\r\nAC\r\n+\r\nII\n@b\nG\n+\n5\r\n",
        b"@a \nAC \n+ \nII\t\n  \n@b \nG \n+\n5 \n \n",
    ],
    ids=["byte order mark", "no last line break", "blank lines", "mixed endings", "padded"],
)
def test_fastq_as_people_save_it(path, saved):
    path.write_bytes(saved)
    for split_bytes in range(1, len(saved) + 1):
        found = fastq_in(read_all(Reads(), path, split_bytes))
        assert found == [("a", None, "AC", "II"), ("b", None, "G", "5")]
