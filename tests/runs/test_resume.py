"""Failure at scale: the table, the limit, kills and --resume."""

import contextlib
import os
import random
import resource
import signal
import subprocess
import time
from collections import Counter

import pytest

import ppl
from ppl import RunError, UsageError
from ppl.runtime.storage import path_of
from tests.semantics.scripts import FLATTEN, PAIR, PIECES
from tests.support import (
    TINY,
    E,
    checked,
    command,
    command_line,
    json_lines,
    parts,
    plain,
    report_in,
    run,
)
from tools.authoring import constant, dot, save, script, tool, workflow

SPLIT = script(
    'out = new ArrayList(); for (p : a.split("-")) if (p.length() > 0) out.add(p);', "a", "out:1"
)


def calls(log):
    return Counter(log.read_text().split()) if log.exists() else Counter()


def two_tools(folder):
    """The second tool fails for an item while a file named after it exists."""
    first = tool(f"echo first%%a%% >> '{folder}/log'; printf %%a%% > mine; pwd", "a")
    second = tool(
        f"a=$(cat %%from%%/mine); echo second$a >> '{folder}/log'\n"
        f"if [ -e '{folder}'/bad$a ]; then echo broken $a >&2; exit 7; fi; printf $a%%once%%",
        "from once",
    )
    once = tool(f"echo once >> '{folder}/log'; printf -- -$$")
    links = ["a -> First.a", "First.STDOUT -> Second.from", "Once.STDOUT -> Second.once"]
    return workflow(
        "w", "a:1", [*links, "Second.STDOUT -> out"], First=first, Second=second, Once=once
    )


def test_the_failure_table_and_counts_account_for_every_item(tmp_path):
    (tmp_path / "bad2").touch()
    result = run(two_tools(tmp_path), {"a": [*"0123"]}, out=tmp_path / "out")
    (failure,) = json_lines((tmp_path / "out" / "failures.jsonl").read_bytes())
    assert (failure["index"], failure["processor"], failure["exit_code"]) == ([2], "Second", 7)
    assert failure["stderr"].strip() == "broken 2"
    assert set(failure["inputs"]) == {"from", "once"}
    report = report_in(tmp_path / "out")
    assert report["inputs"] == {"a": {"items": 4}}
    assert report["processors"]["Second"] == {"invocations": 4, "failed": 1}
    assert report["outputs"] == {"out": {"values": 3, "errors": 1}}
    assert result.exit_status == 1


def test_resuming_redoes_only_the_failed_items_and_then_cleans_up(tmp_path):
    (tmp_path / "bad2").touch()
    flow, inputs, out = two_tools(tmp_path), {"a": [*"0123"]}, tmp_path / "out"
    first = run(flow, inputs, out=out, scratch=tmp_path / "scratch").outputs["out"]
    (tmp_path / "bad2").unlink()
    before = calls(tmp_path / "log")
    result = run(flow, inputs, out=out, resume=True, workers=1)
    assert calls(tmp_path / "log") - before == {"first2": 1, "second2": 1}
    assert result.outputs["out"] == [f"{n}{first[0][1:]}" for n in range(4)]
    assert sorted(entry.name for entry in out.iterdir()) == ["out", "run.json"]
    assert not list((tmp_path / "scratch").iterdir())

    assert run(flow, inputs, out=out, resume=True).exit_status == 0
    assert calls(tmp_path / "log") - before == {"first2": 1, "second2": 1}


def test_resuming_with_keep_going_repeats_no_success(tmp_path):
    (tmp_path / "bad").touch()
    first = tool(
        f"echo %%a%% >> '{tmp_path}/log'; [ ! -e '{tmp_path}'/%%a%% ] && printf -- -%%a%%", "a"
    )
    last = tool(f"echo last%%a%% >> '{tmp_path}/log'; printf %%a%%", "a")
    links = ["a -> First.a", "First.STDOUT -> Split.a", "Split.out -> Flatten.a"]
    links += ["Flatten.out -> Last.a", "Last.STDOUT -> out"]
    flow = workflow(
        "w", "a:1", links, First=first, Split=PIECES.step, Flatten=FLATTEN.step, Last=last
    )
    options = {"inputs": {"a": ["p", "bad", "q"]}, "out": tmp_path / "out"}
    assert plain(run(flow, **options).outputs) == {"out": [E]}
    assert plain(run(flow, **options, resume=True, keep_going=True).outputs) == {
        "out": ["p", E, "q"]
    }
    (tmp_path / "bad").unlink()
    assert run(flow, **options, resume=True).outputs == {"out": ["p", "bad", "q"]}
    assert calls(tmp_path / "log") == {
        "p": 1,
        "q": 1,
        "bad": 3,
        "lastp": 1,
        "lastq": 1,
        "lastbad": 1,
    }


