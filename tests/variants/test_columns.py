"""Each column of a batch, from VCF and from BCF, against bcftools."""

import itertools
import pickle
import re

import numpy as np
import pytest

from ppl.pipeline.variants import ABSENT, MISSING, AlleleType, VariantBatch
from tests.shared import needs_shared
from tests.variants.generating import header_for, random_vcf, write
from tests.variants.oracle import bcftools, body, call_rates, genotypes_only, query
from tests.variants.running import SPECIFICATION, batch_of


@pytest.fixture(scope="module", params=["plain", "crlf", "bcf"])
def loaded(request, tmp_path_factory):
    header, lines = random_vcf(1, 300, 7)
    path = write(tmp_path_factory.mktemp("columns") / "data", header, lines, request.param)
    return path, batch_of(path)


def shown(value):
    if isinstance(value, list):
        return ",".join(map(shown, value))
    if value is None or value != value or value is False:
        return "."
    return f"{value:g}" if isinstance(value, float | bool) else str(value)


def genotype_texts(batch):
    return [
        ["/".join("." if a == MISSING else str(a) for a in call if a != ABSENT) for call in site]
        for site in batch.genotypes.tolist()
    ]


def site_rows(batch):
    columns = zip(
        batch.loci.to_pylist(),
        batch.ids.to_pylist(),
        batch.alleles.to_pylist(),
        batch.qualities.tolist(),
        batch.filters.to_pylist(),
        strict=True,
    )
    return [
        [locus, shown(name), ref, shown(alts) or ".", shown(quality), ";".join(filters) or "."]
        for locus, name, (ref, *alts), quality, filters in columns
    ]


def expected_site_rows(path):
    rows = [line.rstrip("\n").split("\t") for line in body(path)]
    return [[f"{r[0]}:{r[1]}", *r[2:5], r[5].replace("nan", "."), r[6]] for r in rows]


def expected_genotypes(path):
    rows = [line.rstrip("\n").replace("|", "/").split("\t") for line in body(path)]
    return [[c.split(":")[0] if r[8].startswith("GT") else "." for c in r[9:]] for r in rows]


def test_site_columns_and_genotypes(loaded):
    path, batch = loaded
    assert site_rows(batch) == expected_site_rows(path)
    assert genotype_texts(batch) == expected_genotypes(path)
    assert list(map(str, batch.records())) == body(path)


@needs_shared
@pytest.mark.parametrize("path", SPECIFICATION, ids=lambda path: path.stem)
def test_the_specifications_files(path):
    batch = batch_of(path)
    assert site_rows(batch) == expected_site_rows(path)
    assert genotype_texts(batch) == expected_genotypes(path)
    assert list(map(str, batch.records())) == body(path)
    assert list(map(str, pickle.loads(pickle.dumps(batch.records())))) == body(path)


@pytest.mark.parametrize("key", ["DP", "DP4", "END", "MQ", "W", "DB", "NOTE", "TAGS"])
def test_info(loaded, key):
    path, batch = loaded
    expected = query(path.read_bytes(), f"%INFO/{key}")
    assert [[shown(value)] for value in batch.info(key).to_pylist()] == expected


def test_a_field_that_no_site_has_is_missing(loaded):
    _, batch = loaded
    assert batch.info("D").null_count == len(batch)
    assert np.isnan(batch.sample_values("D")).all()


@pytest.mark.parametrize("key", ["DP", "GL"])
def test_sample_values(loaded, key):
    path, batch = loaded
    rows = query(path.read_bytes(), f"[%{key} ]")
    firsts = [[cell.split(",")[0] for cell in row.split()] for (row,) in rows]
    expected = [[np.nan if text == "." else text for text in row] for row in firsts]
    np.testing.assert_array_equal(batch.sample_values(key), np.array(expected, np.float32))


def test_counts(loaded):
    path, batch = loaded
    text = genotypes_only(path)
    has_genotypes = batch.take(np.flatnonzero(["\tGT" in line for line in body(path)]))
    counts = has_genotypes.allele_counts.to_pylist()
    assert [[str(sum(own)), shown(own[1:]) or "."] for own in counts] == query(
        bcftools("+fill-AN-AC", given=text), "%AN", "%AC"
    )
    assert has_genotypes.call_rates.tolist() == [rate for _, rate in call_rates(text)]


