"""Times ppl against hand-written jobs, checks that their outputs are equal, and prints a table.

The speed-up is the baseline's time divided by ppl's. Memory is the peak of all processes together.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from tools.benchmark import comparisons, scaling
from tools.benchmark.chart import draw
from tools.benchmark.harness import HEADING, Bench

_PARTS = {
    part.__name__: part
    for part in (
        comparisons.demonstration,
        comparisons.demonstration_spark,
        comparisons.demonstration_package,
        comparisons.demonstration_mapreduce,
        comparisons.demonstration_pig,
        comparisons.word_count,
        comparisons.word_count_spark,
        comparisons.products_spark,
        comparisons.base_quality_spark,
        comparisons.base_quality_mapreduce,
        comparisons.start_up,
        comparisons.check_corpus,
        scaling.full_size,
        scaling.two_cores,
        scaling.large_workflow,
    )
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: {', '.join(_PARTS)}")
    parser.add_argument(
        "--folder",
        type=Path,
        default=Path(tempfile.gettempdir(), "ppl-benchmark"),
        help="where inputs are kept; all of them take 15 GB (default: %(default)s)",
    )
    parser.add_argument("--scale", type=float, default=1, help="multiplies each input's size")
    parser.add_argument("--rounds", type=int, default=3, help="the best of these counts")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also draw the speed-ups")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(_PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for slowing in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED"):
        os.environ.pop(slowing, None)
    options.folder.mkdir(parents=True, exist_ok=True)
    bench, rows = Bench(options.folder.absolute(), options.scale, options.rounds), []
    print(HEADING)
    for name in options.parts or _PARTS:
        for row in _PARTS[name](bench):
            print(row, flush=True)
            rows.append(row)
    if options.chart:
        draw(rows, options.chart)
    return any(row.speed_up < row.goal for row in rows)


if __name__ == "__main__":
    sys.exit(main())
