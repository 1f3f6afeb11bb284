"""The built-in operations and the samples, against bcftools."""

import numpy as np
import pytest

from ppl.pipeline import Pipeline, PipelineError
from ppl.pipeline.variants import (
    AlleleFrequency,
    CallRate,
    Chunks,
    DropDuplicates,
    DropIndels,
    DropInvalidAlleles,
    DropMonomorphic,
    MinCallRate,
    MinMaf,
)
from tests.shared import SAMPLES, needs_shared
from tests.support import run
from tests.variants.generating import random_vcf, write
from tests.variants.oracle import (
    bcftools,
    body,
    call_rates,
    filled,
    genotypes_only,
    loci,
    quality_control,
    query,
)
from tests.variants.running import SMALL, SPECIFICATION, batch_of, job_of, pairs, sample, saved


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    """fill-tags miscounts genotypes of more than two alleles."""
    path = write(tmp_path_factory.mktemp("cohort") / "data.vcf", *random_vcf(9, 300, 4, ploidy=2))
    path.write_text(genotypes_only(path))
    return path


def kept_by(operation, path):
    batch = batch_of(path)
    keeps = operation(batch)
    assert keeps.tolist() == operation(batch.records()).tolist()
    assert 0 < keeps.sum() < len(batch)
    return batch.take(np.flatnonzero(keeps)).loci.to_pylist()


@pytest.mark.parametrize(
    ("operation", "options"),
    [
        (DropMonomorphic(), ["-c", "1"]),
        (DropDuplicates(), ["-e", 'FILTER~"DUP"']),
        (DropIndels(), ["-V", "indels"]),
        (DropInvalidAlleles(), ["-e", 'REF~"[^ACGTacgt]" || (N_ALT>0 && ALT~"[^ACGTacgt]")']),
        (MinCallRate(0.75), ["-i", 'N_PASS(GT="mis")<=1']),
    ],
    ids=lambda value: type(value).__name__,
)
def test_filters(cohort, operation, options):
    assert kept_by(operation, cohort) == loci(bcftools("view", *options, cohort))


@pytest.mark.parametrize("least", [0.125, 0.25, 0.5])
def test_the_minor_allele_is_the_second_most_common(cohort, least):
    rows = query(filled(cohort.read_text(), "MAF"), "%CHROM:%POS", "%MAF")
    expected = [locus for locus, share in rows if share != "." and float(share) >= least]
    assert kept_by(MinMaf(least), cohort) == expected


def test_a_file_without_samples_has_its_counts_in_info(cohort, tmp_path):
    path = tmp_path / "sites"
    for kind in ("-Ov", "-Ob"):
        bcftools("view", "-G", kind, "-o", path, given=filled(cohort.read_text(), "AC", "AN"))
        assert kept_by(DropMonomorphic(), path) == loci(bcftools("view", "-c", "1", path))
        assert batch_of(path).allele_counts == batch_of(cohort).allele_counts
        assert {rate for _, rate in CallRate()(batch_of(path)).records()} == {None}


def test_sites_that_are_dropped_for_want_of_genotypes_are_counted(tmp_path):
    path = write(tmp_path / "data", *random_vcf(0, 12, 0))
    result = run(sample("vcf_qc"), {"data": path})
    assert result.outputs == {"result": []}
    assert "'sites with no allele called': 12" in str(result.report)


def test_call_rates(cohort):
    assert CallRate()(batch_of(cohort)).records() == call_rates(cohort.read_text())


def test_allele_frequencies(cohort):
    rows = query(filled(cohort.read_text(), "AF"), "%CHROM:%POS:%REF", "%ALT", "%AF")
    expected = [
        (f"{site}:{alt}", None if share == "." else pytest.approx(float(share), abs=1e-6))
        for site, alts, shares in rows
        for alt, share in zip(alts.split(","), shares.split(","), strict=True)
        if alt != "."
    ]
    job = job_of(lambda sites: sites.transform(AlleleFrequency))
    assert pairs(job, {"data": cohort}, sizes=SMALL) == expected


def test_chunks_hold_what_bcftools_finds_in_their_regions(cohort):
    job = job_of(lambda sites: sites.split(Chunks(500)).count())
    counted = pairs(job, {"data": cohort}, sizes=SMALL)
    assert sum(count for _, count in counted) == len(body(cohort))
    for (contig, first, last), count in counted:
        assert (first % 500, last - first) == (1, 499)
        assert len(loci(bcftools("view", "-t", f"{contig}:{first}-{last}", cohort))) == count


@pytest.mark.parametrize(
    "build", [lambda: MinMaf(5), lambda: MinCallRate(-1), lambda: Chunks(0), lambda: Chunks(1e6)]
)
def test_senseless_settings_are_refused(build):
    with pytest.raises(PipelineError, match="takes a"):
        build()


def test_other_records_are_refused_before_a_run():
    with pytest.raises(PipelineError, match="takes VariantRecord records"):
        Pipeline().load_text("data").filter(DropIndels)


@pytest.mark.parametrize("form", ["plain", "gzip", "bgzf", "bcf"])
def test_quality_control(tmp_path, form):
    path = write(tmp_path / "data", *random_vcf(10, 150, 6), form)
    expected = quality_control(path)
    assert len(expected) > 30
    assert pairs(sample("vcf_qc"), {"data": path}, sizes=SMALL, workers=2) == expected


@needs_shared
@pytest.mark.parametrize("path", SPECIFICATION, ids=lambda path: path.stem)
def test_quality_control_of_the_specifications_files(path):
    assert pairs(sample("vcf_qc"), {"data": path}) == quality_control(path)


def test_the_sample_data():
    assert pairs(sample("vcf_qc"), {"data": SAMPLES / "variants.vcf"}) == [
        ("1:1200", 1),
        ("1:2400", 0.75),
        ("1:9100", 0.75),
        ("1:15000", 1),
        ("X:800", 0.5),
    ]


def test_a_program_for_each_chunk_gives_what_it_would_for_the_file(cohort, tmp_path):
    inputs = {"data": cohort, "bases": "700"}
    file = saved(sample("vcf_chunks"), inputs, tmp_path / "out", sizes=SMALL)
    expected = filled(cohort.read_text(), "AC", "AN", "AF")
    assert body(file) == bcftools("view", "-H", given=expected).splitlines(keepends=True)
    bcftools("index", file)
