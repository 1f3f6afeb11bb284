from random import Random

import pytest

import ppl
from tests.conformance.recorded import NAMES, RUNS, expected, load, values, workflow_of
from tests.runs.test_resume import calls, failing, two_tools
from tests.semantics.generated import Generator, value
from tests.shared import needs_shared
from tests.support import TINY, checked, json_lines, plain, run
from tools.authoring import save, script, tool, workflow

pytestmark = [pytest.mark.usefixtures("spark"), pytest.mark.xdist_group("spark")]

# One run of every third workflow.
VARIED = list({name.rpartition("-")[0]: name for name in NAMES}.values())[::3]


@needs_shared
@pytest.mark.parametrize("name", VARIED)
def test_gives_tavernas_outputs(name):
    inputs, replay = values(load(name, "inputs")), RUNS / name / "replay.json"
    result = ppl.run(workflow_of(name), inputs, replay=replay, engine="spark")
    assert plain(result.outputs) == expected(name)


@pytest.mark.parametrize("seed", range(4))
def test_agrees_with_the_local_engine_on_generated_workflows(seed):
    random = Random(seed)
    job = checked(Generator(random).flow()[0]).job
    inputs = {port.name: value(random, port.depth, errors=True) for port in job.workflow.inputs}
    on_spark, local = run(job, inputs, engine="spark", sizes=TINY), run(job, inputs)
    assert (on_spark.outputs, on_spark.exit_status) == (local.outputs, local.exit_status)


def test_failures_are_listed_and_resumed(tmp_path):
    (tmp_path / "bad1").touch()
    flow, options = two_tools(tmp_path), {"out": tmp_path / "out", "engine": "spark"}
    assert run(flow, {"a": [*"012"]}, **options).exit_status == 1
    (failure,) = json_lines((tmp_path / "out" / "failures.jsonl").read_bytes())
    assert (failure["index"], failure["exit_code"]) == ([1], 7)
    (tmp_path / "bad1").unlink()
    assert run(flow, {"a": [*"012"]}, resume=True, **options).exit_status == 0
    assert [call for call, n in calls(tmp_path / "log").items() if n > 1] == ["first1", "second1"]


def test_the_failure_limit_stops_spark_early(tmp_path):
    with pytest.raises(ppl.RunError, match="more than 5 invocations failed"):
        run(
            failing(tmp_path),
            {"a": [str(n) for n in range(50_000)]},
            engine="spark",
            max_failures=5,
        )
    assert len(calls(tmp_path / "log")) < 200


def test_a_task_that_spark_retries_repeats_only_the_item_in_flight(tmp_path):
    step = tool(
        f"echo %%a%% >> '{tmp_path}/log'; printf %%a%%\n"
        f"if [ %%a%% = 20 ] && mkdir '{tmp_path}/died' 2>/dev/null; then kill -9 $PPID; fi",
        "a",
    )
    items = [str(n) for n in range(64)]
    flow = workflow("w", "a:1", ["a -> P.a", "P.STDOUT -> out"], P=step)
    assert run(flow, {"a": items}, engine="spark", workers=1).outputs == {"out": items}
    assert calls(tmp_path / "log") == dict.fromkeys(items, 1) | {"20": 2}


def test_damaged_data_gets_its_own_message(tmp_path):
    (tmp_path / "a").write_bytes(b"\xff")
    with pytest.raises(ppl.RunError, match=r"^\S+ is not valid UTF-8 at byte 0"):
        run(workflow("w", "a", ["a -> out"]), {"a": ppl.Lines(tmp_path / "a")}, engine="spark")


def test_jvm_mode(tmp_path):
    flow = workflow("w", "a", ["a -> P.a", "P.out -> out"], P=script("out = eval(a);", "a", "out"))
    result = ppl.run(save(flow, tmp_path / "w.t2flow"), {"a": ["1+2", "7/2"]}, engine="spark")
    assert result.outputs == {"out": ["3", "3"]}


def test_doctor_checks_the_workers(tmp_path):
    from ppl.runtime.activities.base import Needs
    from ppl.runtime.doctor import examine

    findings = list(examine(Needs(programs=("no-such-program",)), (), "local[2]", tmp_path))
    on_workers = {f.what.partition(": ")[2]: f.status for f in findings}
    assert (on_workers["shared storage"], on_workers["program no-such-program"]) == (
        "ok",
        "missing",
    )
    assert not list(tmp_path.iterdir())
