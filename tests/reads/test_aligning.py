"""From FASTQ to variants: pairing, the real aligners, and variant finding."""

import shutil
import subprocess
from random import Random

import pytest

from ppl.pipeline import Pipeline, PipelineError
from ppl.pipeline import reads as ops
from ppl.runtime.errors import RunError
from ppl.runtime.sizes import Sizes
from tests.pipelines.running import run_pipeline
from tests.reads.generating import fastq_text
from tests.reads.oracle import SAMPLE_DATA, sample_job, samtools, saved_by, viewed
from tests.support import TINY, run
from tools.make_read_sample import VARIANTS

REFERENCE = SAMPLE_DATA / "reference.fa"
MATES = [SAMPLE_DATA / f"reads_{mate}.fastq" for mate in (1, 2)]


def paired(tmp_path, *files, sizes=TINY):
    """Each file is a list of (title, bases). Gives the bases of pairs and orphans, and counts."""
    pipeline, inputs = Pipeline(), {}
    for number, reads in enumerate(files):
        inputs[f"in{number}"] = str(path := tmp_path / f"{number}.fastq")
        path.write_bytes(fastq_text([(name, None, b, "I" * len(b)) for name, b in reads]))
    pairs, orphans = ops.pair(*(pipeline.load(port, ops.Fastq()) for port in inputs))
    pairs.map(lambda pair: f"{pair.first.sequence} {pair.second.sequence}").save("pairs")
    orphans.map(lambda read: read.sequence).save("orphans")
    result = run_pipeline(pipeline, inputs, sizes=sizes, workers=1)
    return result.outputs["pairs"], result.outputs["orphans"], result.report["processors"]["pair"]


@pytest.mark.parametrize("sizes", [TINY, Sizes()])
@pytest.mark.parametrize(
    "title", ["r{}/{}", "r{} {}:N:0:ACGT", "r{}/{} comment/1", "r{}\t{}:Y:0:1"]
)
def test_mates_are_found_wherever_they_are(tmp_path, title, sizes):
    reads = [(title.format(n, m), "AC"[m - 1] * n) for n in range(1, 10) for m in (1, 2)]
    del reads[9], reads[0]
    Random(0).shuffle(reads)
    pairs, orphans, counts = paired(tmp_path, reads, sizes=sizes)
    assert pairs == [f"{'A' * n} {'C' * n}" for n in (2, 3, 4, 6, 7, 8, 9)]
    assert orphans == ["C", "AAAAA"]
    assert counts["reads without a mate"] == 2


def test_mates_with_equal_titles_go_by_their_order_or_their_input(tmp_path):
    assert paired(tmp_path, [("a", "G"), ("b", "T"), ("a", "C")])[:2] == (["G C"], ["T"])
    firsts, seconds = [("b", "A"), ("a", "G")], [("a", "C"), ("c", "T")]
    assert paired(tmp_path, firsts, seconds)[:2] == (["G C"], ["A", "T"])


@pytest.mark.parametrize("titles", [["a/1", "a/1"], ["a/1", "a/2", "a/2"], 9 * ["a"]])
def test_a_name_that_is_not_unique(tmp_path, titles):
    with pytest.raises(RunError, match="more than one first or second read is named 'a'"):
        paired(tmp_path, [(title, "A") for title in titles])


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    """Its folder's name must reach the aligner as text."""
    path = shutil.copy(REFERENCE, tmp_path_factory.mktemp("it's a $folder"))
    subprocess.run(["bwa", "index", path], check=True, capture_output=True)
    return path


def directly(aligner, reference, *files):
    words = {"bwa": ["bwa", "mem"], "minimap2": ["minimap2", "-a", "-x", "sr"]}[aligner]
    command = [*words, "-R", r"@RG\tID:$(a b)\tSM:$(a b)", reference, *files]
    output = subprocess.run(command, check=True, capture_output=True).stdout
    return samtools("view", "-", input=output).decode().splitlines()


@pytest.mark.parametrize("aligner", ["bwa", "minimap2"])
def test_pairs_align_as_with_the_aligner_itself(tmp_path, indexed, aligner):
    def build(reads):
        return ops.align(ops.pair(reads).pairs, indexed, aligner, sample="$(a b)")

    saved = saved_by(build, SAMPLE_DATA / "*.fastq", ops.Bam(), tmp_path)
    assert sorted(viewed(saved)) == sorted(directly(aligner, indexed, *MATES))


