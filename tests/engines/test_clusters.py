"""A standalone Spark cluster and YARN, with inputs and outputs on HDFS. No worker has ppl."""

import os
import subprocess
import time

import pytest

from ppl.runtime.storage import copy, path_of
from tests.engines.running import log_named_in
from tests.runs.test_resume import calls
from tests.shared import SAMPLES
from tests.support import command, command_line, json_lines, parts, report_in
from tools.authoring import save, tool, workflow
from tools.cluster import installation, standalone, yarn
from tools.read_data import generate_bam

pytestmark = [pytest.mark.whole, pytest.mark.xdist_group("clusters")]

DEMONSTRATION = SAMPLES / "demonstration.t2flow"
on_each = pytest.mark.parametrize("cluster", ["spark", "mapreduce", "pig"], indirect=True)


@pytest.fixture(scope="module")
def hadoop(tmp_path_factory):
    installation.install()
    with yarn.start(tmp_path_factory.mktemp("hadoop")) as running:
        yield running


@pytest.fixture(scope="module")
def spark_cluster(tmp_path_factory):
    with standalone.start(tmp_path_factory.mktemp("spark")) as running:
        yield running


@pytest.fixture
def hdfs(hadoop, tmp_path, monkeypatch):
    """A folder of the test's own, as a user would name it."""
    for name, value in hadoop.environment.items():
        monkeypatch.setenv(name, value)
    return f"{hadoop.hdfs}/{tmp_path.name}"


@pytest.fixture
def cluster(request, other_python):
    """The options that send a run there."""
    common = ["--engine", request.param, "--worker-python", other_python, "--workers", 2]
    if request.param == "spark":
        return [*common, "--master", request.getfixturevalue("spark_cluster").master]
    return common


def uploaded(path, hdfs):
    copy(path, path_of(f"{hdfs}/{path.name}"))
    return f"{hdfs}/{path.name}"


def lines_in(folder, lines):
    (folder / "some lines").write_text("".join(f"{line}\n" for line in lines))
    return folder / "some lines"


def tool_workflow(folder, text):
    flow = workflow("w", "a:1", ["a -> P.a", "P.STDOUT -> out"], P=tool(text, "a"))
    return save(flow, folder / "w.t2flow")


def finished(*words, status=0):
    done = command("run", *words)
    assert done.returncode == status, done.stderr
    return done


@pytest.mark.parametrize("name", ["a#b", "a?b", "a%20b", "a+b c", "a;b&c=d", "[é]"])
def test_any_name_on_hdfs(name, hdfs):
    path_of(f"{hdfs}/a").write_text("another file")
    path_of(f"{hdfs}/{name}").write_text("x y\n")
    folder = hdfs.split("/", 3)[3]
    options = [f"--input-lines=Input=hdfs:///{folder}/{name}", f"--out={hdfs}/{name}.out"]
    finished(DEMONSTRATION, *options, "--format=lines")
    assert parts(path_of(f"{hdfs}/{name}.out"), "Output") == b"xbench\n"
    assert {entry.name for entry in path_of(hdfs).iterdir()} == {"a", name, f"{name}.out"}


@on_each
def test_the_demonstration(cluster, hdfs, tmp_path):
    lines = uploaded(lines_in(tmp_path, (f"wörd{n} and more" for n in range(600_000))), hdfs)
    options = [f"--input-lines=Input={lines}", "--format=lines", f"--out={hdfs}/out"]
    finished(DEMONSTRATION, *options, *cluster)
    out = path_of(f"{hdfs}/out")
    assert parts(out, "Output").decode() == "".join(f"wörd{n}bench\n" for n in range(600_000))
    assert sorted(entry.name for entry in out.iterdir()) == ["Output", "run.json"]
    assert report_in(out)["stages"][0]["tasks"] > 1


