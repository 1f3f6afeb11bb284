"""The plots of a finished run, for its page."""

import base64
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from ppl.explaining.runs import Run
from ppl.runtime.driver.result import Result
from ppl.runtime.errors import UsageError
from ppl.runtime.extras import install_command
from ppl.runtime.plots import plot
from ppl.runtime.sizes import MIB

# An output is read whole in order to be drawn.
_LARGEST = 64 * MIB


class Chart(NamedTuple):
    # What it shows, or why there is no image.
    caption: str
    image_uri: str = ""


def _image(run: Run, port: str) -> str:
    outputs = Result(
        run.report | {"outputs": {port: run.report["outputs"][port]}}, run.folder
    ).outputs
    with tempfile.TemporaryDirectory() as folder:
        plot(outputs, path := Path(folder, "chart.svg"))
        return "data:image/svg+xml;base64," + base64.b64encode(path.read_bytes()).decode()


def charts(run: Run) -> Iterator[Chart]:
    if find_spec("matplotlib") is None:
        yield Chart(f"Plots of numeric outputs need matplotlib: {install_command('plot')}")
        return
    for port in run.outputs:
        parts = list((run.folder / port).glob("part-*.jsonl"))
        if sum(part.stat().st_size for part in parts) > _LARGEST:
            yield Chart(f"{port} is not plotted, since it is larger than {_LARGEST // MIB} MiB.")
        elif parts:
            try:
                yield Chart(f"A plot of {port}", _image(run, port))
            except UsageError:
                # It holds no numbers.
                continue
            except (OSError, ValueError, LookupError, TypeError) as error:
                yield Chart(f"{port} is not plotted, since its files are damaged: {error}")
