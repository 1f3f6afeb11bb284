"""Times sample_workflows/vcf_qc.py against the bcftools pipe that does the same.

    python -m tools.benchmark_variants [--folder DIR] [--shapes ...] [--forms ...]

Both are whole processes on the same cores. The pipe passes uncompressed BCF between its programs,
and may decompress in a thread of its own. The goals apply to the default shape and form, and to
the first of PIPES.
"""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ppl.runtime.formats import bgzf
from tools.measuring import PPL, Measurement, best_of, timed

SAMPLE = Path(__file__).resolve().parents[1] / "sample_workflows" / "vcf_qc.py"
SPEED_GOAL = 4
# Ten times the input may take this much more memory.
MEMORY_GOAL = 1.25


class Shape(NamedTuple):
    sites: int
    samples: int
    # Whether it has a variant caller's INFO and FORMAT fields, or genotypes alone.
    detailed: bool


SHAPES = {
    "cohort": Shape(100_000, 1000, False),
    "fields": Shape(20_000, 1000, True),
    "trio": Shape(2_000_000, 3, True),
    "biobank": Shape(1000, 100_000, False),
}
FORMS = {"vcf.gz": "-Oz", "vcf": "-Ov", "bcf": "-Ob"}

FILTER = """bcftools view --threads 1 -c 1 -V indels -e 'FILTER~"DUP"' -Ou"""
# The first gives the share of missing genotypes. The second gives their number, and is quicker.
PIPES = {
    "+fill-tags": r"bcftools +fill-tags -Ou -- -t F_MISSING"
    r" | bcftools query -f '%CHROM:%POS\t%F_MISSING\n'",
    "N_PASS": r"""bcftools query -f '%CHROM:%POS\t%N_PASS(GT="mis")\n'""",
}
HEADER = """##fileformat=VCFv4.2
##contig=<ID=1>
##FILTER=<ID=DUP,Description="Duplicate">
##INFO=<ID=DP,Number=1,Type=Integer,Description="Depth">
##INFO=<ID=MQ,Number=1,Type=Float,Description="Mapping quality">
##INFO=<ID=QD,Number=1,Type=Float,Description="Quality by depth">
##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">
##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Depth of each allele">
##FORMAT=<ID=DP,Number=1,Type=Integer,Description="Depth">
##FORMAT=<ID=GQ,Number=1,Type=Integer,Description="Genotype quality">
##FORMAT=<ID=PL,Number=G,Type=Integer,Description="Genotype likelihoods">
#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT"""
_CELLS_AT_ONCE = 500_000


