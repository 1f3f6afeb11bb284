"""Runs the contenders of a comparison, and makes sure that their outputs are equal."""

import hashlib
import json
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.measuring import PPL, Measurement, timed

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "sample_workflows"
BASELINES = Path(__file__).with_name("baselines")

Words = Sequence[str | Path]


@dataclass(frozen=True)
class Comparison:
    work: str
    baseline: str
    ours: Measurement
    theirs: Measurement
    # The least that the baseline's time divided by ppl's should be.
    goal: float

    @property
    def speed_up(self) -> float:
        return self.theirs.seconds / self.ours.seconds

    def __str__(self) -> str:
        verdict = "met" if self.speed_up >= self.goal else "MISSED"
        cells = self.work, self.baseline, self.ours, self.theirs
        ratios = f"{self.speed_up:,.2f} | {round(self.goal, 3):,g}, {verdict}"
        return f"| {' | '.join(map(str, cells))} | {ratios} |"


HEADING = "| Work | Baseline | ppl | Baseline | Speed-up | Goal |\n|---|---|--:|--:|--:|--:|"


def _parts(out: Path) -> Iterator[Path]:
    return iter(sorted(part for part in out.rglob("part-*") if part.is_file()))


def in_order(out: Path) -> object:
    digest = hashlib.sha256()
    for part in _parts(out):
        with part.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


def in_any_order(out: Path) -> object:
    count = total = 0
    for part in _parts(out):
        with part.open("rb") as lines:
            for line in lines:
                count, total = count + 1, total + hash(line)
    return count, total


def as_numbers(out: Path) -> object:
    rows = (line.split() for part in _parts(out) for line in part.read_text().splitlines())
    return {key: round(float(value), 9) for key, value in rows}


@dataclass(frozen=True)
class Bench:
    folder: Path
    # Multiplies the size of each input.
    scale: float
    rounds: int

    @property
    def out(self) -> Path:
        """Where each contender writes."""
        return self.folder / "out"

    def size(self, full: int) -> int:
        return max(1, round(full * self.scale))

    def ppl(self, *words: str | Path) -> Words:
        return [*PPL, "run", *words, "--format", "lines", "--out", self.out]

    def baseline(self, script: str, *words: str | Path) -> Words:
        return [sys.executable, BASELINES / script, *words, self.out]

    def warm_spark(self, command: Words) -> Words:
        """The command's Python arguments, timed in a Spark session that has already started."""
        report = self.folder / "seconds.json"
        return [sys.executable, "-m", "tools.benchmark.warm_spark", report, *command[1:]]

    def once(self, command: Words, **options: object) -> Measurement:
        shutil.rmtree(self.out, ignore_errors=True)
        (report := self.folder / "seconds.json").unlink(missing_ok=True)
        with (self.folder / "stderr.log").open("w") as log:
            whole = timed(command, stderr=log, **{"cwd": ROOT, **options})
        return whole._replace(seconds=json.loads(report.read_text())) if report.exists() else whole

    def best(self, command: Words, rounds: int | None = None, **options: object) -> Measurement:
        """A run of half a minute has little noise, and is not repeated."""
        runs = [self.once(command, **options)]
        while len(runs) < (rounds or self.rounds) and runs[0].seconds < 15:
            runs.append(self.once(command, **options))
        return min(runs)

    def compare(
        self,
        work: str,
        ours: Words,
        baselines: Mapping[str, tuple[Words, float]],
        content: Callable[[Path], object] = in_order,
        **options: object,
    ) -> Iterator[Comparison]:
        """`baselines` gives each one's command and the goal against it."""
        measured = self.best(ours, **options)
        expected = content(self.out)
        for name, (command, goal) in baselines.items():
            theirs = self.best(command, **options)
            if content(self.out) != expected:
                raise SystemExit(f"{work}: ppl and {name} gave different outputs")
            yield Comparison(work, name, measured, theirs, goal)
