"""Damage is refused with the file and the place."""

import random
import re

import pytest

from ppl.pipeline.variants import Variants, Vcf
from ppl.runtime.errors import RunError
from tests.reads.splitting import read_all
from tests.shared import SAMPLES
from tests.support import command, run
from tests.variants.generating import header_for, random_vcf, raw_bcf, write
from tests.variants.running import SMALL, job_of, sample, saved

GOOD = "2\t5\t.\tA\tG\t.\t.\t.\tGT\t0/1\t1/1\n"


def decode(path, split_bytes=1 << 20):
    return [
        (
            b.loci,
            b.ids,
            b.qualities,
            b.types,
            b.filters,
            b.allele_counts,
            b.info("DP"),
            b.sample_values("DP"),
        )
        for b in read_all(Variants(), path, split_bytes)
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            b"2\t9\t.\tA\tG\t.\t.\t.\tGT\t0/1",
            "byte {}: the line has 10 columns, and the header has 11",
        ),
        (b"2\t9\t.\tA\tG\t.\t.\t.\tGT\t0/1\t0/1\t0/1", "byte {}: the line has 12 columns"),
        (b"2 9 . A G . . . GT 0/1 0/1", "byte {}: the line has 1 columns"),
        (b"\0" * 50, "byte {}: the line has 1 columns"),
        (header_for("AC").splitlines()[-1].encode(), "byte {}: a second header differs"),
        (b"2\tnine\t.\tA\tG\t.\t.\t.\tGT\t0/1\t0/1", "site 2:nine: POS is not a whole number"),
        (b"2\t-9\t.\tA\tG\t.\t.\t.\tGT\t0/1\t0/1", "site 2:-9: POS is negative"),
        (b"2\t9\t\xff\tA\tG\t.\t.\t.\tGT\t0/1\t0/1", "site 2:9: ID is not valid UTF-8"),
        (b"2\t9\t.\tA\tG\t1,5\t.\t.\tGT\t0/1\t0/1", "site 2:9: QUAL is not a number"),
        (b"2\t9\t.\tA\tG\t.\t.\tDP=x\tGT\t0/1\t0/1", "site 2:9: INFO/DP is not a whole number"),
        (b"2\t9\t.\tA\tG\t.\t.\t.\tGT:DP\t0/1:x\t0/1", "site 2:9: FORMAT/DP is not a number"),
        (b"2\t9\t.\tA\tG\t.\t.\t.\tGT\t0/1\t0/x", "site 2:9: the genotype of sample B"),
        (b"2\t9\t.\tA\tG\t.\t.\t.\tGT\t0-1\t0/1", "site 2:9: the genotype of sample A"),
        (b"2\t9\t.\tA\tG\t.\t.\t.\tGT\t0/1\t0/", "site 2:9: the genotype of sample B"),
        (b"2\t9\t.\tA\tG\t.\t.\t.\tGT\t0/1\t0/2", "site 2:9: a genotype names an allele"),
    ],
)
def test_a_bad_line(tmp_path, line, message):
    before = (header_for("AB") + GOOD).encode()
    (path := tmp_path / "data").write_bytes(before + line + b"\n" + GOOD.encode())
    for split_bytes in (len(before) - 5, 1 << 20):
        expected = f"{path} is damaged at {message.format(len(before))}"
        with pytest.raises(RunError, match=re.escape(expected)):
            decode(path, split_bytes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is not a VCF file"),
        (GOOD, "is not a VCF file"),
        ("BCF\x04", "is not of BCF version 2.2"),
        ("##fileformat=VCFv4.2\n" + GOOD, "the header does not end with"),
        (header_for("AB").replace("\t", " "), "the header does not end with"),
        ((header_for("AB") + GOOD).replace("\n", "\r"), "its lines end in CR alone"),
        (header_for("AA"), "two samples have the same name"),
    ],
    ids=range(7),
)
def test_a_bad_header(tmp_path, content, message):
    (path := tmp_path / "data").write_text(content)
    with pytest.raises(RunError, match=f"{path}.*{message}"):
        decode(path)


