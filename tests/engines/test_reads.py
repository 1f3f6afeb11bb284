"""The samples for reads agree with samtools on Spark too."""

import gzip
import shutil
from random import Random

import pytest

from ppl.runtime.sizes import Sizes
from tests.reads.generating import as_bam, as_cram, fastq_records, fastq_text, sam_lines, sam_text
from tests.reads.oracle import (
    EXAMPLES,
    SAMPLE_DATA,
    expected_figures,
    figures,
    files_in,
    sample_job,
    samtools,
    viewed,
    without_urls,
)
from tests.reads.splitting import blocked
from tests.shared import SHARED, needs_shared
from tests.support import parts, run

pytestmark = pytest.mark.usefixtures("spark")


def on_spark(split_bytes):
    return {"engine": "spark", "workers": 2, "sizes": Sizes(split_bytes=split_bytes, light_bytes=0)}


@needs_shared
def test_the_specification_s_files(tmp_path):
    folder = SHARED / "formats"
    paths, reference = files_in(folder, ".sam", ".cram"), folder / "cram" / "ce.fa"
    lines = []
    for path in paths:
        lines += viewed(without_urls(path, tmp_path), *["-T", reference] * (path.suffix == ".cram"))
    assert figures(list(map(str, paths)), **on_spark(1_000_000)) == expected_figures(lines)


def test_examples_and_generated_files(tmp_path):
    (data := tmp_path / "data").mkdir()
    reference = shutil.copy(EXAMPLES / "ex1.fa", tmp_path)
    samtools("view", "-T", reference, "-o", data / "ex1.bam", EXAMPLES / "ex1.sam.gz")
    shutil.copy(EXAMPLES / "toy.sam", data)
    text, fastq = sam_text(sam_lines(Random(9), 200)), fastq_text(fastq_records(Random(9), 300))
    (data / "decoys.bam").write_bytes(blocked(gzip.decompress(as_bam(text)), 150))
    (data / "reads.cram").write_bytes(as_cram(text, "no_ref", "seqs_per_slice=5"))
    (data / "reads.fastq").write_bytes(fastq)
    (data / "reads.fastq.gz").write_bytes(blocked(fastq, 500))
    lines = [line for path in data.iterdir() for line in viewed(path)]
    assert figures(str(data), **on_spark(30_000)) == expected_figures(lines)


def test_aligning_and_calling_gives_the_local_result(tmp_path):
    inputs = {"data": str(SAMPLE_DATA / "*.fastq"), "reference": str(SAMPLE_DATA / "reference.fa")}
    here, there = tmp_path / "local", tmp_path / "spark"
    run(sample_job("align_and_call"), inputs, out=here, workers=1)
    run(sample_job("align_and_call"), inputs, out=there, **on_spark(30_000))
    assert parts(there, "variants") == parts(here, "variants")
    assert gzip.decompress(parts(there, "alignments")) == gzip.decompress(parts(here, "alignments"))
