"""No tool outlives its time limit, its run or its worker."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from ppl.runtime.activities import processes
from ppl.runtime.activities.base import ActivityError
from tests.tool.building import build, call, ends, opened, written

STUBBORN = "trap '' HUP INT TERM; sleep 600 & echo $$ $! >{}; wait"


@pytest.mark.parametrize(
    "command",
    [STUBBORN, "exec >/dev/null 2>&1; " + STUBBORN, "timeout 600 sh -c 'echo $$ >{}; sleep 600'"],
)
def test_the_time_limit_ends_the_tool_and_its_children(tmp_path, command):
    activity, _ = build("echo working >&2; " + command.format(tmp_path / "pids"), {})
    with pytest.raises(ActivityError, match=r"time limit of 0\.7 s: working"):
        opened(activity, tmp_path, time_limit=0.7)()
    assert all(map(ends, written(tmp_path / "pids")))
    assert call(tmp_path, "echo %%v%%", "next") == "next\n"


def test_a_background_child_does_not_hold_up_the_call_and_ends_with_the_run(tmp_path):
    with processes.scope():
        child = int(call(tmp_path, "sleep 600 & echo $!", inputs={}))
        assert call(tmp_path, "kill -0 %%v%% && echo alive", str(child)) == "alive\n"
    assert ends(child)


def test_closing_a_crew_interrupts_its_threads_and_no_others(tmp_path):
    crew = processes.Crew()
    with ThreadPoolExecutor(2, initializer=crew.join) as threads:
        files = [tmp_path / "a", tmp_path / "b"]
        calls = [threads.submit(call, tmp_path, STUBBORN.format(f), inputs={}) for f in files]
        pids = [pid for file in files for pid in written(file)]
        crew.close()
        calls.append(threads.submit(call, tmp_path, f"touch {tmp_path}/started", inputs={}))
        assert all(isinstance(each.exception(10), processes.Interrupted) for each in calls)
    assert all(map(ends, pids))
    assert not (tmp_path / "started").exists()
    assert call(tmp_path, "echo %%v%%", "again") == "again\n"


def test_a_tool_that_signals_its_group_harms_no_other_call(tmp_path):
    for number in (15, 9):
        with pytest.raises(ActivityError, match=f"code {128 + number}"):
            call(tmp_path, f"kill -{number} 0", inputs={})
        assert call(tmp_path, "echo %%v%%", "next") == "next\n"


WORKER = """
import os, pathlib, sys
from ppl.runtime.activities import processes

processes.run([b"true"], pathlib.Path())
if os.fork() == 0:
    sys.stdin.read()
    os._exit(0)
processes.run([b"sh", b"-c", sys.argv[1].encode()], pathlib.Path())
"""


@pytest.mark.parametrize("fatal", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_tools_end_with_their_worker_even_if_a_fork_of_it_lives_on(tmp_path, fatal):
    command = [sys.executable, "-c", WORKER, STUBBORN.format(tmp_path / "pids")]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as worker:
        pids = written(tmp_path / "pids")
        worker.send_signal(fatal)
        assert worker.wait(10) == -fatal
        assert all(map(ends, pids))
