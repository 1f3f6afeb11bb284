"""Draws a run's numeric outputs. The shape of each one's records chooses its chart."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

lazy import matplotlib
lazy import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from ppl.runtime.errors import UsageError
from ppl.runtime.extras import require
from ppl.runtime.values import Error

_SUFFIXES = ".png", ".svg", ".pdf"
_NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|nan|inf(inity)?)", re.I | re.A)
_MOST_BARS = 30
_MOST_LINES = 10
_MOST_MARKERS = 60
_MOST_CHARTS = 24
_BINS = 40
_LONGEST_LABEL = 40
# Values that differ by more than this factor cannot be told apart on a linear axis.
_WIDE = 1000


@dataclass(frozen=True)
class _Series:
    title: str
    # A few plain records have their indexes as keys, and many have none.
    keys: list[Any] | None
    values: list[float]


def check_plot(path: Path) -> None:
    """Refuses, before a run, a plot that could not be written after it."""
    if path.suffix.lower() not in _SUFFIXES:
        raise UsageError(f"the name of a plot must end in .png, .svg or .pdf, unlike {path}")
    if path.is_dir():
        raise UsageError(f"cannot write the plot to {path}, which is a folder")
    holder = next(folder for folder in path.absolute().parents if folder.exists())
    if not holder.is_dir():
        raise UsageError(f"cannot write the plot to {path}, since {holder} is not a folder")
    require(["matplotlib"])


def plot(outputs: Mapping[str, Any], path: Path) -> None:
    """One chart for each numeric port, in the format that the file's suffix names."""
    check_plot(path)
    # Users' text is not TeX, and stays text in an SVG file.
    with matplotlib.rc_context({"text.parse_math": False, "svg.fonttype": "none"}):
        drawn = figure(outputs)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            drawn.savefig(path, dpi=150)
        except OSError as error:
            raise UsageError(f"cannot write the plot to {path}: {error.strerror}") from None


def figure(outputs: Mapping[str, Any]) -> Figure:
    found = [series for port, value in outputs.items() for series in _series(port, value)]
    if not found:
        raise UsageError(
            f"there is nothing to plot: no output ({', '.join(outputs)}) holds numbers, "
            "or keys with numbers"
        )
    if len(found) > _MOST_CHARTS:
        raise UsageError(f"a plot holds {_MOST_CHARTS} charts, but the outputs need {len(found)}")
    columns = math.ceil(math.sqrt(len(found) / 2))
    rows = math.ceil(len(found) / columns)
    drawn = Figure(figsize=(8 * columns, 4.5 * rows), layout="constrained")
    for number, series in enumerate(found, 1):
        axes = drawn.add_subplot(rows, columns, number, axisbelow=True)
        axes.set_title(series.title, loc="left")
        axes.spines[["top", "right"]].set_visible(False)
        _draw(axes, series)
    return drawn


def _leaves(value: Any, index: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], Any]]:
    if isinstance(value, list):
        for position, item in enumerate(value):
            yield from _leaves(item, (*index, position))
    else:
        yield index, value


def _number(value: Any) -> float | None:
    """NaN for a value that is missing, and None for one that is something else."""
    if value is None or isinstance(value, Error):
        return math.nan
    text = str(value).strip() if isinstance(value, str | int | float) else "?"
    if not text:
        return math.nan
    return float(text) if _NUMBER.fullmatch(text) else None


def _series(port: str, output: Any) -> Iterator[_Series]:
    """One for the port, or for each field if its records are dicts, as far as they are numeric."""
    values = [value for _, value in _leaves(output)]
    keys: list[Any] | None
    keys = [str(list(index)) for index, _ in _leaves(output)] if len(values) <= _MOST_BARS else None
    if values and all(isinstance(record, tuple) and len(record) == 2 for record in values):
        keys, values = [key for key, _ in values], [value for _, value in values]
    fields = {port: values}
    if values and all(isinstance(value, dict) for value in values):
        fields = {f"{port}: {name}": [row.get(name) for row in values] for name in values[0]}
    for title, cells in fields.items():
        numbers = list(map(_number, cells))
        kept = {i: n for i, n in enumerate(numbers) if n is not None and math.isfinite(n)}
        if not kept or None in numbers:
            continue
        if missing := len(cells) - len(kept):
            title += f" ({missing:,} missing, failed or infinite not shown)"
        yield _Series(title, keys and [keys[i] for i in kept], list(kept.values()))


def _is_position(key: Any) -> bool:
    return isinstance(key, int | float) and not isinstance(key, bool)


def _label(key: Any) -> str:
    text = ", ".join(map(str, key)) if isinstance(key, tuple | list) else str(key)
    text = "".join(c if c.isprintable() else " " for c in text)
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