@pytest.mark.parametrize("mended", ["", "x", "x-y-z"])
def test_items_that_move_when_a_sublist_is_mended_are_not_done_again(tmp_path, mended):
    names = [f"f{n}" for n in range(9)]
    (tmp_path / "first").write_text("-".join(names[:2]))
    (tmp_path / "last").write_text("-".join(names[2:]))
    links = ["a -> List.a", "List.STDOUT -> Split.a", "Split.out -> Flatten.a"]
    links += ["Flatten.out -> Work.a", "Work.STDOUT -> out"]
    flow = workflow(
        "w",
        "a:1",
        links,
        List=tool(f"cat '{tmp_path}'/%%a%%", "a"),
        Split=SPLIT,
        Flatten=FLATTEN.step,
        Work=tool(f"echo %%a%% >> '{tmp_path}/log'; printf %%a%%.", "a"),
    )
    options = {"inputs": {"a": ["first", "late", "last"]}, "out": tmp_path / "out"}
    options |= {"keep_going": True, "sizes": TINY, "workers": 1}
    assert run(flow, **options).exit_status == 1
    (tmp_path / "late").write_text(mended)
    names[2:2] = filter(None, mended.split("-"))
    assert run(flow, **options, resume=True).outputs == {"out": [f"{name}." for name in names]}
    assert calls(tmp_path / "log") == Counter(names)


def test_equal_items_are_each_done_once_across_a_resume(tmp_path):
    step = tool(f"echo %%a%% >> '{tmp_path}/log'; [ $(wc -l < '{tmp_path}/log') != 5 ]", "a")
    flow = workflow("w", "a:1", ["a -> P.a", "P.STDOUT -> out"], P=step)
    options = {"inputs": {"a": ["same"] * 200}, "out": tmp_path / "out", "workers": 1}
    with pytest.raises(RunError):
        run(flow, **options, max_failures=0)
    assert run(flow, **options, resume=True).exit_status == 0
    assert calls(tmp_path / "log") == {"same": 201}


def test_the_mark_that_a_failure_asks_for_can_be_added_on_resuming(tmp_path):
    step = tool(f"echo x >> '{tmp_path}/log'; printf '%s %s' %%a%% %%c%%", "a c")
    links = ["a -> P.a", "C.value -> P.c", "P.STDOUT -> out"]
    path = save(workflow("w", "a:1", links, P=step, C=constant("$((1+1))")), tmp_path / "w.t2flow")

    def resume(marks):
        (file := tmp_path / "o.toml").write_text(f"processors.P.ports = {{ {marks} }}")
        inputs = {"a": ["one", "two words"]}
        return ppl.run(path, inputs, out=tmp_path / "out", resume=True, overrides=file)

    assert resume("").exit_status == 1
    for changes_results in ('a = "shell"', 'a = "word", c = "word"'):
        with pytest.raises(UsageError, match="stand-ins have changed"):
            resume(changes_results)
    assert resume('a = "word"').outputs == {"out": ["one 2", "two words 2"]}
    assert calls(tmp_path / "log") == {"x": 2}


def test_resuming_refuses_a_change_to_a_list_that_the_workflow_reads_itself(tmp_path):
    read = script("out = new BufferedReader(new FileReader(a)).readLine();", "a", "out")
    links = ["list -> Read.a", "Read.out -> Split.a", "Split.out -> P.a", "P.STDOUT -> out"]
    step = tool("[ %%a%% != bad ]", "a")
    flow = workflow("w", "list", links, Read=read, Split=SPLIT, P=step)
    (listing := tmp_path / "list").write_text("good-bad")
    options = {"inputs": {"list": str(listing)}, "out": tmp_path / "out", "resume": True}
    assert run(flow, **options).exit_status == 1
    listing.write_text("good-new")
    with pytest.raises(UsageError, match="the inputs have changed"):
        run(flow, **options)
    listing.write_text("good-bad")
    assert run(flow, **options).exit_status == 1


def test_resuming_refuses_another_workflow_or_other_inputs(tmp_path):
    (tmp_path / "bad1").touch()
    flow, out = two_tools(tmp_path), tmp_path / "out"
    run(flow, {"a": [*"01"]}, out=out)
    with pytest.raises(UsageError, match="the inputs have changed"):
        run(flow, {"a": [*"012"]}, out=out, resume=True)
    with pytest.raises(UsageError, match=r"the workflow .* changed"):
        run(two_tools(tmp_path / "elsewhere"), {"a": [*"01"]}, out=out, resume=True)


