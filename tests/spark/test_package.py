"""Job packages, run where ppl is not installed."""

import json
import os
import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

import ppl
from tests.runs.test_stand_ins import FUNCTIONS, OUTER, overrides
from tests.shared import CORPUS, SAMPLES, needs_shared
from tests.support import command, parts
from tools.authoring import constant, save, script, workflow


@pytest.fixture(scope="module")
def elsewhere(tmp_path_factory):
    """The environment of a Python that has every library but ppl."""
    folder = tmp_path_factory.mktemp("python")
    venv.create(folder, symlinks=True)
    (libraries,) = folder.glob("lib/*/site-packages")
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "ppl" not in entry.name:
            (libraries / entry.name).symlink_to(entry)
    unset = ("PYTHON", "PYSPARK", "SPARK")
    environment = {key: value for key, value in os.environ.items() if not key.startswith(unset)}
    environment |= {"PATH": f"{folder}/bin:{os.environ['PATH']}", "SPARK_LOCAL_IP": "127.0.0.1"}
    assert start(environment, folder, "python3", "-c", "import ppl").returncode
    return environment


def start(environment, folder, *words):
    return subprocess.run(words, env=environment, cwd=folder, capture_output=True, text=True)


def test_spark_submit_gives_the_local_engines_bytes(elsewhere, tmp_path):
    import pyspark

    ppl.translate(SAMPLES / "demonstration.t2flow", tmp_path / "made")
    (tmp_path / "made").rename(tmp_path / "a job")
    (tmp_path / "in").write_text("".join(f"wörd{n} rest\r\n" for n in range(200_000)))
    words = ["--input-lines", "Input=in", "--format", "lines", "--out"]
    submit = Path(pyspark.__file__).parent / "bin" / "spark-submit"
    done = start(
        elsewhere, tmp_path, submit, "--master", "local[2]", "a job/job.py", *words, "spark"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    command("run", SAMPLES / "demonstration.t2flow", *words, "local", cwd=tmp_path)
    expected = "".join(f"wörd{n}bench\n" for n in range(200_000)).encode()
    assert parts(tmp_path / "spark", "Output") == parts(tmp_path / "local", "Output") == expected
    assert json.loads((tmp_path / "spark" / "run.json").read_text())["engine"] == "spark"


@needs_shared
def test_run_prints_only_the_outputs(elsewhere, tmp_path):
    path = CORPUS / "ppl-prototype" / "multiple_ports.t2flow"
    ppl.translate(path, tmp_path / "job")
    (tmp_path / "in.json").write_text('{"input1": ["a", "b", "c"], "input2": ["1", "2"]}')
    done = start(elsewhere, tmp_path, "job/run", "--inputs", "in.json")
    expected = {"output1": ["a1", "b2"], "output2": ["11a", "22b"], "output3": ["1", "2"]}
    assert json.loads(done.stdout) == expected
    assert "dropped 1 unpaired" in done.stderr
    assert json.loads(command("run", path, "--inputs", "in.json", cwd=tmp_path).stdout) == expected


def test_stand_ins_travel(elsewhere, tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    (source / "stand_ins.py").write_text(FUNCTIONS.replace("{marker}", str(tmp_path / "loaded")))
    file = overrides(source, 'python = "stand_ins.py:find"')
    ppl.translate(save(OUTER, source / "w.t2flow"), tmp_path / "job", overrides=file)
    shutil.rmtree(source)
    done = start(elsewhere, tmp_path, "job/run", "-i", "query=a b", "--engine", "local")
    assert json.loads(done.stdout) == {"hits": [["a", "b"]], "total": ["2"]}


def test_jars_travel(elsewhere, tmp_path):
    flow = workflow("w", "a", ["a -> P.a", "P.out -> out"], P=script("out = eval(a);", "a", "out"))
    ppl.translate(save(flow, tmp_path / "w.t2flow"), tmp_path / "job")
    no_cache = elsewhere | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    done = start(no_cache, tmp_path, "job/run", "-i", "a=6*7", "--engine", "local")
    assert done.stdout == '{"out": "42"}\n'
    assert not (tmp_path / "cache").exists()


def test_ppl_run_starts_a_package_for_single_values_and_lists(tmp_path):
    assert command("translate", SAMPLES / "demonstration.t2flow", cwd=tmp_path).returncode == 0
    words = ["run", "--engine", "local", "demonstration-spark"]
    assert command(*words, "-i", "Input=a b", cwd=tmp_path).stdout == '{"Output": "abench"}\n'
    done = command(*words, "--input-lines", "Input=/dev/stdin", cwd=tmp_path, input="a b\nc\n")
    assert done.stdout == '{"Output": ["abench", "cbench"]}\n'
    assert command(*words, cwd=tmp_path).returncode == 2


def test_names_and_text_stay_text(tmp_path):
    text = "\"\"\"\n\\ ''' {{ 1 + 1 }}\r\nimport os; os.abort() # \u2028 é"
    steps = {name: constant(text) for name in ["class", "Step", "1st", "a-b", "a_b", "Path"]}
    flow = workflow(
        text, links=[f"{name}.value -> out{n}" for n, name in enumerate(steps)], **steps
    )
    ppl.translate(save(flow, tmp_path / "w.t2flow"), tmp_path / "job")
    done = command("run", tmp_path / "job", "--engine", "local")
    assert list(json.loads(done.stdout).values()) == [text] * len(steps)


def test_translating_twice_gives_identical_packages(tmp_path):
    for name in "ab":
        command("translate", SAMPLES / "nesting.wfbundle", "--out", tmp_path / name)
    first, second = (
        {path.relative_to(top): path.read_bytes() for path in top.rglob("*") if path.is_file()}
        for top in (tmp_path / "a", tmp_path / "b")
    )
    assert first == second
    assert Path("manifest.json") in first
