"""Failed items, failing tasks and engines that cannot be used."""

import os
import sys
import time

import pytest

import ppl
from ppl.pipeline import Pipeline
from ppl.runtime.activities.base import Needs
from ppl.runtime.doctor import examine
from tests.engines.running import ON_THE_ENGINE, log_named_in, on_engines, start
from tests.pipelines.running import Given, run_pipeline
from tests.runs.test_resume import calls, failing
from tests.shared import SAMPLES
from tests.support import command, json_lines, run
from tools.authoring import tool, workflow
from tools.cluster import installation
from tools.cluster.yarn import write_site

DEMONSTRATION = ["run", SAMPLES / "demonstration.t2flow", "-i", "Input=a b"]


def with_tool(text):
    return workflow("w", "a:1", ["a -> P.a", "P.STDOUT -> out"], P=tool(text, "a"))


@on_engines(quick="spark mapreduce pig")
def test_failures_are_listed_and_resumed(engine, tmp_path):
    (tmp_path / "bad1").touch()
    flow = with_tool(f"cd '{tmp_path}'; echo %%a%% >> log; [ ! -e bad%%a%% ] || exit 7; printf ok")
    options = {"inputs": {"a": [*"012"]}, "out": tmp_path / "out", "engine": engine}
    assert run(flow, **options).exit_status == 1
    (failure,) = json_lines((tmp_path / "out" / "failures.jsonl").read_bytes())
    assert (failure["index"], failure["exit_code"]) == ([1], 7)
    (tmp_path / "bad1").unlink()
    resumed = run(flow, **options, resume=True)
    assert (resumed.exit_status, resumed.outputs) == (0, {"out": ["ok"] * 3})
    assert calls(tmp_path / "log") == {"0": 1, "1": 2, "2": 1}


@on_engines(quick="spark mapreduce")
def test_the_failure_limit_ends_the_engines_job(engine, tmp_path):
    inputs = {"a": [str(n) for n in range(50_000)]}
    with pytest.raises(ppl.RunError, match="more than 5 invocations failed"):
        run(failing(tmp_path), inputs, engine=engine, max_failures=5)
    time.sleep(1)
    stopped_at = calls(tmp_path / "log")
    time.sleep(1)
    assert calls(tmp_path / "log") == stopped_at
    assert len(stopped_at) < 1000


@on_engines("spark", quick="spark")
def test_a_task_that_is_tried_again_repeats_only_the_item_in_flight(engine, tmp_path):
    flow = with_tool(
        f"echo %%a%% >> '{tmp_path}/log'; printf %%a%%\n"
        f"if [ %%a%% = 20 ] && mkdir '{tmp_path}/died' 2>/dev/null; then kill -9 $PPID; fi"
    )
    items = [str(n) for n in range(64)]
    assert run(flow, {"a": items}, engine=engine, workers=1).outputs == {"out": items}
    assert calls(tmp_path / "log") == dict.fromkeys(items, 1) | {"20": 2}


@on_engines(quick="spark mapreduce pig")
def test_a_task_that_dies_gets_a_short_message(engine):
    with pytest.raises(ppl.RunError, match=r"failed in stage-1: a task was killed") as caught:
        run(with_tool("kill -9 $PPID; : %%a%%"), {"a": ["x"]}, engine=engine)
    assert log_named_in(str(caught.value)).strip()


