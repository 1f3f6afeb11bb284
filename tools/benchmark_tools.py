"""Times short tool calls through `ppl run` against `xargs -P`: python -m tools.benchmark_tools

The goal is a ratio of at most 1.25. Both sides run the same command on the cores that this process
may use, and their outputs are compared. Taverna starts every command through a shell, so the case
"program alone", where xargs starts none, is the strictest.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from tools.authoring import save, tool, workflow
from tools.measuring import PPL, Measurement, timed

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


def measure(case: str, items: Path, cores: int, rounds: int) -> tuple[Measurement, Measurement]:
    """The best of ppl and of xargs, which take turns."""
    command, arguments = CASES[case]
    flow = workflow(
        "calls",
        inputs="paths:1",
        links=["paths -> Call.path", "Call.STDOUT -> names"],
        Call=tool(command, "path"),
    )
    out, printed = items.with_name("out"), items.with_name("printed")
    ppl: list[str | Path] = [*PPL, "run", save(flow, items.with_name("calls.t2flow"))]
    ours, theirs = [], []
    for _ in range(rounds):
        shutil.rmtree(out, ignore_errors=True)
        ours.append(timed([*ppl, f"--input-lines=paths={items}", "--out", out]))
        printed.write_text("")
        with items.open() as stdin, printed.open("a") as stdout:
            xargs = ["xargs", f"-P{cores}", "-n1", *arguments]
            theirs.append(timed(xargs, stdin=stdin, stdout=stdout))
    rows = [row for part in out.glob("names/part-*") for row in part.read_text().splitlines()]
    expected = printed.read_text().splitlines(keepends=True)
    if sorted(json.loads(row)["value"] for row in rows) != sorted(expected):
        sys.exit(f"{case}: ppl and xargs gave different results")
    return min(ours), min(theirs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    cores = len(os.sched_getaffinity(0))
    print(f"{options.calls} calls on {cores} cores, best of {options.rounds}")
    ratios = []
    with tempfile.TemporaryDirectory() as scratch:
        items = Path(scratch, "items.txt")
        items.write_text("".join(f"/archive/{n:07}.tif\n" for n in range(options.calls)))
        for case in CASES:
            ours, theirs = measure(case, items, cores, options.rounds)
            ratios.append(ours.seconds / theirs.seconds)
            print(f"{case:14} ppl {ours}   xargs {theirs.seconds:.2f} s   ratio {ratios[-1]:.2f}")
    return int(max(ratios) > GOAL)


if __name__ == "__main__":
    sys.exit(main())
