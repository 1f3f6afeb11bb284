"""Runs small workflows, through the driver or through the real command."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import ppl
from ppl.runtime.driver.run import run_job
from ppl.runtime.options import RunOptions
from ppl.runtime.sizes import Sizes
from ppl.runtime.values import Error
from tools.authoring import Flow, save

# Any error. Messages are never compared.
E = Error("")

# Every boundary between batches, parts and tasks falls inside even the smallest input.
TINY = Sizes(
    batch_rows=3,
    batch_bytes=40,
    first_batch_rows=2,
    task_bytes=60,
    split_bytes=500,
    run_bytes=300,
    task_rows=1,
    column_task_rows=2,
    task_items=2,
    kernel_rows=1,
    inline_bytes=0,
    light_bytes=0,
    uncounted_bytes=0,
)


def plain(value):
    if isinstance(value, dict):
        return {port: plain(item) for port, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return E if isinstance(value, Error) else value


def checked(flow, **reading):
    """The report, with its job made while the file exists."""
    with tempfile.TemporaryDirectory() as folder:
        report = ppl.check(save(flow, Path(folder, "flow.t2flow")), **reading)
        if report.status == "translatable":
            assert report.job
        return report


def run(flow, inputs=None, **options):
    job = checked(flow).job if isinstance(flow, Flow) else flow
    return run_job(job, RunOptions(inputs=inputs or {}, **options))


def outputs(flow, **inputs):
    """Also makes sure that cutting the work into the smallest pieces changes nothing."""
    job = checked(flow).job
    whole = plain(run(job, inputs).outputs)
    assert plain(run(job, inputs, sizes=TINY).outputs) == whole
    return whole


def command_line(*words):
    return [sys.executable, "-m", "ppl", *map(str, words)]


def command(*words, **options):
    return subprocess.run(command_line(*words), capture_output=True, encoding="utf-8", **options)


def parts(out, port):
    return b"".join(part.read_bytes() for part in sorted((out / port).glob("part-*")))


def json_lines(data):
    return [json.loads(line) for line in data.split(b"\n") if line]


def report_in(out):
    return json.loads((out / "run.json").read_text())
