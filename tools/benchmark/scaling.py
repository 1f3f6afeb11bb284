"""Compares ppl with itself, on more data, more cores and larger workflows."""

from collections.abc import Iterator
from itertools import pairwise

from tools.authoring import save, script, workflow
from tools.benchmark import inputs
from tools.benchmark.comparisons import DEMONSTRATION
from tools.benchmark.harness import Bench, Comparison, in_order
from tools.measuring import PPL

_CHECKSUM = """
int sum = 0;
for (int i = 0; i < line.length(); i++) sum = (sum * 31 + line.charAt(i)) % 65521;
checksum = "" + sum;
"""


def full_size(bench: Bench) -> Iterator[Comparison]:
    """Ten times the lines may take eleven times as long."""
    few, many = bench.size(8_000_000), bench.size(80_000_000)
    outputs = set()
    for engine in ("local", "spark"):
        small, large = (
            bench.best(bench.ppl(DEMONSTRATION, f"--input-lines=Input={text}", "--engine", engine))
            for text in (inputs.text(bench.folder, few), inputs.text(bench.folder, many))
        )
        outputs.add(in_order(bench.out))
        work = f"Demonstration on {many:,} lines, {engine}"
        yield Comparison(work, f"ppl on {few:,} lines", large, small, 1 / 11)
    if len(outputs) > 1:
        raise SystemExit("the engines gave different outputs")


def two_cores(bench: Bench) -> Iterator[Comparison]:
    flow = workflow(
        "checksums",
        inputs="line",
        links=["line -> Sum.line", "Sum.checksum -> checksum"],
        Sum=script(_CHECKSUM, "line", "checksum"),
    )
    text = inputs.text(bench.folder, bench.size(2_000_000))
    command = bench.ppl(save(flow, bench.folder / "checksums.t2flow"), f"--input-lines=line={text}")
    yield from bench.compare(
        "A Python-mode script on two cores",
        [*command, "--workers=2"],
        {"ppl on one core": ([*command, "--workers=1"], 1.7)},
    )


def large_workflow(bench: Bench) -> Iterator[Comparison]:
    def translating(count: int) -> list[str]:
        steps = {f"P{n}": script(f'b = a.trim() + "{n}";', "a", "b") for n in range(count)}
        chain = [f"{one}.b -> {other}.a" for one, other in pairwise(steps)]
        links = ["lines -> P0.a", *chain, f"P{count - 1}.b -> result"]
        flow = workflow("chain", inputs="lines:1", links=links, **steps)
        path = save(flow, bench.folder / f"chain-{count}.t2flow")
        return [*PPL, "translate", str(path), "--out", str(bench.out)]

    small, large = (bench.best(translating(count)) for count in (500, 5000))
    yield Comparison("Translating 5,000 processors", "ppl on 500", large, small, 1 / 10)
