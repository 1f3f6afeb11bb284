"""What samtools says about a file, and what ppl says."""

import io
import os
import re
import subprocess
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np

from ppl import api
from ppl.pipeline import Pipeline
from ppl.pipeline.compiling import load
from ppl.pipeline.reads import Reads
from ppl.runtime.formats.reads import containers
from tests.pipelines.running import run_pipeline
from tests.shared import SAMPLES
from tests.support import run

SAMPLE_DATA = SAMPLES / "reads"
# From Debian's packages samtools and samtools-test.
EXAMPLES = Path("/usr/share/doc/samtools/examples")
SAMTOOLS_TESTS = Path("/usr/share/samtools/test")


def samtools(*words, input=None):
    # Without REF_PATH it would ask a public server for the references of CRAM files.
    environment = os.environ | {"REF_PATH": "/nonexistent", "REF_CACHE": "/nonexistent"}
    command = ["samtools", *map(str, words)]
    done = subprocess.run(command, input=input, env=environment, capture_output=True, check=True)
    return done.stdout


def without_urls(path, folder):
    """The file, or a copy whose header names no server, which samtools might turn to."""
    file = io.BytesIO(path.read_bytes())
    definition = file.read(containers.DEFINITION_BYTES)
    if not definition.startswith(containers.MAGIC):
        return path
    text, found = re.subn(rb"\tUR:\w+://\S*", b"", containers.read_header_text(file, definition[4]))
    if not found:
        return path
    header = containers.header_container(text, definition[4])
    (folder / path.name).write_bytes(definition + header + file.read())
    return folder / path.name


def files_in(folder, *suffixes):
    """samtools reads no file without any content."""
    found = (path for path in sorted(folder.rglob("*")) if path.suffix in suffixes)
    return [path for path in found if path.stat().st_size]


def viewed(path, *options):
    """Each record as a line of SAM."""
    return samtools("view", *options, path).decode(errors="replace").split("\n")[:-1]


def expected_figures(lines):
    """What the two samples should give for these SAM lines."""
    fields = [line.split("\t", 11)[9:11] for line in lines]
    lengths = Counter(0 if bases == "*" else len(bases) for bases, _ in fields)
    totals, counts = np.zeros((2, max(lengths, default=0)), int)
    for qualities in (qualities for _, qualities in fields if qualities != "*"):
        totals[: len(qualities)] += np.frombuffer(qualities.encode(), "u1") - 33
        counts[: len(qualities)] += 1
    means = totals[counts > 0] / counts[counts > 0]
    return {"base_quality": list(enumerate(means.tolist())), "read_length": sorted(lengths.items())}


@cache
def sample_job(name):
    return api.prepare(load(SAMPLES / f"{name}.py")).job


def figures(data, **options):
    options.setdefault("workers", 1)
    results = {
        name: run(sample_job(name), {"data": data}, **options).outputs["result"]
        for name in ("base_quality", "read_length")
    }
    return {name: list(map(tuple, pairs)) for name, pairs in results.items()}


def lines_of(batches):
    return [read.to_string() for batch in batches for read in batch.records()]


def _run(build, data, saver=None, **options):
    pipeline = Pipeline()
    build(pipeline.load("data", Reads())).save("out", saver)
    return run_pipeline(pipeline, {"data": str(data)}, workers=1, **options)


def _with_tuples(pair):
    key, value = pair
    return tuple(key) if isinstance(key, list) else key, value


def result_of(build, data, sizes):
    """The pairs that `build` makes of the reads."""
    return list(map(_with_tuples, _run(build, data, sizes=sizes).outputs["out"]))


def saved_by(build, data, saver, folder, **options):
    """The one file that the saver writes."""
    out = Path(tempfile.mkdtemp(dir=folder))
    assert _run(build, data, saver, out=out, **options).exit_status == 0
    (path,) = (out / "out").iterdir()
    return path
