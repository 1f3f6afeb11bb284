import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from ppl.runtime.sizes import Sizes

ENGINES = ("spark", "mapreduce", "pig")
PROGRAMS = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
# The driver would otherwise do small stages itself.
ON_THE_ENGINE = replace(Sizes(), light_bytes=0)


def engine_marks(engine, *, quick):
    """The tests of one Spark context stay in one process."""
    return [pytest.mark.xdist_group(engine), *([] if quick else [pytest.mark.whole])]


def on_engines(*engines, quick=""):
    """`quick` names those that the quick part runs."""
    values = [pytest.param(e, marks=engine_marks(e, quick=e in quick)) for e in engines or ENGINES]
    return pytest.mark.parametrize("engine", values, indirect=True)


def start(folder, *words):
    return subprocess.run(words, cwd=folder, capture_output=True, text=True)


def log_named_in(message):
    """Also makes sure that the message is short."""
    assert len(message.splitlines()) == 2, message
    path = Path(re.search(r"The full log is in (\S+)", message)[1])
    return path.read_text(errors="replace")