@on_each
def test_a_tool_workflow_with_a_failure_and_resuming(cluster, hdfs, tmp_path):
    (tmp_path / "badc").touch()
    flow = tool_workflow(
        tmp_path,
        f"cd '{tmp_path}'; echo %%a%% >> log; [ ! -e bad%%a%% ] || exit 7\n"
        "printf %%a%% | tr a-z A-Z",
    )
    lines, out = uploaded(lines_in(tmp_path, "abcdef"), hdfs), path_of(f"{hdfs}/out")
    words = [flow, f"--input-lines=a={lines}", "--format=lines", f"--out={hdfs}/out", *cluster]
    finished(*words, status=1)
    (failure,) = json_lines((out / "failures.jsonl").read_bytes())
    assert (failure["index"], failure["exit_code"]) == ([2], 7)
    (tmp_path / "badc").unlink()
    finished(*words, "--resume")
    assert parts(out, "out") == b"A\nB\nC\nD\nE\nF\n"
    assert calls(tmp_path / "log") == dict.fromkeys("abdef", 1) | {"c": 2}


@on_each
def test_a_bam_pipeline(cluster, hdfs, tmp_path):
    bam, pipeline = generate_bam(tmp_path / "reads.bam", 100_000), SAMPLES / "base_quality.py"
    finished(pipeline, f"-i=data={bam}", "--out", tmp_path / "out")
    finished(pipeline, f"-i=data={uploaded(bam, hdfs)}", f"--out={hdfs}/out", *cluster)
    out = path_of(f"{hdfs}/out")
    assert parts(out, "result") == parts(tmp_path / "out", "result")
    assert report_in(out)["inputs"]["data"]["items"] == 100_000
    assert report_in(out)["stages"][0]["tasks"] > 1


@pytest.mark.parametrize("cluster", ["spark", "mapreduce"], indirect=True)
def test_with_bundled_wheels_nodes_need_only_python(cluster, hdfs, bare_python):
    options = ["-i", "Input=a b", f"--out={hdfs}/out", "--worker-python", bare_python]
    finished(DEMONSTRATION, *cluster, *options, "--bundle-wheels", "--format=lines")
    assert parts(path_of(f"{hdfs}/out"), "Output") == b"abench\n"


@on_each
def test_a_task_that_keeps_dying_gets_a_short_message(cluster, hdfs, tmp_path):
    flow = tool_workflow(tmp_path, "kill -9 $PPID; : %%a%%")
    done = finished(flow, "-i", "a=x", f"--out={hdfs}/out", *cluster, status=3)
    assert "failed in stage-1: a task was killed" in done.stderr
    assert log_named_in(done.stderr)


def started(words, log, calls_so_far):
    process = subprocess.Popen(command_line("run", *words), stderr=subprocess.PIPE, text=True)
    while len(calls(log)) < calls_so_far:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.05)
    return process


def slow_run(folder, hdfs):
    flow = tool_workflow(folder, f"echo %%a%% >> '{folder}/log'; sleep 0.2; printf %%a%%")
    lines = uploaded(lines_in(folder, range(200)), hdfs)
    return [flow, f"--input-lines=a={lines}", "--format=lines", f"--out={hdfs}/out"]


@pytest.mark.parametrize("cluster", ["mapreduce", "pig"], indirect=True)
def test_ending_the_driver_ends_the_job_on_yarn(cluster, hdfs, tmp_path):
    words, log = [*slow_run(tmp_path, hdfs), *cluster], tmp_path / "log"
    with started(words, log, 10) as process:
        process.terminate()
        assert process.communicate()[1].splitlines()[1:] == ["ppl: interrupted"]
    assert process.returncode == 130
    time.sleep(5)
    stopped_at = calls(log)
    time.sleep(2)
    assert calls(log) == stopped_at
    assert len(stopped_at) < 200
    finished(*words, "--resume")
    assert parts(path_of(f"{hdfs}/out"), "out").split() == [b"%d" % n for n in range(200)]
    assert calls(log).total() <= 202


def test_killing_a_spark_worker_changes_no_output(hdfs, other_python, tmp_path):
    words, log = slow_run(tmp_path, hdfs), tmp_path / "log"
    with standalone.start(tmp_path / "spark") as spark:
        words += ["--master", spark.master, "--worker-python", other_python]
        with started(words, log, 60) as process:
            victim = spark.workers[0]
            assert any(os.fspath(other_python) in p.cmdline() for p in victim.family())
            victim.kill()
            assert len(calls(log)) < 200
            assert process.wait() == 0, process.stderr.read()
    assert parts(path_of(f"{hdfs}/out"), "out").split() == [b"%d" % n for n in range(200)]
    assert calls(log).total() <= 201