def test_chunks_do_not_depend_on_splits_and_the_last_is_aligned_too(tmp_path, indexed):
    def build(reads):
        return ops.align(reads, indexed, sample="$(a b)", chunk_size=100)

    whole, cut = (
        saved_by(build, MATES[0], ops.Bam(), tmp_path, sizes=sizes)
        for sizes in (Sizes(), Sizes(split_bytes=7000, batch_bytes=3000, run_bytes=9000))
    )
    assert viewed(whole) == viewed(cut) == directly("bwa", indexed, MATES[0])
    assert samtools("view", "--no-PG", "-H", cut).count(b"@PG") == 1


def test_an_aligner_that_fails_is_reported(tmp_path):
    pipeline = Pipeline()
    reads = pipeline.load("data", ops.Fastq())
    ops.align(reads, REFERENCE, "minimap2", options=["-x", "nonsense"]).save("out", ops.Bam())
    result = run_pipeline(pipeline, {"data": str(MATES[0])}, out=tmp_path / "out", workers=1)
    assert result.exit_status == 1
    with pytest.raises(PipelineError, match="a list of words"):
        ops.align(reads, REFERENCE, options="-k 19")


def test_what_would_fail_every_chunk_stops_the_run(tmp_path):
    with (large := tmp_path / "large.fa").open("wb") as file:
        file.truncate(2**25)
    for reference, sample, reason in [
        (large, "a", "Run: bwa index"),
        (tmp_path / "absent.fa", "a", "is not a file"),
        (REFERENCE, "a\\tLB:b", "cannot be a sample's name"),
    ]:
        with pytest.raises(RunError, match=reason):
            build = lambda reads: ops.align(reads, reference, sample=sample)  # noqa: B023, E731
            saved_by(build, MATES[0], ops.Bam(), tmp_path)


def bcftools(*words, input=None):
    return subprocess.run(["bcftools", *words], input=input, check=True, capture_output=True).stdout


def test_the_sample_finds_the_variants_that_were_put_in(tmp_path, indexed):
    inputs = {"data": str(SAMPLE_DATA / "*.fastq"), "reference": str(REFERENCE)}
    run(sample_job("align_and_call"), inputs, out=tmp_path, workers=1)
    (variants,), (alignments,) = ((tmp_path / p).iterdir() for p in ("variants", "alignments"))
    query = "query", "-f", "%CHROM %POS %REF %ALT[ %GT]\n"
    found = [line.split() for line in bcftools(*query, variants).decode().splitlines()]
    assert {(c, int(p)): gt.count("1") for c, p, _, _, gt in found} == VARIANTS
    called = bcftools("call", "-mv", input=bcftools("mpileup", "-f", indexed, alignments))
    assert bcftools(*query, variants) == bcftools(*query, "-", input=called)
    samtools("index", alignments)


def found_in(tmp_path, *sites, **options):
    (reference := tmp_path / "reference.fa").write_text(">c\naAAAAN\n")
    operation = ops.FindVariants(reference, **options)
    operation.setup()
    pairs = [(place, dict(zip("ACGT", counts, strict=True))) for place, counts in sites]
    return [(v.pos, v.alleles, *v.samples[0].values()) for v in operation(pairs).records()]


def test_alleles_and_genotypes(tmp_path):
    counts = (8, 2, 0, 0), (9, 1, 0, 1), (0, 0, 7, 0), (1, 4, 0, 5), (0, 0, 9, 0), (0, 9, 0, 0)
    sites = [(("c", position), row) for position, row in enumerate(counts, 1)]
    assert found_in(tmp_path, *sites) == [
        (1, ("A", "C"), (0, 1), (8, 2)),
        (4, ("A", "T", "C"), (1, 2), (1, 5, 4)),
        (5, ("A", "G"), (1, 1), (0, 9)),
    ]
    assert [site[0] for site in found_in(tmp_path, *sites, min_depth=1, min_share=0.9)] == [3, 5]


@pytest.mark.parametrize(
    ("place", "reason"), [(("d", 1), "not in the"), (("c", 7), "past its end")]
)
def test_counts_of_another_reference(tmp_path, place, reason):
    with pytest.raises(RunError, match=reason):
        found_in(tmp_path, (place, (9, 0, 0, 0)))
