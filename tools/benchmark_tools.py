"""Times short tool calls through `ppl run` against `xargs -P`: python -m tools.benchmark_tools

The goal is a ratio of at most 1.25. Both sides run the same command on the cores that this process
may use, and their outputs are compared. Taverna starts every command through a shell, so the case
"program alone", where xargs starts none, is the strictest.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tools.authoring import save, tool, workflow

GOAL = 1.25
# For each case: the tool's command, and what xargs runs for one item.
CASES = {
    "program in sh": ("basename %%path%%", ["/bin/sh", "-c", 'basename "$1"', "sh"]),
    "program alone": ("basename %%path%%", ["basename"]),
    "shell script": (
        'test -n "%%path%%" && basename "%%path%%"',
        ["/bin/sh", "-c", 'test -n "$1" && basename "$1"', "sh"],
    ),
    "shell alone": ('echo "%%path%%"', ["/bin/sh", "-c", 'echo "$1"', "sh"]),
}


def seconds(command: list[str | Path], source: Path, sink: Path) -> float:
    with source.open() as stdin, sink.open("w") as stdout:
        start = time.perf_counter()
        subprocess.run(command, stdin=stdin, stdout=stdout, stderr=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start


def measure(case: str, items: Path, cores: int, repeats: int) -> tuple[float, float]:
    """The median times of ppl and of xargs, which take turns."""
    command, arguments = CASES[case]
    flow = workflow(
        "calls",
        inputs="paths:1",
        links=["paths -> Call.path", "Call.STDOUT -> names"],
        Call=tool(command, "path"),
    )
    out, printed = items.with_name("out"), items.with_name("printed")
    ppl = [Path(sys.executable).with_name("ppl"), "run", save(flow, items.with_name("a.t2flow"))]
    ours, theirs = [], []
    for _ in range(repeats):
        shutil.rmtree(out, ignore_errors=True)
        ours.append(seconds([*ppl, f"--input-lines=paths={items}", "--out", out], items, printed))
        theirs.append(seconds(["xargs", f"-P{cores}", "-n1", *arguments], items, printed))
    rows = [row for part in out.glob("names/part-*") for row in part.read_text().splitlines()]
    if sorted(json.loads(row)["value"] for row in rows) != sorted(
        printed.read_text().splitlines(keepends=True)
    ):
        sys.exit(f"{case}: ppl and xargs gave different results")
    return statistics.median(ours), statistics.median(theirs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=5000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    cores = len(os.sched_getaffinity(0))
    print(f"{options.calls} calls on {cores} cores, median of {options.repeats}")
    ratios = []
    with tempfile.TemporaryDirectory() as scratch:
        items = Path(scratch, "items.txt")
        items.write_text("".join(f"/archive/{n:07}.tif\n" for n in range(options.calls)))
        for case in CASES:
            ours, theirs = measure(case, items, cores, options.repeats)
            ratios.append(ours / theirs)
            print(f"{case:14} ppl {ours:6.2f} s   xargs {theirs:6.2f} s   ratio {ratios[-1]:.2f}")
    return int(max(ratios) > GOAL)


if __name__ == "__main__":
    sys.exit(main())
