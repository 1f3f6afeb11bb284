import json
import os
import pty
import subprocess
import termios
from pathlib import Path

import pytest

import ppl
from tests.semantics.scripts import PAIR, SAME
from tests.shared import SAMPLES
from tests.support import command, command_line, parts, report_in
from tools.authoring import save, script, tool, workflow

DEMONSTRATION = SAMPLES / "demonstration.t2flow"
PAIRING = workflow("pair", "a b", ["a -> P.a", "b -> P.b", "P.out -> out"], P=PAIR.step)
CYCLE = workflow("cycle", links=["A.out -> B.a", "B.out -> A.a"], A=SAME.step, B=SAME.step)


@pytest.fixture
def folder(tmp_path):
    save(PAIRING, tmp_path / "pair.t2flow")
    save(CYCLE, tmp_path / "cycle.t2flow")
    (tmp_path / "broken.t2flow").write_bytes((tmp_path / "pair.t2flow").read_bytes()[:900])
    (tmp_path / "list").write_text("1\n2\n")
    (tmp_path / "used").mkdir()
    (tmp_path / "used" / "mine").write_text("precious")
    for name, text in {
        "ragged": '{"a": ["x", ["y"]]}',
        "number": '{"a": 5}',
        "cut": '{"a"',
        "deep": "a = " + "[" * 5000,
    }.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_prints_the_outputs_and_nothing_else():
    done = command("run", DEMONSTRATION, "-i", "Input=é=😀 b")
    assert (done.stdout, done.stderr, done.returncode) == ('{"Output": "é=😀bench"}\n', "", 0)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("--input-lines a=list -i b=!", ["1!", "2!"]),
        ("--input-file a=list -i b=", "1\n2\n"),
        ("--input-lines a=list --input-lines b=list --combine dot", ["11", "22"]),
        ("--input-lines b=list --input-lines a=/dev/stdin --combine cross", [["x1", "x2"]]),
    ],
)
def test_inputs(folder, words, expected):
    done = command("run", "pair.t2flow", *words.split(), cwd=folder, input="x\n")
    assert json.loads(done.stdout) == {"out": expected}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_inputs_as_editors_save_them(folder, encoding):
    (folder / "in.json").write_text('{"a": ["é"],\r\n "b": {"base64": "IQ=="}}', encoding=encoding)
    assert (
        command("run", "pair.t2flow", "--inputs", "in.json", cwd=folder).stdout
        == '{"out": ["é!"]}\n'
    )


