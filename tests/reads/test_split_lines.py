import bz2
import gzip
import lzma
import random
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ppl.pipeline import Pipeline
from ppl.runtime.errors import RunError
from ppl.runtime.formats import bgzf, streams
from ppl.runtime.formats.split_lines import leading_lines, read_lines
from tests.pipelines.running import run_pipeline
from tests.reads.splitting import blocked, read_all


class Lines:
    splits = staticmethod(streams.splits)

    def read(self, split, batch_bytes):
        return read_lines(split, batch_bytes, lambda block: bytes(block.data))


PACKINGS = {
    "plain": lambda data: data,
    "gzip members": lambda data: gzip.compress(data[:5]) + gzip.compress(data[5:]),
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "bgzf": lambda data: blocked(data, 3),
    "bgzf files": lambda data: blocked(data[:4], 2) + bgzf.END + blocked(data[4:], 7),
    "bgzf, gzip, bgzf": lambda d: blocked(d[:4], 2) + gzip.compress(d[4:9]) + blocked(d[9:], 3),
    "gzip, bgzf": lambda data: gzip.compress(data[:4]) + blocked(data[4:], 3),
}


@pytest.mark.parametrize("packing", PACKINGS)
@settings(max_examples=30)
@given(st.text("ab\r\n", max_size=30), st.integers(1, 70), st.integers(1, 9))
def test_each_line_is_in_one_block(tmp_path_factory, packing, text, split_bytes, batch_bytes):
    path = tmp_path_factory.getbasetemp() / "lines"
    path.write_bytes(PACKINGS[packing](text.encode()))
    blocks = read_all(Lines(), path, split_bytes, batch_bytes)
    assert b"".join(blocks) == text.encode()
    assert all(block.endswith(b"\n") for block in blocks[:-1])


def test_blocks_inside_a_block_are_not_believed(tmp_path):
    data = b"first\n" + blocked(b"a\nfalse\nlines\n", 4) + b"\nlast\n"
    (path := tmp_path / "nested").write_bytes(blocked(data, 1000, level=0))
    retries = []
    for size in range(1, 60):
        assert b"".join(read_all(Lines(), path, size, retries=retries)) == data
    assert retries


def test_bgzip_reads_what_is_written_and_back(tmp_path):
    data = random.Random(1).randbytes(200_000)
    (path := tmp_path / "a.gz").write_bytes(blocked(data, len(data)))
    done = subprocess.run(["bgzip", "-dc", path], capture_output=True, check=True)
    assert (done.stdout, done.stderr) == (data, b"")
    path.write_bytes(subprocess.check_output(["bgzip"], input=data))
    assert b"".join(read_all(Lines(), path, 30_000)) == data


@pytest.mark.parametrize("pack", [lambda data: blocked(data, 9), gzip.compress])
@pytest.mark.parametrize("split_bytes", [25, 1000])
def test_every_truncation_is_noticed(tmp_path, pack, split_bytes):
    packed, path = pack(b"one\ntwo\nthree\nfour\n"), tmp_path / "cut.gz"
    for size in range(2, len(packed)):
        path.write_bytes(packed[:size])
        with pytest.raises(RunError, match=r"cut\.gz.* at byte \d+"):
            read_all(Lines(), path, split_bytes)


def test_no_changed_byte_changes_the_text(tmp_path):
    data, path = b"one\ntwo\nthree\nfour\n", tmp_path / "bad.gz"
    packed = blocked(data, 9)
    for at in range(2, len(packed)):
        for byte in (0, packed[at] ^ 1):
            path.write_bytes(packed[:at] + bytes([byte]) + packed[at + 1 :])
            try:
                assert b"".join(read_all(Lines(), path, 25)) == data
            except RunError as error:
                assert "bad.gz" in str(error)


def test_leading_lines(tmp_path):
    (path := tmp_path / "a").write_bytes(blocked(b"#a\r\n#b\nc\n#d\n", 3))
    assert leading_lines(str(path), b"#") == b"#a\r\n#b\n"


def test_a_large_file_that_cannot_be_split_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "_WORTH_SPLITTING", 10)
    pipeline = Pipeline()
    pipeline.load_text("data").save("out")
    for packing, reported in ("gzip members", 1), ("bgzf", 0):
        (path := tmp_path / packing).write_bytes(PACKINGS[packing](b"some\nlines\n"))
        counts = run_pipeline(pipeline, {"data": str(path)}).report["processors"].get("data", {})
        assert counts.get("large gzip files that were not split (bgzip's can be)", 0) == reported
