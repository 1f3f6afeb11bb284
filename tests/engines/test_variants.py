from dataclasses import replace

import pytest

from tests.shared import needs_shared
from tests.variants.generating import random_vcf, write
from tests.variants.oracle import bcftools, body, filled, genotypes_only, quality_control
from tests.variants.running import SMALL, SPECIFICATION, pairs, sample, saved

pytestmark = [pytest.mark.usefixtures("spark"), pytest.mark.xdist_group("spark")]
SPARK = {"engine": "spark", "sizes": SMALL, "workers": None}


def test_quality_control_of_every_form(tmp_path):
    forms = ["bcf", "bgzf", "gzip", "plain"]
    files = [write(tmp_path / form, *random_vcf(form, 60, 4), form) for form in forms]
    expected = [pair for file in files for pair in quality_control(file)]
    assert pairs(sample("vcf_qc"), {"data": tmp_path}, **SPARK) == expected


@needs_shared
def test_quality_control_of_the_specifications_files():
    expected = [pair for file in SPECIFICATION for pair in quality_control(file)]
    inputs = {"data": SPECIFICATION[0].parent / "*.vcf"}
    sizes = replace(SMALL, split_bytes=40_000, batch_bytes=20_000)
    assert pairs(sample("vcf_qc"), inputs, **SPARK | {"sizes": sizes}) == expected


def test_a_program_for_each_chunk(tmp_path):
    path = write(tmp_path / "data", *random_vcf(1, 40, 3))
    path.write_text(genotypes_only(path))
    file = saved(sample("vcf_chunks"), {"data": path}, tmp_path / "out", **SPARK)
    expected = bcftools("view", "-H", given=filled(path.read_text(), "AC", "AN", "AF"))
    assert "".join(body(file)) == expected