def sample_columns(random: np.random.Generator, shape: Shape) -> Iterator[bytes]:
    """Most alleles are rare, a tenth of the sites are monomorphic, and 2% of calls are missing."""
    size = (max(_CELLS_AT_ONCE // shape.samples, 1), shape.samples)
    cell = np.frombuffer(b"\t0/0:00,00:00:00:00,00,00" if shape.detailed else b"\t0/0", np.uint8)
    while True:
        shares = random.beta(0.4, 2, (size[0], 1, 1)) * (random.random((size[0], 1, 1)) > 0.1)
        cells = np.tile(cell, (*size, 1))
        cells[..., 1:4:2] += random.random((*size, 2), np.float32) < shares
        cells[random.random(size, np.float32) < 0.02, 1:4:2] = ord(".")
        for column, mean in zip(range(5, len(cell), 3), (15, 2, 17, 60, 0, 50, 99), strict=False):
            values = random.normal(mean, mean / 3, size).clip(0, 99).astype(np.uint8)
            cells[..., column] = (values // 10 + ord("0")) * (values > 9)
            cells[..., column + 1] += values % 10
        yield from (row.tobytes().replace(b"\0", b"") for row in cells)


def lines_of(shape: Shape) -> Iterator[bytes]:
    random, count = np.random.default_rng(0), shape.sites
    alleles = random.choice(["A\tG", "C\tT", "AT\tA", "C\tCGG"], count, p=[0.45, 0.45, 0.05, 0.05])
    filters = random.choice(["PASS", "DUP"], count, p=[0.97, 0.03])
    figures = random.gamma(9, 5, (count, 3))
    for n, columns in zip(range(count), sample_columns(random, shape), strict=False):
        fields = "DP={:.0f};MQ={:.2f};QD={:.2f}\tGT:AD:DP:GQ:PL" if shape.detailed else ".\tGT"
        site = f"1\t{100 * n + 1}\trs{n}\t{alleles[n]}\t50\t{filters[n]}\t"
        yield (site + fields.format(*figures[n].tolist())).encode() + columns + b"\n"


def generate(path: Path, shape: Shape) -> None:
    with path.open("wb") as file:
        writer = bgzf.BlockWriter(file)
        writer.write("\t".join([HEADER, *(f"S{n}" for n in range(shape.samples))]).encode() + b"\n")
        for line in lines_of(shape):
            writer.write(line)
        writer.flush()
        file.write(bgzf.END)


def input_for(folder: Path, shape: str, form: str) -> Path:
    if not (path := folder / f"{shape}.{form}").exists():
        unfinished = folder / f"unfinished-{path.name}"
        if form == "vcf.gz":
            generate(unfinished, SHAPES[shape])
        else:
            source = input_for(folder, shape, "vcf.gz")
            subprocess.run(["bcftools", "view", FORMS[form], "-o", unfinished, source], check=True)
        unfinished.rename(path)
    return path


def run_ppl(data: Path, out: Path, *options: str) -> Measurement:
    shutil.rmtree(out, ignore_errors=True)
    command = [*PPL, "run", SAMPLE, "-i", f"data={data}", "--out", out, *options]
    return timed(command, stderr=subprocess.DEVNULL)


def check_agreement(out: Path, table: Path, whole: int) -> None:
    parts = sorted((out / "result").glob("part-*"))
    ours = [json.loads(line) for part in parts for line in part.read_text().splitlines()]
    theirs = [line.split("\t") for line in table.read_text().splitlines()]
    if [row["key"] for row in ours] != [locus for locus, _ in theirs] or not np.allclose(
        [row["value"] for row in ours],
        [1 - float(missing) / whole for _, missing in theirs],
        atol=1e-6,
    ):
        sys.exit("ppl and bcftools disagree")


def compare(data: Path, scratch: Path, rounds: int) -> float:
    out, table = scratch / "out", scratch / "table"
    ours, ratios = best_of(rounds, lambda: run_ppl(data, out)), []
    print(f"{data.name}: ppl {ours}", flush=True)
    for (name, rest), whole in zip(
        PIPES.items(), (1, SHAPES[data.name.partition(".")[0]].samples), strict=True
    ):
        pipe = f"{FILTER} {shlex.quote(str(data))} | {rest} > {shlex.quote(str(table))}"
        theirs = best_of(rounds, partial(timed, pipe))
        check_agreement(out, table, whole)
        ratios.append(theirs.seconds / ours.seconds)
        print(f"  bcftools with {name}: {theirs}; ppl is {ratios[-1]:.1f}x as fast", flush=True)
    return ratios[0]


def growth(data: Path, scratch: Path) -> float:
    """Of one worker's peak memory, when the file is put end to end ten times.

    With all cores, the larger input may get processes where the smaller gets threads.
    """
    larger, out = scratch / f"ten-{data.name}", scratch / "out"
    with larger.open("wb") as file:
        file.writelines([data.read_bytes()] * 10)
    print(f"ten times {data.name}: ppl {run_ppl(larger, out)}")
    once, tenfold = (run_ppl(path, out, "--workers", "1").peak_mb for path in (data, larger))
    print(f"  with one worker: {once:.0f} MB once, {tenfold:.0f} MB for ten times as much")
    return tenfold / once


def main() -> int:
    parser = argparse.ArgumentParser(description="Times vcf_qc.py against bcftools.")
    parser.add_argument("--folder", type=Path, help="keeps the generated inputs for reuse")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=["cohort"])
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=["vcf.gz"])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch, folder = Path(temporary), options.folder or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        files = [input_for(folder, s, form) for s in options.shapes for form in options.forms]
        ratios = {file.name: compare(file, scratch, options.rounds) for file in files}
        is_flat = growth(files[0], scratch) <= MEMORY_GOAL
    return int(not is_flat or ratios.get("cohort.vcf.gz", SPEED_GOAL) < SPEED_GOAL)


if __name__ == "__main__":
    sys.exit(main())