def listing(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run pair.t2flow -i a=1 --out new", "no value for input 'b'"),
        ("run pair.t2flow -i a=1 -i B=2 --out new", "no input 'B'. Did you mean 'b'?"),
        ("run pair.t2flow -i a=1 -i a=2 --out new", "'a' is given 2 times"),
        ("run pair.t2flow --input-lines a=list --input-lines b=list --out new", "--combine dot"),
        ("run pair.t2flow --input-lines a=absent -i b=1 --out new", "no file found at absent"),
        ("run pair.t2flow --input-file a=used -i b=1 --out new", "Is a directory"),
        (
            "run pair.t2flow --inputs ragged -i b=1 --out new",
            "lists and single values side by side",
        ),
        ("run pair.t2flow --inputs number -i b=1 --out new", "5 is not a value"),
        ("run pair.t2flow --inputs cut --out new", "line 1 column 5"),
        ("run pair.t2flow -i a=1 -i b=2 --out used", "used is not empty"),
        ("run pair.t2flow -i a=1 -i b=2 --out used --resume", "holds no run to resume"),
        ("run pair.t2flow -i a=1 -i b=2 --out list", "Not a directory"),
        ("run pair.t2flow -i a=1 -i b=2 --resume", "--resume needs"),
        ("run pair.t2flow -i a=1 -i b=2 --out new --resume --record list", "list exists"),
        ("run pair.t2flow --input-lines a= -i b=1 --out new", "a path is empty"),
        ("run pair.t2flow -i a=1 -i b=2 --replay= --out new", "a path is empty"),
        ("run pair.t2flow -i a=1 -i b=2 --overrides deep --out new", "cannot use the overrides"),
        ("run pair.t2flow -i a=1 -i b=2 --workers 0 --out new", "--workers must be 1 or more"),
        ("run pair.t2flow -i a=1 -i b=2 --max-failures=-1 --out new", "must be 0 or more"),
        ("run pair.t2flow -i a=1 -i b=2 --time-limit nan --out new", "must be above 0"),
        ("run absent.t2flow --out new", "no file or folder absent.t2flow"),
        ("run broken.t2flow --out new", "broken.t2flow is invalid"),
        ("run cycle.t2flow --out new", "The links form a cycle"),
        ("translate cycle.t2flow --out new", "The links form a cycle"),
        ("translate pair.t2flow --out used", "used is not empty"),
        ("check pair.t2flow absent", "no file or folder absent"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(folder, words, message):
    before = listing(folder)
    done = command(*words.split(), cwd=folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("ppl: error: ")
    assert message in done.stderr
    assert done.stderr.count("\n") <= 2
    assert listing(folder) == before


def test_failed_items_give_status_1_and_damaged_data_3(tmp_path):
    (tmp_path / "failing").write_text("a b\n \nc\n")
    cut = script('b = a.split(" ")[0] + "bench";', "a", "b")
    flow = workflow("cut", "Input", ["Input -> Cut.a", "Cut.b -> Output"], Cut=cut)
    words = ["run", save(flow, tmp_path / "cut.t2flow"), "--format", "lines", "--input-lines"]
    done = command(*words, "Input=failing", "--out", "one", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert "failed at [1]" in done.stderr
    assert parts(tmp_path / "one", "Output") == b"abench\ncbench\n"
    assert len(report_in(tmp_path / "one")["stages"]) == 1

    (tmp_path / "damaged").write_bytes(b"\xff")
    assert command(*words, "Input=damaged", "--out", "two", cwd=tmp_path).returncode == 3


def test_a_long_run_shows_progress_on_a_terminal(tmp_path):
    flow = workflow("slow", "a", ["a -> P.a"], P=tool("sleep 0.2 # %%a%%", "a"))
    (tmp_path / "list").write_text("a\n" * 8)
    words = ["run", save(flow, tmp_path / "w.t2flow"), "--input-lines", "a=list", "--workers", 1]
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    subprocess.run(command_line(*words), stdout=subprocess.DEVNULL, stderr=terminal, cwd=tmp_path)
    shown = os.read(screen, 10_000).decode()
    os.close(screen), os.close(terminal)
    assert "stage 1 of 1" in shown
    assert "%|" in shown


@pytest.mark.parametrize("words", [["run", "-i", "Input=a"], ["check"]])
def test_a_full_disk_under_standard_output_gives_status_3(words):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            command_line(*words, DEMONSTRATION), stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (done.returncode, done.stderr) == (3, "ppl: error: [Errno 28] No space left on device\n")


def test_a_run_with_nothing_to_plot_does_not_say_that_nothing_was_run(tmp_path):
    done = command("run", DEMONSTRATION, "-i", "Input=a", "--plot", tmp_path / "plot.png")
    assert (done.returncode, done.stdout) == (1, '{"Output": "abench"}\n')
    assert "nothing to plot" in done.stderr


def test_an_error_on_a_port_is_told_although_it_reaches_no_output(tmp_path):
    flow = workflow("w", links=["Unset.a -> Keep.a"], Unset=script("", "", "a"), Keep=SAME.step)
    done = command("run", save(flow, tmp_path / "w.t2flow"))
    assert (done.returncode, "'Unset' failed on port 'a'" in done.stderr) == (0, True)


def test_the_api_writes_a_boolean_as_java_does(folder):
    assert ppl.run(folder / "pair.t2flow", {"a": True, "b": 1.5}).outputs == {"out": "true1.5"}