def failing(folder):
    step = tool(f"echo %%a%% >> '{folder}/log'; [ -e '{folder}/mended' ]", "a")
    return workflow("w", "a", ["a -> P.a", "P.STDOUT -> out"], P=step)


def test_the_failure_limit_stops_early_and_can_be_resumed(tmp_path):
    inputs, out = {"a": [str(n) for n in range(400)]}, tmp_path / "out"
    with pytest.raises(RunError, match="more than 3 invocations failed"):
        run(failing(tmp_path), inputs, out=out, max_failures=3, workers=1)
    assert len(calls(tmp_path / "log")) == 4
    assert len(json_lines((out / "failures.jsonl").read_bytes())) == 4
    assert not (out / "run.json").exists()
    (tmp_path / "mended").touch()
    assert run(failing(tmp_path), inputs, out=out, resume=True).exit_status == 0
    assert not (out / "failures.jsonl").exists()


def test_a_hopeless_run_stops_by_default(tmp_path):
    with pytest.raises(RunError, match="'P' failed for all of its first"):
        run(failing(tmp_path), {"a": [str(n) for n in range(50_000)]})
    assert len(calls(tmp_path / "log")) < 3000


def test_a_folder_that_an_output_names_is_kept_and_others_go(tmp_path):
    steps = {
        "Kept": tool("echo kept > file; printf %s $PWD/file"),
        "Gone": tool("echo %%a%% > file", "a"),
    }
    flow = workflow("w", "a:1", ["Kept.STDOUT -> out", "a -> Gone.a"], **steps)
    result = run(flow, {"a": [*"123"]}, scratch=tmp_path)
    assert [str(path) for path in tmp_path.rglob("file")] == [result.outputs["out"]]
    assert "is kept" in result.notes[-1]


def test_each_of_many_quick_calls_starts_in_an_empty_folder_of_its_own(tmp_path):
    step = tool(f"pwd >> '{tmp_path}/log'; ls -A; [ %%a%% != 3 ] || touch .left", "a")
    flow = workflow("w", "a:1", ["a -> P.a", "P.STDOUT -> out"], P=step)
    result = run(flow, {"a": [*"12345" * 40]}, scratch=tmp_path / "scratch", workers=2)
    assert result.outputs == {"out": [""] * 200}
    assert len(calls(tmp_path / "log")) == 200
    assert not list((tmp_path / "scratch").iterdir())


def test_with_several_tools_an_item_is_finished_before_the_next_begins(tmp_path):
    run(two_tools(tmp_path), {"a": [*"0123" * 10]}, workers=1)
    expected = [f"{step}{n}" for n in "0123" * 10 for step in ("first", "second")]
    assert (tmp_path / "log").read_text().split() == ["once", *expected]


@pytest.mark.parametrize("writer", ["tool", "script", "script with a constant"])
def test_steps_that_hand_over_in_a_fixed_file_do_not_run_side_by_side(tmp_path, writer):
    file = f"{tmp_path}/shared.txt"
    text = 'w = new FileWriter(path); w.write(a); w.close(); STDOUT = "";'
    write = {
        "tool": tool(f"printf %%a%% > {file} # %%path%%", "a path"),
        "script": script(text.replace("path", f'"{file}"'), "a path", "STDOUT"),
        "script with a constant": script(text, "a path", "STDOUT"),
    }[writer]
    flow = workflow(
        "w",
        "a",
        ["a -> Write.a", "C.value -> Write.path", "Write.STDOUT -> Read.go", "Read.STDOUT -> out"],
        C=constant(file if "constant" in writer else ""),
        Write=write,
        Read=tool(f"sleep 0.01; cat {file}%%go%%", "go"),
    )
    items = [str(n) for n in range(30)]
    assert [warning.code for warning in checked(flow).warnings] == ["tool-fixed-file"]
    assert run(flow, {"a": items}, workers=4).outputs == {"out": items}


