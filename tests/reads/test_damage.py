"""Damaged input fails with its file and a position, and leaves no finished output."""

import gzip
import re
from functools import cache
from random import Random

import pytest

from ppl.pipeline.reads import Bam, Cram, Fastq, Reads
from ppl.runtime.errors import RunError
from ppl.runtime.formats import bgzf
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
from tests.reads.oracle import SAMTOOLS_TESTS, figures, sample_job
from tests.reads.splitting import blocked, read_all
from tests.shared import SAMPLES
from tests.support import command, run

FASTQ = fastq_text(fastq_records(Random(0), 12))
SAM = sam_text(sam_lines(Random(0), 12, decoys=False))
GOOD = b"@a\nACGT\n+\nIIII\n"


@cache
def packed(form):
    match form:
        case "bam":
            return blocked(gzip.decompress(as_bam(SAM)), 300)
        case "cram":
            return as_cram(SAM, "no_ref", "seqs_per_slice=4")
        case "fastq.bgz":
            return blocked(FASTQ, 200)
    return gzip.compress(FASTQ)


def read_everything(loader, path, split_bytes):
    return [str(read) for batch in read_all(loader, path, split_bytes) for read in batch.records()]


def naming(path):
    return rf"{re.escape(str(path))}.* byte \d+"


@pytest.mark.parametrize("form", ["bam", "cram", "fastq.bgz", "fastq.gz"])
def test_a_file_cut_anywhere(tmp_path, form):
    data, path = packed(form), tmp_path / "cut"
    block_ends = [found.start() for found in re.finditer(re.escape(bgzf.END[:4]), data)][1:]
    for size in {*range(5, len(data), 13), *block_ends, len(data) - 1, len(data) - 38}:
        path.write_bytes(data[:size])
        for split_bytes in 300, 10**6:
            with pytest.raises(RunError, match=naming(path)):
                read_everything(Reads(), path, split_bytes)


@pytest.mark.parametrize("form", ["bam", "cram", "fastq.bgz", "fastq.gz"])
def test_a_flipped_bit_never_changes_the_records(tmp_path, form):
    data, path, random = packed(form), tmp_path / "flipped", Random(0)
    path.write_bytes(data)
    right, refused = read_everything(Reads(), path, 400), 0
    for at in random.sample(range(len(data)), 80):
        path.write_bytes(data[:at] + bytes([data[at] ^ 1 << random.randrange(8)]) + data[at + 1 :])
        try:
            # Some bytes, such as gzip's time stamp, mean nothing.
            assert read_everything(Reads(), path, 400) == right
        except RunError as error:
            assert re.search(naming(path), str(error))
            refused += 1
    assert refused > 60


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (b"@b\nACGT\n+\nII", "ends inside this record"),
        (b"@b\nACGT\n+\n", "ends inside this record"),
        (b"@b\nACGT\n", "ends inside this record"),
        (b"@b", "ends inside this record"),
        (b"@b\nACGT\nIIII\n" + GOOD, r"not followed by a '\+' line"),
        (b"@b\nACGT\n-\nIIII\n" + GOOD, r"not followed by a '\+' line"),
        (b"@b\nACGT\n+\nIIIII\n" + GOOD, "one quality for each base"),
        (b"@b\nACGT\n+\nIII\n" + GOOD, "one quality for each base"),
        (b"@b\nACGT\n+\nII I\n" + GOOD, "one quality for each base"),
        (b"b\nACGT\n+\nIIII\n" + GOOD, "must start with '@'"),
        (bytes(4), "must start with '@'"),
    ],
)
@pytest.mark.parametrize("split_bytes", [4, 1000])
def test_a_bad_fastq_record(tmp_path, record, reason, split_bytes):
    (path := tmp_path / "bad.fastq").write_bytes(2 * GOOD + record)
    with pytest.raises(RunError, match=f"bad.fastq, at byte {2 * len(GOOD)}: .*{reason}"):
        read_all(Fastq(), path, split_bytes)


@pytest.mark.parametrize(
    "line",
    [
        "r\t0\tchrA\t1\t0\t4M\t*\t0\t0\tACGT\tII",
        "r\t0\tchrA\t1\t0\t4M\t*\t0\t0\tAC",
        "r\t0\tchrA\t1\t0\t5M\t*\t0\t0\tACGT\tIIII",
        "r\t0\tchrA\tx\t0\t4M\t*\t0\t0\tACGT\tIIII",
        "@SQ\tSN:other\tLN:5",
    ],
)
def test_a_bad_sam_line(tmp_path, line):
    (path := tmp_path / "bad.sam").write_bytes(SAM + line.encode())
    with pytest.raises(RunError, match=f"bad.sam, at byte {len(SAM)}: "):
        read_all(Reads(), path, 500)


def test_a_bad_record_in_sound_blocks(tmp_path):
    data = gzip.decompress(packed("bam"))
    start = len(gzip.decompress(as_bam(HEADER.encode())))
    for bad in data[:-3], data + bytes(40), data[: start + 4] + b"\7" + data[start + 5 :]:
        (path := tmp_path / "bad.bam").write_bytes(blocked(bad, 300))
        with pytest.raises(RunError, match=naming(path)):
            read_all(Bam(), path, 200)


@pytest.mark.parametrize("loader", [Reads(), Bam(), Cram(), Fastq()])
def test_another_format(tmp_path, loader):
    (path := tmp_path / "genome.fa").write_text(">chr1\nACGT\n")
    with pytest.raises(RunError, match=naming(path)):
        read_all(loader, path)


def test_an_empty_file_holds_no_reads_unless_its_format_is_never_empty(tmp_path):
    (tmp_path / "a.fastq").touch()
    assert figures(str(tmp_path)) == {"base_quality": [], "read_length": []}
    (tmp_path / "b.bam").touch()
    with pytest.raises(RunError, match=naming(tmp_path / "b.bam")):
        figures(str(tmp_path))


def test_lines_that_end_with_carriage_returns_alone(tmp_path):
    (path := tmp_path / "old.fastq").write_bytes(FASTQ.replace(b"\n", b"\r"))
    with pytest.raises(RunError, match="not CR alone"):
        read_all(Reads(), path)


def test_samtools_own_damaged_files():
    folder = SAMTOOLS_TESTS / "quickcheck"
    paths = [*folder.glob("*truncated*"), *folder.glob("*badheader*")]
    assert len(paths) >= 4
    for path in paths:
        with pytest.raises(RunError, match=naming(path)):
            figures(str(path))


@pytest.mark.parametrize("form", ["bam", "cram", "fastq.bgz"])
def test_a_run_in_splits_publishes_nothing(tmp_path, form):
    data = packed(form)
    middle = len(data) * 2 // 3
    (path := tmp_path / "damaged").write_bytes(data[:middle] + bytes(30) + data[middle + 30 :])
    options = {"out": tmp_path / "out", "sizes": Sizes(split_bytes=150), "workers": 1}
    with pytest.raises(RunError, match=naming(path)):
        run(sample_job("base_quality"), {"data": str(path)}, **options)
    assert not (tmp_path / "out" / "result").exists()


def test_the_command_exits_with_status_3(tmp_path):
    (path := tmp_path / "cut.bam").write_bytes(packed("bam").removesuffix(bgzf.END))
    sample, out = SAMPLES / "read_length.py", tmp_path / "out"
    done = command("run", sample, "-i", f"data={path}", "--out", out)
    assert done.returncode == 3
    assert f"{path} is damaged at byte {path.stat().st_size}" in done.stderr
    assert not (out / "result").exists()
