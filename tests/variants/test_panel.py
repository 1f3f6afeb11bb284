import pytest
from scipy.stats import chi2_contingency

from ppl import api
from ppl.pipeline import Pipeline
from ppl.pipeline.variants import FrequencyCheck, Variants, check_frequencies
from tests.shared import SAMPLES
from tests.variants.generating import header_for, random_vcf, write
from tests.variants.oracle import bcftools, filled, genotypes_only
from tests.variants.running import SMALL, pairs, sample


def checks(job, inputs, **options):
    return [(locus, FrequencyCheck(**found)) for locus, found in pairs(job, inputs, **options)]


@pytest.fixture(scope="module")
def job():
    pipeline = Pipeline()
    study, panel = (pipeline.load(port, Variants()) for port in ("data", "panel"))
    check_frequencies(study, panel, limit=10).save("result")
    return api.prepare(pipeline).job


@pytest.fixture
def check(job, tmp_path):
    def check(ours, *theirs):
        """The study calls ALT three times in four."""
        study = f"2\t1000000\t.\t{ours}\t.\t.\t.\tGT\t0/1\t1/1\n".replace(" ", "\t")
        panel = [
            "2 {} . {} {} . . {}\n".format(*site.split()).replace(" ", "\t") for site in theirs
        ]
        inputs = {
            "data": write(tmp_path / "study", header_for("AB"), [study]),
            "panel": write(tmp_path / "panel", header_for([]), panel),
        }
        ((locus, found),) = checks(job, inputs)
        assert (tuple(locus), found.frequency) == (("2", 1_000_000), 0.75)
        return found

    return check


@pytest.mark.parametrize(
    ("ours", "theirs", "status", "frequency"),
    [
        ("A G", "1000000 A G AC=10;AN=100", "match", 0.1),
        ("a g", "1000000 A C,G AC=30,10;AN=100", "match", 0.1),
        ("A G", "1000000 A G AF=0.1", "match", 0.1),
        ("A G", "1000000 A G AC=.;AN=100", "match", None),
        ("A G", "1000000 G A,T AC=10,30;AN=100", "switched", 0.6),
        ("A G", "1000000 T C AC=10;AN=100", "flipped", 0.1),
        ("A G", "1000000 C T AC=10;AN=100", "flipped and switched", 0.9),
        ("A T", "1000000 T A AC=10;AN=100", "switched", 0.9),
        ("A G", "1000000 A C AC=10;AN=100", "mismatch", None),
        ("A AG", "1000000 AG A AC=10;AN=100", "mismatch", None),
        ("A G", "999999 A G AC=10;AN=100", "absent", None),
    ],
)
def test_alleles_are_found_however_the_panel_writes_them(check, ours, theirs, status, frequency):
    found = check(ours, theirs)
    assert (found.status, found.panel_frequency) == (status, pytest.approx(frequency))


def test_the_closest_spelling_wins(check):
    assert check("A G", "1000000 T C AF=0.2", "1000000 A G AF=0.3").panel_frequency == 0.3


def test_an_empty_panel(check):
    assert check("A G").status == "absent"


@pytest.mark.parametrize(("count", "outlier"), [(10, True), (60, False)])
def test_chi_square(check, count, outlier):
    found = check("A G", f"1000000 A G AC={count};AN=100")
    expected = chi2_contingency([[3, 1], [count, 100 - count]], correction=False).statistic
    assert (found.chi_square, found.outlier) == (pytest.approx(expected), outlier)


def test_a_study_agrees_with_bcftools_counts_of_itself(job, tmp_path):
    study, panel = write(tmp_path / "study", *random_vcf(11, 100, 5, ploidy=2)), tmp_path / "panel"
    study.write_text(genotypes_only(study))
    bcftools("view", "-G", "-Ob", "-o", panel, given=filled(study.read_text(), "AC", "AN"))
    found = [check for _, check in checks(job, {"data": study, "panel": panel}, sizes=SMALL)]
    assert len(found) > 100
    assert {(check.status, check.chi_square or 0) for check in found} == {("match", 0)}
    assert all(check.frequency == check.panel_frequency for check in found)


def test_the_sample():
    inputs = {"data": SAMPLES / "variants.vcf", "panel": SAMPLES / "panel.vcf"}
    assert [(at[1], c.status, c.outlier) for at, c in checks(sample("panel_check"), inputs)] == [
        (2400, "switched", False),
        (6000, "flipped", False),
        (7500, "absent", False),
        (15000, "match", True),
    ]
