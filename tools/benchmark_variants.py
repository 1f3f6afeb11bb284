"""Times sample_workflows/vcf_qc.py against the bcftools pipe that does the same.

    python -m tools.benchmark_variants [--sites 100000] [--samples 1000] [--forms vcf.gz bcf]

Both are whole processes on the same cores. The pipe passes uncompressed BCF and decompresses in a
thread of its own, which is the quickest that bcftools can do it.
"""

from __future__ import annotations

import argparse
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ppl.runtime.formats import bgzf
from tools.measuring import PPL, Measurement, best_of, timed

SAMPLE = Path(__file__).resolve().parents[1] / "sample_workflows" / "vcf_qc.py"
FORMS = ("vcf.gz", "vcf", "bcf")
SPEED_GOAL = 4
# Ten times the input may take this much more memory.
MEMORY_GOAL = 1.25

PIPE = (
    "bcftools view --threads 1 -c 1 -V indels -e 'FILTER~\"DUP\"' -Ou {data}"
    " | bcftools +fill-tags -Ou -- -t F_MISSING"
    " | bcftools query -f '%CHROM:%POS\\t%F_MISSING\\n' > {out}"
)
HEADER = """##fileformat=VCFv4.2
##contig=<ID=1>
##FILTER=<ID=DUP,Description="Duplicate">
##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">
##FORMAT=<ID=DP,Number=1,Type=Integer,Description="Depth">
##FORMAT=<ID=GQ,Number=1,Type=Integer,Description="Genotype quality">
#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT"""


def sample_columns(random: np.random.Generator, samples: int, depths: bool) -> Iterator[bytes]:
    """Most alleles are rare, a tenth of the sites are monomorphic, and 2% of calls are missing."""
    while True:
        shares = random.beta(0.4, 2, (500, 1, 1)) * (random.random((500, 1, 1)) > 0.1)
        cells = np.tile(np.frombuffer(b"\t0/0:00:00"[: 10 if depths else 4], "u1"), (500, samples, 1))
        cells[..., 1:4:2] += random.random((500, samples, 2), np.float32) < shares
        cells[random.random((500, samples), np.float32) < 0.02, 1:4:2] = ord(".")
        if depths:
            for column, mean in ((5, 15), (8, 60)):
                values = random.normal(mean, mean / 3, (500, samples)).clip(0, 99).astype("u1")
                cells[..., column] = (values // 10 + ord("0")) * (values > 9)
                cells[..., column + 1] += values % 10
        yield from (row.tobytes().replace(b"\0", b"") for row in cells)


def generate(path: Path, sites: int, samples: int, depths: bool) -> None:
    random = np.random.default_rng(0)
    keys = "GT:DP:GQ" if depths else "GT"
    alleles = random.choice(["A\tG", "C\tT", "AT\tA", "C\tCGG"], sites, p=[0.45, 0.45, 0.05, 0.05])
    filters = random.choice(["PASS", "DUP"], sites, p=[0.97, 0.03])
    with path.open("wb") as file:
        writer = bgzf.BlockWriter(file)
        writer.write("\t".join([HEADER, *(f"S{n}" for n in range(samples))]).encode() + b"\n")
        for n, columns in zip(range(sites), sample_columns(random, samples, depths), strict=False):
            site = f"1\t{100 * n + 1}\trs{n}\t{alleles[n]}\t50\t{filters[n]}\t.\t{keys}"
            writer.write(site.encode() + columns + b"\n")
        writer.flush()
        file.write(bgzf.END)


def converted(data: Path, form: str) -> Path:
    path = data.with_name(f"data.{form}")
    if path != data:
        kind = "-Ob" if form == "bcf" else "-Ov"
        subprocess.run(["bcftools", "view", kind, "-o", path, data], check=True)
    return path


def run_ppl(data: Path, out: Path) -> Measurement:
    shutil.rmtree(out, ignore_errors=True)
    command = [*PPL, "run", SAMPLE, "-i", f"data={data}", "--out", out]
    return timed(command, stderr=subprocess.DEVNULL)


def check_agreement(out: Path, table: Path) -> None:
    parts = sorted((out / "result").glob("part-*"))
    ours = [json.loads(line) for part in parts for line in part.read_text().splitlines()]
    theirs = [line.split("\t") for line in table.read_text().splitlines()]
    if [row["key"] for row in ours] != [locus for locus, _ in theirs] or not np.allclose(
        [row["value"] for row in ours], [1 - float(missing) for _, missing in theirs]
    ):
        sys.exit("ppl and bcftools disagree")


def compare(data: Path, rounds: int) -> float:
    out, table = data.with_name("out"), data.with_name("table")
    pipe = PIPE.format(data=shlex.quote(str(data)), out=shlex.quote(str(table)))
    theirs = best_of(rounds, lambda: timed(pipe))
    ours = best_of(rounds, lambda: run_ppl(data, out))
    check_agreement(out, table)
    ratio = theirs.seconds / ours.seconds
    print(f"{data.name}: bcftools {theirs}; ppl {ours}; {ratio:.1f}x as fast", flush=True)
    return ratio


def growth(data: Path) -> float:
    """Of peak memory, when the file is put end to end ten times."""
    larger, out = data.with_name("larger.vcf.gz"), data.with_name("out")
    with larger.open("wb") as file:
        file.writelines([data.read_bytes()] * 10)
    once, tenfold = run_ppl(data, out), run_ppl(larger, out)
    print(f"ten times the input: {tenfold}; {tenfold.peak_mb / once.peak_mb:.2f}x the memory")
    return tenfold.peak_mb / once.peak_mb


def main() -> int:
    parser = argparse.ArgumentParser(description="Times vcf_qc.py against bcftools.")
    parser.add_argument("--sites", type=int, default=100_000)
    parser.add_argument("--samples", type=int, default=1000)
    parser.add_argument("--depths", action="store_true", help="GT:DP:GQ instead of GT alone")
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=FORMS[:1])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data.vcf.gz")
        generate(data, options.sites, options.samples, options.depths)
        ratios = {form: compare(converted(data, form), options.rounds) for form in options.forms}
        is_flat = growth(data) <= MEMORY_GOAL
    return int(not is_flat or ratios.get(FORMS[0], SPEED_GOAL) < SPEED_GOAL)


if __name__ == "__main__":
    sys.exit(main())