@on_engines(quick="spark mapreduce")
def test_a_function_that_raises_is_named(engine):
    pipeline = Pipeline()
    pipeline.load("data", Given([1, 0])).map(lambda n: 1 // n).save("out")
    with pytest.raises(ppl.RunError, match=r"ZeroDivisionError.* for the record 0"):
        run_pipeline(pipeline, engine=engine)


@on_engines(quick="spark mapreduce")
def test_damaged_data_gets_its_own_message(engine, tmp_path):
    (tmp_path / "a").write_bytes(b"\xff")
    flow, inputs = workflow("w", "a", ["a -> out"]), {"a": ppl.Lines(tmp_path / "a")}
    with pytest.raises(ppl.RunError, match=r"^\S+ is not valid UTF-8 at byte 0"):
        run(flow, inputs, engine=engine, sizes=ON_THE_ENGINE)


@on_engines("mapreduce", quick="mapreduce")
def test_tasks_that_the_engine_loses_fail_the_run(engine, tmp_path):
    job = ppl.translate(SAMPLES / "dot.t2flow", tmp_path / "job", target=engine)
    script = job / "mr_stage.py"
    script.write_text(script.read_text().replace('"sh ppl-worker"', '"true"'))
    done = command("run", job, "--inputs", SAMPLES / "dot.json")
    assert (done.returncode, done.stdout) == (3, "")
    assert "it lost 1 of 1 tasks" in done.stderr


@on_engines(quick="mapreduce")
@pytest.mark.parametrize("lack", ["python", "libraries"])
def test_says_what_the_workers_lack(engine, lack, bare_python):
    python = bare_python if lack == "libraries" else "/no/such/python"
    done = command(*DEMONSTRATION, "--engine", engine, "--worker-python", python)
    assert done.returncode == 3
    assert ("--bundle-wheels" if lack == "libraries" else "--worker-python") in done.stderr
    assert log_named_in(done.stderr)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--engine", "pig"], "set PIG_HOME"),
        (["--engine", "mapreduce", "--master", "yarn"], "set HADOOP_HOME"),
        (["--engine", "mapreduce", "--master", "yarm"], "Did you mean 'yarn'"),
    ],
)
def test_a_missing_engine_is_refused_before_anything_is_written(options, advice, tmp_path):
    done = command(*DEMONSTRATION, *options, "--out", tmp_path / "out", env={"PATH": os.defpath})
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert advice in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("target", "module"), [("spark", "pyspark"), ("mapreduce", "mrjob")])
def test_a_missing_library_of_the_engine_is_named(target, module, tmp_path):
    job = ppl.translate(SAMPLES / "demonstration.t2flow", tmp_path / "job", target=target)
    (job / "job.py").write_text(
        f"import sys; sys.modules['{module}'] = None\n" + (job / "job.py").read_text()
    )
    done = start(tmp_path, "env", "-i", sys.executable, "job/job.py", "-i", "Input=a")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "pip install" in done.stderr


def test_spark_without_java(tmp_path):
    done = command(*DEMONSTRATION, "--engine", "spark", env=os.environ | {"JAVA_HOME": tmp_path})
    assert done.returncode == 3
    assert "Spark failed to start" in done.stderr
    assert "bin/java: No such file" in done.stderr
    assert "spark-submit" in log_named_in(done.stderr)


def test_a_spark_master_that_does_not_answer(closed_port):
    master = f"spark://127.0.0.1:{closed_port}"
    done = command(*DEMONSTRATION, "--master", master)
    assert done.returncode == 3
    assert f"{master} does not answer" in done.stderr


def test_a_name_node_that_does_not_answer(closed_port):
    done = command(*DEMONSTRATION, "--out", f"webhdfs://127.0.0.1:{closed_port}/out")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert f"127.0.0.1:{closed_port} does not answer" in done.stderr


@on_engines("mapreduce", "pig")
@pytest.mark.parametrize("server", ["name node", "resource manager"])
def test_a_hadoop_that_does_not_answer(engine, server, closed_port, tmp_path):
    installation.install()
    address = f"127.0.0.1:{closed_port}"
    storage = f"hdfs://{address}" if server == "name node" else "file:///"
    write_site(tmp_path / "core-site.xml", {"fs.defaultFS": storage, "hadoop.tmp.dir": tmp_path})
    write_site(tmp_path / "mapred-site.xml", {"mapreduce.framework.name": "yarn"})
    write_site(tmp_path / "yarn-site.xml", {"yarn.resourcemanager.address": address})
    options = ["--engine", engine]
    if engine == "mapreduce":
        options.append(f"--engine-options=--hadoop-tmp-dir {storage}/{tmp_path}/mrjob")
    site = installation.environment() | {"HADOOP_CONF_DIR": tmp_path}
    done = command(*DEMONSTRATION, *options, env=os.environ | site)
    assert done.returncode == 3
    # Hadoop gives a name node's address by the host's name.
    named = f"localhost:{closed_port}" if server == "name node" else address
    assert f"{named} does not answer" in done.stderr
    assert address in log_named_in(done.stderr)


@on_engines("spark", quick="spark")
def test_doctor_checks_the_workers(engine, tmp_path):
    findings = list(examine(Needs(programs=("no-such-program",)), (), "local[2]", tmp_path))
    on_workers = {f.what.partition(": ")[2]: f.status for f in findings}
    assert on_workers["shared storage"] == "ok"
    assert on_workers["program no-such-program"] == "missing"
    assert not list(tmp_path.iterdir())
