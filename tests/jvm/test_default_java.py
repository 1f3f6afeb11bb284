"""JVM mode in processes of its own, which get the Java that users have."""

import json
import os
import signal
import socket
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import psutil
import pytest

from ppl.runtime.jvm import versions
from tests.shared import ROOT
from tests.support import command, command_line
from tools.authoring import save, script, workflow


def forced(folder, text, *options, depth=0):
    """The words of a command that runs one script in JVM mode."""
    step = replace(script(text, "a", "out"), max_jobs=2)
    flow = workflow("one", f"a:{depth}", ["a -> S.a", "S.out -> out"], S=step)
    return "run", save(flow, folder / "one.t2flow"), "--force-jvm", *options


def test_the_java_on_the_path_is_used(tmp_path, monkeypatch):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    done = command(*forced(tmp_path, 'out = System.getProperty("java.version");', "-i", "a=x"))
    banner = subprocess.check_output(["java", "--version"], text=True)
    assert json.loads(done.stdout)["out"] == banner.split()[1]


def test_cases_invocations_and_behaviour():
    files = ["tests/jvm/test_cases.py", "tests/jvm/test_script.py"]
    words = [sys.executable, "-m", "pytest", "-q", "-pno:cacheprovider", "--default-java", *files]
    done = subprocess.run(words, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-2000:]


def test_process_is_pinned_keeps_its_streams_and_ends(tmp_path):
    text = """print("a"); System.out.println("b"); new File(p).deleteOnExit();
        java.util.concurrent.Executors.newFixedThreadPool(1).submit(new Thread());
        out = new Date(0) + String.format(" %.1f ", new Object[] {1.5}) + System.in.read()
            + " " + "\\u00e9".getBytes().length;"""
    doomed = tmp_path / "doomed-é"
    doomed.touch()
    program = f"from tests.jvm.oracle import run; print(run({text!r}, p={str(doomed)!r}))"
    done = subprocess.run(
        ["env", "TZ=Asia/Tokyo", "LC_ALL=C", sys.executable, "-c", program],
        input="data",
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.stdout, done.stderr) == ("Thu Jan 01 00:00:00 UTC 1970 1.5 -1 2\n", "a\nb\n")
    assert not doomed.exists()


def test_java_does_not_warn_of_native_access_or_unsafe(tmp_path):
    text = """f = sun.misc.Unsafe.class.getDeclaredField("theUnsafe"); f.setAccessible(true);
        u = f.get(null); u.freeMemory(u.allocateMemory(8L)); out = a;"""
    done = command(*forced(tmp_path, text, "-i", "a=x"))
    assert done.stdout == '{"out": "x"}\n'
    assert all("script-needs-jvm" in line for line in done.stderr.splitlines())


def test_a_result_is_tavernas_or_else_the_run_says_so(tmp_path):
    done = command(*forced(tmp_path, 'out = 2e23 + "é".replaceAll(a, "|");', "-i", r"a=\b"))
    if json.loads(done.stdout)["out"] != "1.9999999999999998E23|é|":
        notes = done.stderr.splitlines()
        assert len(notes) == 2 and all("java 17" in note.lower() for note in notes)


@pytest.mark.parametrize(
    ("text", "value", "kinds"),
    [
        ('out = Math.max(1, 2) + "1.5 double" + a.split(a)[0]; // 2.5', "b", []),
        ("out = a;", r"C:\bin", []),
        ("out = a.matches(a);", ["a", r"\Bé"], ["word"]),
        (r'out = a.split("\\b");', "", ["word"]),
        *((f"out = {real};", "", ["printed"]) for real in ("1e9", "3f", ".5", "2.", "Math.PI")),
        ("out = Double.valueOf(a);", "", ["printed"]),
        ("out = DateFormat.getTimeInstance().format(new Date());", "", ["printed"]),
    ],
)
def test_what_a_later_java_may_change_is_counted(text, value, kinds):
    counts = Counter()
    assert versions.counting(lambda *values: values, text, False, counts)(value) == (value,)
    assert [name.split("_")[0] for name in counts] == kinds


# Each goes on for ever, after starting a program that has a child of its own.
CHILD = """p = new ProcessBuilder(new String[] {"sh", "-c", "sleep 600 & echo; wait"}).start();
    p.getInputStream().read();"""
ENDLESS = {
    "loop": "print(1); while (true) {}",
    "pipe": "print(1); p.getInputStream().read();",
    "socket": 's = new Socket("127.0.0.1", Integer.parseInt(a)); print(1); s.inputStream.read();',
    "stubborn": "print(1); while (true) try { Thread.sleep(600000); } catch (e) {}",
}


@pytest.mark.parametrize(
    ("kind", "items"), [*((kind, 1) for kind in ENDLESS), ("loop", 8)], ids=[*ENDLESS, "workers"]
)
def test_interrupt_ends_the_run_and_its_children(kind, items, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        (lines := tmp_path / "lines").write_text(f"{silent.getsockname()[1]}\n" * items)
        options = f"--input-lines=a={lines}", f"--workers={min(items, 2)}"
        words = command_line(*forced(tmp_path, CHILD + ENDLESS[kind], *options, depth=1))
        environment = os.environ | {"TMPDIR": str(tmp_path)}
        with psutil.Popen(words, stderr=subprocess.PIPE, text=True, env=environment) as process:
            family = [process]
            try:
                assert any(line.startswith("1") for line in process.stderr)
                family += process.children(recursive=True)
                process.send_signal(signal.SIGINT)
                said = process.communicate(timeout=60)[1]
                assert process.returncode == 130, said
                assert len(family) > 2 and not still_running(family[1:])
            finally:
                for member in still_running(family):
                    member.kill()
    assert "ppl: interrupted" in said and "Traceback" not in said
    assert kind == "stubborn" or not list(tmp_path.glob("ppl-run-*"))


def still_running(processes):
    _, alive = psutil.wait_procs(processes, timeout=3)
    return [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]