def slow_run(folder, *, in_processes=False):
    """A tool with a file input runs in worker processes, and one without in threads."""
    text = f"a=VALUE; echo $a >> '{folder}/log'; sleep 0.01; printf $a"
    step = tool(text.replace("VALUE", "%%a%%"), "a")
    if in_processes:
        step = tool(text.replace("VALUE", "$(cat a)"), files="a")
    links = ["a -> Tool.a", "Tool.STDOUT -> Pair.a", "b -> Pair.b", "Pair.out -> out"]
    flow = workflow("w", "a:1 b:1", links, Tool=step, Pair=PAIR.step.having(strategy=dot("a", "b")))
    (folder / "items").write_text("".join(f"{n}\n" for n in range(150)))
    inputs = [f"--input-lines={port}={folder}/items" for port in "ab"]
    return [
        "run",
        save(flow, folder / "w.t2flow"),
        *inputs,
        "--out",
        folder / "out",
        "--workers",
        2,
    ]


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.mark.parametrize(
    ("workers", "whole_group"),
    [
        ("threads", False),
        ("processes", False),
        pytest.param("processes", True, marks=pytest.mark.whole),
        pytest.param("spark", False, marks=pytest.mark.whole),
        pytest.param("spark", True, marks=pytest.mark.whole),
    ],
)
def test_kills_at_random_moments_repeat_only_what_was_in_flight(tmp_path, workers, whole_group):
    words = [*slow_run(tmp_path, in_processes=workers == "processes"), "--resume"]
    words += ["--master", "local[2]"] if workers == "spark" else []
    moments, kills = random.Random(f"{workers} {whole_group}"), 0
    for reached in [0, *sorted(moments.sample(range(1, 150), 3)), 150]:
        with subprocess.Popen(command_line(*words), start_new_session=True) as process:
            wait_for(lambda n=reached: len(calls(tmp_path / "log")) >= n)
            time.sleep(moments.random() * (0.02 if reached else 0.6))
            with contextlib.suppress(ProcessLookupError):
                (os.killpg if whole_group else os.kill)(process.pid, signal.SIGKILL)
        kills += process.returncode != 0
        assert len(calls(tmp_path / "log")) == 150 or not (tmp_path / "out" / "run.json").exists()
    assert command(*words).returncode == 0
    assert json_lines(parts(tmp_path / "out", "out")) == [
        {"index": [n], "value": f"{n}{n}"} for n in range(150)
    ]
    assert calls(tmp_path / "log").total() <= 150 + 2 * kills


def test_two_runs_cannot_share_a_folder(tmp_path):
    words = slow_run(tmp_path)
    with subprocess.Popen(command_line(*words)) as first:
        wait_for(lambda: calls(tmp_path / "log"))
        first.send_signal(signal.SIGSTOP)
        second = command(*words, "--resume")
        first.send_signal(signal.SIGCONT)
    assert (first.returncode, second.returncode) == (0, 2)
    assert "another run is using" in second.stderr


@pytest.mark.parametrize("limit", [50, 2000, 30_000])
def test_a_run_that_cannot_write_never_looks_complete(tmp_path, limit):
    flow = workflow("w", "a:1", ["a -> P.a", "a -> P.b", "P.out -> out"], P=PAIR.step)
    (tmp_path / "items").write_text("item\n" * 60)
    words = ["run", save(flow, tmp_path / "w.t2flow"), f"--input-lines=a={tmp_path}/items"]
    words += ["--out", tmp_path / "out"]
    full = command(
        *words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    )
    assert (full.returncode, full.stderr.count("\n")) == (3, 1)
    assert [entry.name for entry in (tmp_path / "out").iterdir()] == [".work"]
    assert command(*words, "--resume").returncode == 0
    assert len(json_lines(parts(tmp_path / "out", "out"))) == 3600


def test_a_journal_that_cannot_grow_stops_the_run_and_loses_only_the_calls_in_flight(tmp_path):
    words = slow_run(tmp_path)
    full = command(*words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (900, 900)))
    assert full.returncode == 3
    assert full.stderr.endswith("File too large\n")
    assert [entry.name for entry in (tmp_path / "out").iterdir()] == [".work"]
    assert calls(tmp_path / "log")
    assert command(*words, "--resume").returncode == 0
    assert len(json_lines(parts(tmp_path / "out", "out"))) == 150
    assert calls(tmp_path / "log").total() <= 150 + 2


def test_a_run_folder_at_a_url(tmp_path):
    (tmp_path / "bad1").touch()
    flow, out = two_tools(tmp_path), path_of(f"memory://{tmp_path.name}/out")
    options = {"inputs": {"a": [*"012"]}, "out": out, "workers": 1, "sizes": TINY}
    assert run(flow, **options).exit_status == 1
    (tmp_path / "bad1").unlink()
    assert [value[0] for value in run(flow, **options, resume=True).outputs["out"]] == [*"012"]
    assert sorted(entry.name for entry in out.iterdir()) == ["out", "run.json"]
    assert calls(tmp_path / "log").total() == 9