def test_text_that_is_not_utf_8_is_copied_but_refused_by_pysam(tmp_path):
    content = (header_for("AB") + GOOD.replace(".\tGT", "NOTE=é\tGT")).encode("latin-1")
    (path := tmp_path / "data").write_bytes(content)
    file = saved(job_of(lambda sites: sites, Vcf()), {"data": path}, tmp_path / "out")
    assert file.read_bytes() == content
    job = job_of(lambda sites: sites.map(lambda site: site), Vcf())
    with pytest.raises(RunError, match=r"not valid UTF-8 in the text that starts '2\\t5"):
        saved(job, {"data": path}, tmp_path / "records")


def test_a_record_that_htslib_refuses(tmp_path):
    lines = [GOOD, "2\t9\t.\tA\tG\t.\t.\t.\tGT\t0/1:5:5\t0/1\n", GOOD]
    path = write(tmp_path / "data", header_for("AB"), lines)
    with pytest.raises(RunError, match=f"{path} is damaged at site 2:9"):
        [batch.records() for batch in read_all(Variants(), path)]


@pytest.mark.parametrize("form", ["gzip", "bgzf", "bcf"])
def test_a_compressed_file_cut_or_changed_anywhere(tmp_path, form):
    path, rng = write(tmp_path / "data", *random_vcf(6, 30, 3), form), random.Random(0)
    whole = path.read_bytes()
    # Without its last 28 bytes, a BGZF file lacks only its end marker.
    cuts = [len(whole) - 1, len(whole) - 28, *rng.sample(range(20, len(whole) - 40), 20)]
    holes = [whole[:at] + bytes(40) + whole[at + 40 :] for at in cuts[2:]]
    for content in [whole[:cut] for cut in cuts] + holes:
        path.write_bytes(content)
        with pytest.raises(RunError, match=f"{path}.* byte [0-9]+"):
            decode(path, rng.choice([900, 1 << 20]))


def test_an_uncompressed_bcf_file_cut_inside_a_record(tmp_path):
    whole = write(
        path := tmp_path / "data", header_for("AB"), [GOOD] * 2, "bcf uncompressed"
    ).read_bytes()
    start = len(raw_bcf((header_for("AB") + GOOD).encode()))
    for cut in range(start + 1, len(whole)):
        path.write_bytes(whole[:cut])
        with pytest.raises(RunError, match=f"{path}, at byte {start}: the file ends inside"):
            decode(path)


@pytest.mark.parametrize("form", ["plain", "bcf uncompressed"])
def test_changed_bytes_give_a_result_or_a_clear_error(tmp_path, form):
    header, lines = random_vcf(7, 6, 2)
    whole, rng = (
        write(path := tmp_path / "data", header, lines, form).read_bytes(),
        random.Random(0),
    )
    refused = 0
    for _ in range(150):
        content = bytearray(whole)
        content[rng.randrange(len(header), len(whole))] = rng.choice(b"\0\t\n\x11\x7f\xf7\xff.:9")
        path.write_bytes(content)
        try:
            decode(path)
        except RunError as error:
            assert str(path) in str(error)
            refused += 1
    assert refused > 30


@pytest.mark.parametrize("form", ["plain", "bgzf", "bcf"])
def test_a_run_that_meets_damage_leaves_no_output(tmp_path, form):
    path = write(tmp_path / "data", *random_vcf(8, 100, 9), form)
    path.write_bytes(path.read_bytes()[:-20])
    for number, job in enumerate([sample("vcf_qc"), job_of(lambda sites: sites, Vcf())]):
        with pytest.raises(RunError, match=f"{path}.* byte [0-9]+"):
            run(job, {"data": path}, out=tmp_path / str(number), sizes=SMALL, keep_going=True)
        assert not (tmp_path / str(number) / "result").exists()


def test_a_cut_in_the_last_column_cannot_be_told_from_an_edit_and_is_reported(tmp_path):
    path = write(tmp_path / "data", header_for("AB"), [GOOD[:-3]])
    result = run(sample("vcf_qc"), {"data": path})
    assert "'files whose last line has no line break': 1" in str(result.report)


def test_the_command_reports_damage(tmp_path):
    path = write(tmp_path / "data", header_for("AB"), [GOOD, GOOD[:-8]])
    done = command("run", SAMPLES / "vcf_qc.py", "-i", f"data={path}")
    assert (done.returncode, done.stdout) == (3, "")
    assert f"{path} is damaged at byte" in done.stderr