def test_allele_types(tmp_path):
    words = ["".join(w) for n in range(1, 5) for w in itertools.product("AC", repeat=n)]
    words += ["a", "aC", "N", "X"]
    others = ["*", "<X>", "<*>", "<NON_REF>", "<DEL>", "]2:3]A", ".A", "A.", "A,AC", "AC,*"]
    lines = [f"2\t1\t.\t{ref}\t{alt}\t.\t.\t.\n" for ref in words for alt in words + others]
    path = write(tmp_path / "data", header_for([]), lines)
    names = [AlleleType(flags).name for flags in batch_of(path).types.tolist()]
    ours = [[name.replace("|", ",").replace("BREAKEND", "BND")] for name in names]
    assert ours == query(path.read_bytes(), "%TYPE")


def test_a_breakend_with_inserted_bases_is_no_indel(tmp_path):
    """bcftools 1.16 takes it for one; the later one that comes with pysam does not."""
    import pysam.bcftools

    lines = [f"2\t1\t.\tA\t{alt}\t.\t.\t.\n" for alt in ("A[2:3[", "AC]2:3]", "CA[2:3[")]
    path = write(tmp_path / "data", header_for([]), lines)
    assert pysam.bcftools.query("-f", "%TYPE ", str(path)).split() == ["BND"] * 3
    assert batch_of(path).types.tolist() == [AlleleType.BREAKEND] * 3


def test_columns_follow_their_sites(loaded):
    _, batch = loaded
    rows = np.random.default_rng(0).integers(len(batch), size=50)
    before, taken = genotype_texts(batch), batch.take(rows)
    for other in (taken, pickle.loads(pickle.dumps(taken)), VariantBatch.of(taken.records())):
        assert genotype_texts(other) == [before[row] for row in rows]
        assert other.positions.tolist() == batch.positions[rows].tolist()
    assert len(pickle.dumps(taken)) < len(pickle.dumps(batch)) / 2


def test_an_empty_batch_has_every_column(loaded):
    empty = pickle.loads(pickle.dumps(loaded[1].take(np.zeros(0, np.int64))))
    assert site_rows(empty) == genotype_texts(empty) == empty.records() == []
    others = empty.types, empty.minor_allele_frequencies, empty.call_rates, empty.info("W")
    assert [len(column) for column in (*others, empty.sample_values("DP"))] == [0] * 5


@pytest.mark.parametrize("form", ["plain", "bcf"])
def test_a_pickled_record_keeps_every_digit(tmp_path, form):
    line = "2\t5\t.\tA\tG\t12345.67\t.\tW=0.12345678,.;DB;MQ=.\tGT:GL\t0/1:-1.2345678,.\t0\n"
    (record,) = batch_of(write(tmp_path / "data", header_for("AB"), [line], form)).records()
    copy = pickle.loads(pickle.dumps(record))
    assert copy.qual == record.qual == np.float32(12345.67)
    assert dict(copy.info) == dict(record.info)
    assert copy.samples["A"]["GL"] == record.samples["A"]["GL"]
    assert str(copy) == str(record)


def test_htslib_prints_nothing(tmp_path, capfd):
    for form in ("plain", "bcf"):
        batch = batch_of(write(tmp_path / "data", *random_vcf(0, 3, 1), form))
        assert len(pickle.loads(pickle.dumps(batch.records()))) == 3
    assert capfd.readouterr().err == ""


def test_spellings_that_htslib_reads_too(tmp_path):
    lines = [
        "2\t+5\t.\tA\tG\t1E2\t.\tDP=+3\tDP:GT\t+4:0/1\t5:1\n",
        "2\t007\t.\tA\tG\t.5\t.\tDP=1;DP=2\tGT:DP\t01/0:\t1|1\n",
    ]
    path = write(tmp_path / "data", header_for("AB"), lines)
    batch = batch_of(path)
    assert site_rows(batch) == expected_site_rows(path)
    assert batch.info("DP").to_pylist() == [3, 1]
    calls = re.split("[ \n]+", bcftools("query", "-f", "[%GT ]\n", path).replace("|", "/"))
    assert genotype_texts(batch) == [calls[:2], calls[2:4]]
