import gzip
import random

import pytest

from ppl.pipeline.variants import DropDuplicates, Vcf, sort_sites
from ppl.runtime.errors import RunError
from tests.shared import needs_shared
from tests.variants.generating import header_for, random_vcf, write
from tests.variants.oracle import bcftools, body, query
from tests.variants.running import SMALL, SPECIFICATION, job_of, saved


def copied(path, out, build=lambda sites: sites, compressed=False):
    return saved(job_of(build, Vcf(compressed)), {"data": path}, out, sizes=SMALL)


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("form", ["plain", "bgzf crlf"])
def test_text_is_kept_as_it_was(tmp_path, form, compressed):
    header, lines = random_vcf(12, 100, 3)
    file = copied(
        write(tmp_path / "data", header, lines, form), tmp_path / "out", compressed=compressed
    )
    assert (gzip.decompress if compressed else bytes)(
        file.read_bytes()
    ).decode() == header + "".join(lines)
    if compressed:
        bcftools("index", "-t", file)
        assert len(bcftools("view", "-H", "-r", "10", file).splitlines()) == 33


@needs_shared
def test_the_specifications_files_through_records(tmp_path):
    job = job_of(lambda sites: sites.map(lambda site: site).cache(), Vcf())
    for path in SPECIFICATION:
        assert body(saved(job, {"data": path}, tmp_path / path.stem)) == body(path), path.name


def test_bcf_is_saved_as_bcftools_shows_it(tmp_path):
    path = write(tmp_path / "data", *random_vcf(13, 100, 3), "bcf")
    file = copied(path, tmp_path / "out", lambda sites: sites.filter(DropDuplicates))
    assert file.read_text() == bcftools("view", "--no-version", "-e", 'FILTER~"DUP"', path)


@pytest.mark.parametrize("form", ["plain", "bcf"])
def test_floats_of_a_site_keep_their_digits(tmp_path, form):
    lines = ["2\t1\t.\tA\tG\t12345.67\t.\tMQ=1.0000001;W=0.1,.,0.1234567\tGT\t0/1\n"]
    path = write(tmp_path / "data", header_for("A"), lines, form)
    file = copied(path, tmp_path / "out", lambda c: c if form == "bcf" else c.map(lambda s: s))
    assert file.read_text().splitlines(keepends=True)[-1:] == lines


def test_records_may_be_changed_and_get_new_fields(tmp_path):
    def annotate(site):
        if "TWICE" not in site.header.info:
            site.header.info.add("TWICE", 1, "Integer", "Twice the position")
        site.info["TWICE"] = 2 * site.pos
        return site

    path = write(tmp_path / "data", *random_vcf(14, 60, 2))
    file = copied(path, tmp_path / "out", lambda sites: sort_sites(sites.map(annotate)))
    assert query(file.read_text(), "%POS", "%TWICE") == [
        [str(n), str(2 * n)] for n in range(1, 600, 10)
    ]


@pytest.mark.parametrize(
    "build",
    [
        lambda sites: sites.filter(lambda site: False),
        lambda sites: sites.transform(lambda site: []),
        lambda sites: sites.filter(lambda site: False).cache(),
        lambda sites: sort_sites(sites.filter(lambda site: False)),
    ],
)
def test_no_sites_give_the_header(tmp_path, build):
    header, lines = random_vcf(15, 10, 2)
    assert (
        copied(write(tmp_path / "data", header, lines), tmp_path / "out", build).read_text()
        == header
    )


def test_sorting_gives_bcftools_order(tmp_path):
    header, lines = random_vcf(16, 100, 2)
    random.Random(0).shuffle(lines)
    path = write(tmp_path / "data", header, lines)
    expected = bcftools("view", "-H", given=bcftools("sort", "-T", tmp_path / "sort", path))
    assert "".join(body(copied(path, tmp_path / "out", sort_sites))) == expected


def test_a_file_for_each_contig_is_sorted_without_a_change_to_any_line(tmp_path):
    (folder := tmp_path / "data").mkdir()
    lines = [f"{n}\t1\t.\tA\tG\t12345.678\t.\tMQ=1.50\tGT\t0/1\n" for n in (4, 7, 11)]
    for name, line in zip("cba", lines, strict=True):
        contig = f"##contig=<ID={line.split()[0]}>\n#CHROM"
        write(folder / name, header_for("A").replace("#CHROM", contig), [line])
    file = saved(job_of(sort_sites, Vcf()), {"data": folder}, tmp_path / "out")
    assert file.read_text().splitlines(keepends=True)[-3:] == lines
    assert file.read_text().count("##contig") == 6


def test_the_order_of_contigs(tmp_path):
    contigs = ["chr2", "chr10", "chrX", "chrY", "chrM", "chr1_alt", "scaffold9", "scaffold10"]
    lines = [f"{contig}\t1\t.\tA\tG\t.\t.\t.\n" for contig in contigs]
    path = write(tmp_path / "data", header_for([]), reversed(lines))
    assert body(copied(path, tmp_path / "out", sort_sites)) == lines


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("build", [lambda sites: sites, sort_sites])
def test_samples_keep_their_identity_across_files(tmp_path, build, compressed):
    (folder := tmp_path / "data").mkdir()
    write(folder / "1", header_for("AB"), ["2\t1\t.\tA\tG\t.\t.\t.\tGT\t0/1\t1/1\n"])
    write(folder / "2", header_for("CA"), ["2\t2\t.\tA\tG\t.\t.\t.\tGT:DP\t1:7\t0/0:8\n"], "bcf")
    extra = '##INFO=<ID=NEW,Number=0,Type=Flag,Description="New">\n#CHROM'
    write(folder / "3", header_for([]).replace("#CHROM", extra), ["2\t3\t.\tA\tG\t.\t.\tNEW\n"])
    file = copied(folder, tmp_path / "out", build, compressed)
    assert query(file.read_bytes(), "%POS", "%NEW", "[%SAMPLE=%GT ]") == [
        ["1", ".", "A=0/1 B=1/1 C=. "],
        ["2", ".", "A=0/0 B=. C=1 "],
        ["3", "1", "A=. B=. C=. "],
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [("ID=DP,Number=1,Type=Integer", "ID=DP,Number=1,Type=String"), ("length=9", "length=8")],
)
def test_headers_that_contradict_each_other_are_refused(tmp_path, old, new):
    (folder := tmp_path / "data").mkdir()
    header, lines = random_vcf(17, 3, 1)
    header = header.replace("<ID=X>", "<ID=X,length=9>")
    write(folder / "1", header, lines)
    write(folder / "2", header.replace(old, new), lines)
    with pytest.raises(RunError, match="contradict each other"):
        copied(folder, tmp_path / "out")
    assert not (tmp_path / "out" / "result").exists()
