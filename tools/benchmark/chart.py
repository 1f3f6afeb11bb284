"""The speed-ups over hand-written jobs, as bars."""

from collections.abc import Sequence
from pathlib import Path

from tools.benchmark.harness import Comparison

_HAND_WRITTEN = "Polars", "DuckDB", "PySpark", "Spark SQL", "mrjob", "Pig", "Python loop"


def draw(comparisons: Sequence[Comparison], path: Path) -> None:
    from matplotlib.figure import Figure

    rows = [row for row in comparisons if row.baseline.startswith(_HAND_WRITTEN)]
    figure = Figure(figsize=(9, 1 + 0.33 * len(rows)), layout="constrained")
    axes = figure.subplots()
    names = [f"{row.work}: {row.baseline}" for row in rows]
    bars = axes.barh(names, [row.speed_up - 1 for row in rows], left=1, color="#3b6ea5")
    axes.bar_label(bars, [f"{row.speed_up:.1f}×" for row in rows], padding=4)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", xlabel="times as fast as the hand-written job")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.margins(x=0.12, y=0.02)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path)
