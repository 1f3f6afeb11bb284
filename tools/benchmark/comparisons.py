"""Each function here is one thing that the benchmark can be asked for."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import ppl
from ppl.runtime.jvm import jars
from tools.benchmark import inputs
from tools.benchmark.harness import (
    BASELINES,
    ROOT,
    SAMPLES,
    Bench,
    Comparison,
    Words,
    as_numbers,
    in_any_order,
    in_order,
)
from tools.cluster import installation
from tools.measuring import PPL
from tools.read_data import generate_bam

DEMONSTRATION = SAMPLES / "demonstration.t2flow"
CORPUS = ROOT.parent / "shared" / "corpus"
_ON_SPARK = "--engine", "spark"
_ON_MAPREDUCE = "--engine", "mapreduce", "--master", "local"


def _lines(bench: Bench) -> Path:
    return inputs.text(bench.folder, bench.size(10_000_000))


def _demonstration(bench: Bench, source: Path, *words: str) -> Words:
    return bench.ppl(DEMONSTRATION, f"--input-lines=Input={source}", *words)


def _spark_job(bench: Bench, job: str, *sources: Path) -> Words:
    return bench.warm_spark(bench.baseline("on_spark.py", job, *sources))


def _mrjob(bench: Bench, script: str, source: Path) -> Words:
    runner = "--runner", "local", "--python-bin", sys.executable, "--no-bootstrap-mrjob"
    return bench.baseline(script, *runner, source, "--output-dir")


def demonstration(bench: Bench) -> Iterator[Comparison]:
    source = _lines(bench)
    baselines = {
        "Polars": (bench.baseline("on_one_machine.py", "polars_demonstration", source), 0.8),
        "Python loop": (bench.baseline("on_one_machine.py", "loop_demonstration", source), 1),
    }
    for row in bench.compare("Demonstration, local", _demonstration(bench, source), baselines):
        yield row
    few = inputs.text(bench.folder, count := 30_000)
    bench.once(_demonstration(bench, few))
    expected = in_order(bench.out)
    (beanshell,) = jars.resolve([jars.BEANSHELL], [])
    slow = bench.once(["java", "-cp", beanshell, BASELINES / "PerRecord.java", few, bench.out])
    if in_order(bench.out) != expected:
        raise SystemExit("ppl and BeanShell gave different outputs")
    scaled = slow._replace(seconds=slow.seconds * bench.size(10_000_000) / count)
    name = f"BeanShell per record, scaled up from {count:,} lines"
    yield Comparison(row.work, name, row.ours, scaled, 1000)


def demonstration_spark(bench: Bench) -> Iterator[Comparison]:
    source = _lines(bench)
    yield from bench.compare(
        "Demonstration, warm Spark",
        bench.warm_spark(_demonstration(bench, source, *_ON_SPARK)),
        {
            "PySpark RDD": (_spark_job(bench, "rdd_demonstration", source), 5),
            "Spark SQL": (_spark_job(bench, "sql_demonstration", source), 1),
        },
    )


def demonstration_package(bench: Bench) -> Iterator[Comparison]:
    source, package = _lines(bench), bench.folder / "package"
    shutil.rmtree(package, ignore_errors=True)
    ppl.translate(DEMONSTRATION, package)
    options = [f"--input-lines=Input={source}", "--format", "lines", "--out", bench.out]
    submit = ["spark-submit", *bench.baseline("on_spark.py", "rdd_demonstration", source)[1:]]
    yield from bench.compare(
        "Demonstration, Spark package with start-up",
        [package / "run", *options],
        {"PySpark RDD": (submit, 1)},
    )


def demonstration_mapreduce(bench: Bench) -> Iterator[Comparison]:
    source = _lines(bench)
    yield from bench.compare(
        "Demonstration, MapReduce",
        _demonstration(bench, source, *_ON_MAPREDUCE),
        {"mrjob": (_mrjob(bench, "mr_demonstration.py", source), 2)},
        in_any_order,
    )


def demonstration_pig(bench: Bench) -> Iterator[Comparison]:
    source = inputs.text(bench.folder, count := bench.size(1_000_000))
    installation.install()
    script = BASELINES / "pig_demonstration.py"
    parameters = {"python": sys.executable, "script": script, "input": source, "out": bench.out}
    pig = [installation.HOME / "bin" / "pig", "-x", "local"]
    pig += [word for name, value in parameters.items() for word in ("-p", f"{name}={value}")]
    yield from bench.compare(
        f"Demonstration on {count:,} lines, Pig",
        _demonstration(bench, source, "--engine", "pig", "--master", "local"),
        {"Pig with streaming Python": ([*pig, BASELINES / "demonstration.pig"], 1)},
        in_any_order,
        env=os.environ | installation.environment(),
        cwd=bench.folder,
    )


def word_count(bench: Bench) -> Iterator[Comparison]:
    source = _lines(bench)
    yield from bench.compare(
        "Word count, local",
        bench.ppl(SAMPLES / "word_count.py", "-i", f"data={source}"),
        {"DuckDB": (bench.baseline("on_one_machine.py", "duckdb_word_count", source), 0.8)},
        in_any_order,
    )


def word_count_spark(bench: Bench) -> Iterator[Comparison]:
    source = _lines(bench)
    yield from bench.compare(
        "Word count, warm Spark",
        bench.warm_spark(bench.ppl(SAMPLES / "word_count.py", "-i", f"data={source}", *_ON_SPARK)),
        {
            "PySpark RDD": (_spark_job(bench, "rdd_word_count", source), 3),
            "Spark SQL": (_spark_job(bench, "sql_word_count", source), 1),
        },
        in_any_order,
    )


def products_spark(bench: Bench) -> Iterator[Comparison]:
    for name, ports, lines in [
        ("dot", ("Samples", "Barcodes"), bench.size(5_000_000)),
        ("cross", ("Images", "Formats"), round(2000 * bench.scale**0.5)),
    ]:
        sides = [inputs.text(bench.folder, lines, seed) for seed in (1, 2)]
        words = (f"--input-lines={port}={side}" for port, side in zip(ports, sides, strict=True))
        yield from bench.compare(
            f"{name.title()} of {lines:,} by {lines:,} lines, warm Spark",
            bench.warm_spark(bench.ppl(SAMPLES / f"{name}.t2flow", *words, *_ON_SPARK)),
            {"PySpark RDD": (_spark_job(bench, f"rdd_{name}", *sides), 2)},
            in_any_order,
        )


def _reads(bench: Bench, count: int) -> tuple[Words, Path]:
    """The pipeline over a BAM file, and the same reads as SAM."""
    bam = inputs.kept(bench.folder / f"reads-{count}.bam", lambda path: generate_bam(path, count))
    sam = inputs.kept(
        bam.with_suffix(".sam"),
        lambda path: subprocess.run(["samtools", "view", "-o", path, bam], check=True),
    )
    return bench.ppl(SAMPLES / "base_quality.py", "-i", f"data={bam}"), sam


def base_quality_spark(bench: Bench) -> Iterator[Comparison]:
    ours, sam = _reads(bench, count := bench.size(5_000_000))
    yield from bench.compare(
        f"Base quality of {count:,} reads, warm Spark",
        bench.warm_spark([*ours, *_ON_SPARK]),
        {"PySpark RDD": (_spark_job(bench, "rdd_base_quality", sam), 20)},
        as_numbers,
    )


def base_quality_mapreduce(bench: Bench) -> Iterator[Comparison]:
    ours, sam = _reads(bench, count := bench.size(500_000))
    yield from bench.compare(
        f"Base quality of {count:,} reads, MapReduce",
        [*ours, *_ON_MAPREDUCE],
        {"mrjob": (_mrjob(bench, "mr_base_quality.py", sam), 20)},
        as_numbers,
    )


def start_up(bench: Bench) -> Iterator[Comparison]:
    importing = "import lxml.etree, networkx"
    floor = bench.best([sys.executable, "-c", importing], rounds=10)
    for work, words in {
        "`ppl run` on one value": ["run", DEMONSTRATION, "-i", "Input=cut here"],
        "`ppl check` of one file": ["check", DEMONSTRATION],
    }.items():
        yield Comparison(work, f"`{importing}`", bench.best([*PPL, *words], rounds=10), floor, 0.5)


def check_corpus(bench: Bench) -> Iterator[Comparison]:
    parsing = "import sys, lxml.etree\nfor path in sys.argv[1:]: lxml.etree.parse(path)"
    floor = bench.best([sys.executable, "-c", parsing, *CORPUS.rglob("*.t2flow")], rounds=10)
    ours = bench.best([*PPL, "check", CORPUS], rounds=5, statuses=(1,))
    yield Comparison("`ppl check` of the corpus", "lxml, only parsing", ours, floor, 0.1)
