"""Every case gives on each engine what it gives on the local one."""

import re
import shutil
from pathlib import Path

import pytest

from tests.engines.cases import CASES
from tests.engines.running import ENGINES, engine_marks
from tests.shared import ROOT, needs_shared
from tests.support import json_lines, plain, run

# The cases of the quick part.
QUICK = {
    "spark": r"awkward|no_|shuffle|joins|own_|recorded|sample-(\w{3,13}\.t2flow|word|base|vcf)",
    "mapreduce": r"awkward|shuffle|own_|recorded-(amiga|kegg)|sample-(dot\.t2flow|base)",
    "pig": r"awkward_values$|shuffle|recorded-calculating",
}


def parameters():
    for engine in ENGINES:
        for name in CASES:
            marks = engine_marks(engine, quick=re.match(QUICK[engine], name))
            marks += [needs_shared] if name.startswith("recorded") else []
            yield pytest.param(engine, name, marks=marks)


def outcome(name, engine, folder):
    shutil.rmtree(folder)
    folder.mkdir()
    case, out = CASES[name](folder), folder / "out"
    result = run(case.job, case.inputs, engine=engine, out=out, sizes=case.sizes, workers=2)
    outputs = {
        port: output.read_bytes() if isinstance(output, Path) else plain(output)
        for port, output in result.outputs.items()
    }
    assert {port: outputs[port] for port in case.expected} == case.expected
    assert result.report["engine"] == engine
    table = b"".join(path.read_bytes() for path in out.glob("failures.jsonl"))
    # This process runs Java 17, and the engines' workers the default Java.
    for counts in result.report["processors"].values():
        counts.pop("printed_doubles_may_differ_unless_run_on_java_17", None)
    return {
        "values": outputs,
        "failures": [(row["processor"], row["index"]) for row in json_lines(table)],
        "rows": [stage["rows"] for stage in result.report["stages"]],
        **{key: result.report[key] for key in ("exit_status", "inputs", "outputs", "processors")},
    }


@pytest.mark.parametrize(("engine", "name"), list(parameters()), indirect=["engine"])
def test_equals_the_local_engine(engine, name, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert outcome(name, engine, tmp_path) == outcome(name, "local", tmp_path)