def _curves(series: _Series) -> dict[tuple[Any, ...], list[tuple[float, float]]]:
    """Points by all but the last part of their keys. Empty unless that part is always a number."""
    curves = defaultdict(list)
    for key, value in zip(series.keys or (), series.values, strict=False):
        *name, position = key if isinstance(key, tuple | list) and key else [key]
        if not _is_position(position):
            return {}
        curves[tuple(map(str, name))].append((position, value))
    return curves


def _draw(axes: Axes, series: _Series) -> None:
    curves = _curves(series)
    if 0 < len(curves) <= _MOST_LINES and len(series.values) > len(curves):
        _lines(axes, curves)
    elif series.keys and len(series.keys) <= _MOST_BARS:
        _bars(axes, series.keys, series.values)
    else:
        _histogram(axes, series.values)
        axes.set(xlabel="value", ylabel="keys" if series.keys else "items")


def _is_sparse_tally(x: Sequence[float], y: Sequence[float]) -> bool:
    """Such as reads by length. A line would show counts for the keys that do not occur."""
    is_uneven = len({b - a for a, b in pairwise(x)}) > 1
    return is_uneven and all(value.is_integer() for value in y)


def _lines(axes: Axes, curves: Mapping[tuple[Any, ...], list[tuple[float, float]]]) -> None:
    for points in curves.values():
        x, y = zip(*sorted(points), strict=True)
        if len(set(x)) < len(x):
            axes.plot(x, y, ".", alpha=0.5, rasterized=len(x) > _WIDE)
        elif len(curves) == 1 and _is_sparse_tally(x, y):
            axes.vlines(x, 0, y, rasterized=len(x) > _WIDE)
            axes.plot(x, y, "o" if len(x) <= _MOST_MARKERS else ",", markersize=4)
        else:
            axes.plot(x, y, marker="o" if len(x) <= _MOST_MARKERS else "", markersize=4)
    if any(curves):
        axes.legend(axes.lines, map(_label, curves), loc="upper left", bbox_to_anchor=(1, 1))
    if all(isinstance(x, int) for points in curves.values() for x, _ in points):
        axes.locator_params("x", integer=True)
    axes.ticklabel_format(useOffset=False, scilimits=(-5, 12))
    axes.set(xlabel="key", ylabel="value")
    axes.grid(alpha=0.3)


def _bars(axes: Axes, keys: Sequence[Any], values: Sequence[float]) -> None:
    bars = axes.barh(range(len(keys)), values, tick_label=list(map(_label, keys)))
    texts = [f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}" for value in values]
    axes.bar_label(bars, texts, padding=3, fontsize="small")
    axes.set(xlabel="value", ylim=(max(len(keys), 5) - 0.4, -0.6), xmargin=0.1)
    axes.tick_params("y", labelsize="small")
    axes.grid(axis="x", alpha=0.3)


def _step(values: Sequence[float]) -> float | None:
    """The spacing of a grid that all values lie on, as counts and shares of a few samples do."""
    distinct = np.unique(values)
    step = float(np.diff(distinct).min()) if len(distinct) > 1 else 1.0
    if step <= max(abs(distinct[0]), abs(distinct[-1]), 1) * 1e-9:
        return None
    places = (distinct - distinct[0]) / step
    return step if np.allclose(places, places.round(), rtol=0, atol=1e-3) else None


def _histogram(axes: Axes, values: Sequence[float]) -> None:
    low, high = min(values), max(values)
    if low > 0 and high / low > _WIDE:
        edges = np.geomspace(low, high, _BINS + 1)
        axes.set_xscale("log")
    elif step := _step(values):
        # Whole steps to a bin, so that none can hold more of the values than its neighbours.
        points = round((high - low) / step) + 1
        width = math.ceil(points / _BINS)
        edges = low + step * (np.arange(0, points + width, width) - 0.5)
        axes.locator_params("x", integer=step.is_integer(), min_n_ticks=1)
    else:
        margin = 0 if high - low > abs(high) * 1e-9 else max(abs(high) / 100, 0.5)
        edges = np.linspace(low - margin, high + margin, _BINS + 1)
    counts, _ = np.histogram(values, edges)
    axes.stairs(counts, edges, fill=True)
    axes.locator_params("y", integer=True)
    if counts.max() > _WIDE / 10 * counts[counts > 0].min():
        axes.set(yscale="log", ylim=(0.5, counts.max() * 1.5))
    # Matplotlib writes powers of ten in TeX, which is switched off.
    for axis in (axis for axis in (axes.xaxis, axes.yaxis) if axis.get_scale() == "log"):
        axis.set_major_formatter("{x:,.12g}")
        axis.set_minor_formatter("")
    axes.grid(axis="y", alpha=0.3)
