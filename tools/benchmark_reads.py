"""Times sample_workflows/base_quality.py against `samtools stats -@2`.

    python -m tools.benchmark_reads [--folder DIR] [--reads 10000000] [--forms bam cram ...]

Both are whole processes on the same cores. The goals apply to BAM.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tools.measuring import PPL, Measurement, best_of, timed
from tools.read_data import generate_bam

SAMPLE = Path(__file__).resolve().parents[1] / "sample_workflows" / "base_quality.py"
# The words with which samtools makes each of the other forms from BAM, before the file's name.
CONVERSIONS = {
    "cram": ["view", "-O", "cram,no_ref", "-o"],
    "sam": ["view", "-h", "-o"],
    "fastq": ["fastq", "-0"],
    "fastq.gz": ["fastq", "-0"],
}
SPEED_GOAL = 2
# Ten times the input may take this much more memory.
MEMORY_GOAL = 1.25


def input_for(folder: Path, reads: int, form: str) -> Path:
    if (path := folder / f"{reads}.{form}").exists():
        return path
    if form == "bam":
        return generate_bam(path, reads)
    partial, source = folder / f"partial-{path.name}", input_for(folder, reads, "bam")
    subprocess.run(["samtools", *CONVERSIONS[form], partial, source], check=True)
    return partial.rename(path)


def run_ppl(data: Path, out: Path) -> Measurement:
    shutil.rmtree(out, ignore_errors=True)
    command = [*PPL, "run", SAMPLE, "-i", f"data={data}", "--out", out]
    return timed(command, stderr=subprocess.DEVNULL)


def run_samtools(data: Path, report: Path, *options: str) -> Measurement:
    with report.open("wb") as file:
        return timed(["samtools", "stats", "-@2", *options, data], stdout=file)


def histograms(report: Path) -> np.ndarray:
    """For each cycle, how many reads have each quality."""
    lines = (line.split("\t") for line in report.read_text().splitlines())
    return np.array([fields[2:] for fields in lines if fields[0] == "FFQ"], int)


def check_agreement(data: Path, out: Path, report: Path) -> None:
    """samtools counts the cycles of reverse reads from their ends, so those are turned back."""
    counts = histograms(report)
    if not data.name.endswith(("fastq", "fastq.gz")):
        run_samtools(data, report, "--required-flag", "REVERSE")
        reverse = histograms(report)
        counts += reverse[::-1] - reverse
    theirs = counts @ np.arange(counts.shape[1]) / counts.sum(axis=1)
    parts = sorted((out / "result").glob("part-*"))
    ours = [json.loads(line) for part in parts for line in part.read_text().splitlines()]
    if [(row["key"], row["value"]) for row in ours] != list(enumerate(theirs)):
        sys.exit("ppl and samtools disagree")


def compare(data: Path, scratch: Path, rounds: int) -> float:
    out, report = scratch / "out", scratch / "report"
    theirs = best_of(rounds, lambda: run_samtools(data, report))
    ours = best_of(rounds, lambda: run_ppl(data, out))
    check_agreement(data, out, report)
    ratio = theirs.seconds / ours.seconds
    print(f"{data.name}: samtools {theirs}; ppl {ours}; {ratio:.1f}x as fast", flush=True)
    return ratio


def growth(data: Path, scratch: Path) -> float:
    """Of peak memory, when the input is a folder that holds the file ten times."""
    (larger := scratch / "ten").mkdir()
    for number in range(10):
        (larger / f"{number}.bam").symlink_to(data.absolute())
    once, tenfold = run_ppl(data, scratch / "out"), run_ppl(larger, scratch / "out")
    ratio = tenfold.peak_mb / once.peak_mb
    print(f"ten times {data.name}: ppl {tenfold}; {ratio:.2f}x the memory")
    return ratio


def main() -> int:
    parser = argparse.ArgumentParser(description="Times base_quality.py against samtools stats.")
    parser.add_argument("--folder", type=Path, help="keeps the generated inputs for reuse")
    parser.add_argument("--reads", type=int, default=10_000_000)
    parser.add_argument("--forms", nargs="+", choices=["bam", *CONVERSIONS], default=["bam"])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        (folder := options.folder or scratch).mkdir(parents=True, exist_ok=True)
        inputs = {form: input_for(folder, options.reads, form) for form in options.forms}
        ratios = {form: compare(data, scratch, options.rounds) for form, data in inputs.items()}
        if "bam" not in inputs:
            return 0
        return int(growth(inputs["bam"], scratch) > MEMORY_GOAL or ratios["bam"] < SPEED_GOAL)


if __name__ == "__main__":
    sys.exit(main())
