"""Every site is read exactly once, however a file is stored and split."""

import random
import subprocess

import fsspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ppl.pipeline.variants import Variants
from tests.reads.splitting import blocked, read_all
from tests.support import TINY
from tests.variants.generating import FORMS, header_for, random_vcf, raw_bcf, write
from tests.variants.oracle import bcftools, quality_control
from tests.variants.running import SMALL, job_of, lines_in, pairs, sample


def positions_in(batches):
    return [position for batch in batches for position in batch.positions.tolist()]


@pytest.mark.parametrize("form", ["crlf", "unterminated", "bgzf files", "bcf uncompressed"])
def test_a_split_may_start_at_every_byte(tmp_path, form):
    header = (
        "##fileformat=VCFv4.2\n##contig=<ID=2>\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
    )
    lines = [f"2\t{n}\t.\tA\t{'C' * n * n}\t.\t.\t.\n" for n in (1, 9, 2)]
    path = write(tmp_path / "data", header, lines, form)
    for split_bytes in (1, *range(23, path.stat().st_size + 2, 3)):
        assert positions_in(read_all(Variants(), path, split_bytes)) == [1, 9, 2], split_bytes


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=5, deadline=None, derandomize=True, database=None)
@given(
    seed=st.integers(0, 10**6),
    samples=st.sampled_from([3, 0, 1, 60]),
    splits=st.integers(2, 60),
    batch_bytes=st.sampled_from([700, 1, 1 << 20]),
)
def test_each_site_is_read_once(tmp_path_factory, form, seed, samples, splits, batch_bytes):
    header, lines = random_vcf(seed, 25, samples)
    path = write(tmp_path_factory.mktemp("split") / "data", header, lines, form)
    batches = read_all(Variants(), path, path.stat().st_size // splits, batch_bytes)
    if form.startswith("bcf"):
        lines = bcftools("view", "-H", given=header + "".join(lines)).splitlines(keepends=True)
    assert lines_in(batches) == lines
    assert {batch.samples for batch in batches} == {tuple(f"S{n}" for n in range(samples))}


def test_values_that_look_like_bcf_records_are_not_read_as_records(tmp_path):
    header = header_for([])
    decoy = raw_bcf((header + "2\t777\t.\tA\tG\t.\t.\t.\n" * 8).encode())
    decoy = decoy[len(raw_bcf(header.encode())) :]
    lines = [f"2\t{n}\t.\tA\tG\t.\t.\tNOTE={'z' * len(decoy)}\n" for n in range(1, 6)]
    content = raw_bcf((header + "".join(lines)).encode()).replace(b"z" * len(decoy), decoy)
    path, retries = tmp_path / "data", []
    for stored in (content, blocked(content, 50)):
        path.write_bytes(stored)
        for split_bytes in (64, 150, 333):
            batches = read_all(Variants(), path, split_bytes, retries=retries)
            assert positions_in(batches) == [1, 2, 3, 4, 5]
    assert retries
    job = job_of(lambda sites: sites.map(lambda site: (site.contig, site.pos)))
    assert pairs(job, {"data": path}, sizes=TINY) == [("2", n) for n in range(1, 6)]


def test_sites_longer_than_a_block_and_a_split(tmp_path):
    rng, names = random.Random(0), [f"S{n}" for n in range(30_000)]
    cells = ["\t".join(rng.choices(["0/0", "0|1", "./.", "1"], k=len(names))) for _ in range(4)]
    lines = [f"2\t{n + 1}\t.\tA\tG\t.\t.\t.\tGT\t{row}\n" for n, row in enumerate(cells)]
    source = write(tmp_path / "data.vcf", header_for(names), lines)
    for kind in ("-Oz", "-Ob"):
        bcftools("view", kind, "-o", path := tmp_path / "packed", source)
        assert lines_in(read_all(Variants(), path, 12_000, 1000)) == lines


@pytest.mark.parametrize("form", ["plain", "bgzf", "bcf"])
def test_files_put_end_to_end(tmp_path, form):
    header, lines = random_vcf(2, 20, 2)
    halves = [
        write(tmp_path / "half", header, own, form).read_bytes() for own in (lines[:9], lines[9:])
    ]
    (path := tmp_path / "data").write_bytes(b"".join(halves))
    for split_bytes in (300, 1 << 20):
        assert positions_in(read_all(Variants(), path, split_bytes)) == list(range(1, 200, 10))


def test_a_file_as_an_editor_saves_it(tmp_path):
    header, lines = random_vcf(3, 20, 2)
    text = "\ufeff" + header + "\n" + "".join(lines).replace("\n", "\t\r\n") + "\r\n\n"
    (path := tmp_path / "data").write_bytes(text.encode())
    assert lines_in(read_all(Variants(), path, 200)) == lines


def test_a_folder_with_indexes(tmp_path):
    source = write(tmp_path / "source", *random_vcf(4, 60, 3))
    (folder := tmp_path / "data").mkdir()
    for name, kind, index in [("a.vcf.gz", "-Oz", "-t"), ("b.bcf", "-Ob", "-c")]:
        bcftools("view", kind, "-o", folder / name, source)
        bcftools("index", index, folder / name)
    subprocess.run(["bgzip", "--reindex", folder / "a.vcf.gz"], check=True)
    assert pairs(sample("vcf_qc"), {"data": folder}) == quality_control(source) * 2


@pytest.mark.parametrize("form", ["plain", "gzip", "bgzf", "bcf"])
def test_a_url(tmp_path, form):
    path = write(tmp_path / "data", *random_vcf(5, 100, 3), form)
    fsspec.filesystem("memory").pipe(f"/variants/{form}", path.read_bytes())
    found = pairs(sample("vcf_qc"), {"data": f"memory://variants/{form}"}, sizes=SMALL)
    assert found == quality_control(path)
