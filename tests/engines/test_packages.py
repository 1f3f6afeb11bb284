"""Job packages, run where ppl is not installed."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

import ppl
from ppl.targets import TARGETS
from tests.engines.running import on_engines, start
from tests.runs.test_stand_ins import FUNCTIONS, OUTER, overrides
from tests.shared import CORPUS, SAMPLES, needs_shared
from tests.support import command, parts, report_in
from tools.authoring import constant, save, script, workflow

pytestmark = pytest.mark.usefixtures("without_ppl")

DEMONSTRATION = SAMPLES / "demonstration.t2flow"
ON_LINES = ["--input-lines", "Input=in", "--format", "lines", "--out", "out"]


def demonstration_in(folder, target):
    """Returns the output that the job must give."""
    ppl.translate(DEMONSTRATION, folder / "made", target=target).rename(folder / "a job")
    (folder / "in").write_text("".join(f"wörd{n} rest\r\n" for n in range(200_000)))
    return "".join(f"wörd{n}bench\n" for n in range(200_000)).encode()


@pytest.mark.usefixtures("pig")
@pytest.mark.parametrize("target", TARGETS)
def test_runs_on_its_own_engine(target, tmp_path):
    expected = demonstration_in(tmp_path, target)
    done = start(tmp_path, "a job/run", *ON_LINES)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert parts(tmp_path / "out", "Output") == expected
    assert report_in(tmp_path / "out")["engine"] == target


def test_an_older_python_gets_a_message(other_python, tmp_path):
    ppl.translate(DEMONSTRATION, tmp_path / "job")
    older = "import sys; sys.version_info = 3, 14; import job"
    done = start(tmp_path / "job", other_python, "-c", older)
    assert done.returncode == 2
    assert done.stderr.startswith("ppl: error: this job needs Python 3.15")


@pytest.mark.whole
def test_spark_submit_starts_it(tmp_path):
    import pyspark

    expected = demonstration_in(tmp_path, "spark")
    submit = Path(pyspark.__file__).parent / "bin" / "spark-submit"
    done = start(tmp_path, submit, "--master", "local[2]", "a job/job.py", *ON_LINES)
    assert done.returncode == 0, done.stdout + done.stderr
    assert parts(tmp_path / "out", "Output") == expected


@on_engines(quick="mapreduce")
def test_the_runtime_is_sent_with_its_data_files(engine, other_python, tmp_path):
    step = script(r'out = a.replaceAll("(?<=\\p{Lu})\\p{L}", "_");', "a", "out")
    flow = save(workflow("w", "a", ["a -> P.a", "P.out -> out"], P=step), tmp_path / "w.t2flow")
    done = command("run", flow, "-i", "a=Ééé", "--engine", engine, "--worker-python", other_python)
    assert done.stdout == '{"out": "É_é"}\n', done.stderr


@pytest.mark.whole
def test_with_bundled_wheels_it_needs_only_python(bare_python, tmp_path):
    for name in "ab":
        options = ["--target", "mapreduce", "--bundle-wheels", "--out", tmp_path / name]
        assert command("translate", SAMPLES / "word_count.py", *options).returncode == 0
    assert content_of(tmp_path / "a") == content_of(tmp_path / "b")
    (tmp_path / "in").write_text("a b a")
    done = start(tmp_path, "env", f"PPL_PYTHON={bare_python}", "a/run", "-i", "data=in")
    assert json.loads(done.stdout) == {"result": [["a", 2], ["b", 1]]}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--master", "spark://head:7077"], ["spark-submit", "--master", "spark://head:7077"]),
        (["--engine", "mapreduce", "--master", "yarn"], ["--runner", "hadoop"]),
        (["--engine", "pig", "--master", "yarn"], ["-x", "mapreduce"]),
    ],
)
def test_dry_run_prints_the_command_and_writes_nothing(options, words, tmp_path):
    options = [*options, "--dry-run", "--engine-options=-Dx='a b'"]
    done = command("run", DEMONSTRATION, *ON_LINES, *options, cwd=tmp_path)
    printed = shlex.split(done.stdout, comments=True)
    assert shlex.join(words) in shlex.join(printed)
    assert "-Dx=a b" in printed
    assert not list(tmp_path.iterdir())


@needs_shared
def test_run_prints_only_the_outputs(tmp_path):
    path = CORPUS / "ppl-prototype" / "multiple_ports.t2flow"
    ppl.translate(path, tmp_path / "job", target="mapreduce")
    (tmp_path / "in.json").write_text('{"input1": ["a", "b", "c"], "input2": ["1", "2"]}')
    done = start(tmp_path, "job/run", "--inputs", "in.json")
    expected = {"output1": ["a1", "b2"], "output2": ["11a", "22b"], "output3": ["1", "2"]}
    assert json.loads(done.stdout) == expected
    assert "dropped 1 unpaired" in done.stderr
    assert json.loads(command("run", path, "--inputs", "in.json", cwd=tmp_path).stdout) == expected


def test_stand_ins_travel(tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    (source / "stand_ins.py").write_text(FUNCTIONS.replace("{marker}", str(tmp_path / "loaded")))
    file = overrides(source, 'python = "stand_ins.py:find"')
    ppl.translate(save(OUTER, source / "w.t2flow"), tmp_path / "job", overrides=file)
    shutil.rmtree(source)
    done = start(tmp_path, "job/run", "-i", "query=a b", "--engine", "local")
    assert json.loads(done.stdout) == {"hits": [["a", "b"]], "total": ["2"]}


def test_a_pipelines_modules_may_have_the_names_of_the_packages(tmp_path):
    (tmp_path / "steps.py").write_text("def loud(line): return line.upper()")
    (tmp_path / "job.py").write_text(
        "import steps\nfrom ppl.pipeline import Pipeline\npipeline = Pipeline()\n"
        "pipeline.load_text('data').map(steps.loud).save('out')"
    )
    (tmp_path / "in").write_text("a")
    command("translate", "job.py", "--target", "mapreduce", "--out", "made", cwd=tmp_path)
    done = start(tmp_path, "made/run", "-i", "data=in")
    assert done.stdout == '{"out": ["A"]}\n', done.stderr


def test_jars_travel(tmp_path, monkeypatch):
    flow = workflow("w", "a", ["a -> P.a", "P.out -> out"], P=script("out = eval(a);", "a", "out"))
    ppl.translate(save(flow, tmp_path / "w.t2flow"), tmp_path / "job")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    done = start(tmp_path, "job/run", "-i", "a=6*7", "--engine", "local")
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


def content_of(top):
    return {path.relative_to(top): path.read_bytes() for path in top.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("target", "sample"),
    [("spark", "nesting.wfbundle"), ("mapreduce", "panel_check.py"), ("pig", "loop.t2flow")],
)
def test_translating_twice_gives_identical_packages(target, sample, tmp_path, monkeypatch):
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        options = ["--target", target, "--oozie", "--cloudgene", "--out", tmp_path / seed]
        assert command("translate", SAMPLES / sample, *options).returncode == 0
    assert content_of(tmp_path / "1") == content_of(tmp_path / "2")
    assert Path("manifest.json") in content_of(tmp_path / "1")
