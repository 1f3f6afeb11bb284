"""--overrides, --replay, --record and components."""

import json
import shutil
import tomllib

import pytest

import ppl
from ppl.taverna.overrides import Overrides
from tests.support import E, command, plain
from tools.authoring import activity, constant, nested, save, script, tool, workflow

SOAP = activity(
    "wsdl.WSDLActivity",
    "<bean><wsdl>http://service.invalid/?wsdl</wsdl><operation>find</operation></bean>",
    "query",
    "hits:1 total",
)
INNER = workflow(
    "inner", "query", ["query -> Find.query", "Find.hits -> hits", "Find.total -> total"], Find=SOAP
)
OUTER = workflow(
    "outer",
    "query:1",
    ["query -> N.query", "N.hits -> hits", "N.total -> total"],
    N=nested(INNER, "hits:1 total"),
)
FUNCTIONS = """
import pathlib

def find(query):
    print("this is not part of the result")
    if query == "bad":
        raise KeyError(query)
    return {"hits": query.split(), "total": len(query.split())}

def shallow(query):
    return {"hits": query, "total": None}

pathlib.Path(r"{marker}").touch()
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "stand_ins.py").write_text(FUNCTIONS.replace("{marker}", str(tmp_path / "loaded")))
    return save(OUTER, tmp_path / "outer.t2flow")


def overrides(folder, text, processor="N/Find"):
    (folder / "overrides.toml").write_text(f'[processors."{processor}"]\n{text}\n')
    return folder / "overrides.toml"


def test_a_python_function_which_check_does_not_execute(path, tmp_path):
    file = overrides(tmp_path, 'python = "stand_ins.py:find"')
    assert ppl.check(path).status == "blocked"
    assert ppl.check(path, overrides=file).status == "translatable"
    assert not (tmp_path / "loaded").exists()
    (tmp_path / "in.json").write_text('{"query": ["a b", "bad", ""]}')
    done = command("run", path, "--overrides", file, "--inputs", tmp_path / "in.json")
    hits, total = json.loads(done.stdout).values()
    assert (hits[::2], total[::2], done.returncode) == ([["a", "b"], []], ["2", "0"], 1)
    assert "KeyError('bad')" in hits[1]["error"]


def test_a_function_that_returns_the_wrong_depth_fails_the_invocation(path, tmp_path):
    file = overrides(tmp_path, 'python = "stand_ins.py:shallow"')
    result = ppl.run(path, {"query": ["a"]}, overrides=file)
    assert "port 'hits' needs a list" in result.failures[0]["reason"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('constants = { hits = ["h"], total = "1" }', {"hits": [["h"]], "total": ["1"]}),
        (
            "command = '''printf '%s\\n' \"%%query%%\" b > hits; printf 2 > total'''",
            {"hits": [["$(a) '", "b"]], "total": ["2"]},
        ),
    ],
)
def test_constants_and_commands(path, tmp_path, text, expected):
    assert (
        ppl.run(path, {"query": ["$(a) '"]}, overrides=overrides(tmp_path, text)).outputs
        == expected
    )


def test_a_whole_nested_workflow_can_be_replaced(path, tmp_path):
    file = overrides(tmp_path, 'constants = { hits = [], total = "0" }', "N")
    assert ppl.run(path, {"query": ["a"]}, overrides=file).outputs == {"hits": [[]], "total": ["0"]}


def test_a_recording_replays_without_the_stand_in(path, tmp_path):
    file, inputs = (
        overrides(tmp_path, 'python = "stand_ins.py:find"'),
        {"query": ["a b", "bad", "a b"]},
    )
    live = ppl.run(path, inputs, overrides=file, record=tmp_path / "replay.json")
    assert len(json.loads((tmp_path / "replay.json").read_text())["N/Find"]) == 2
    again = ppl.run(path, inputs, replay=tmp_path / "replay.json")
    assert (plain(again.outputs), again.exit_status) == (plain(live.outputs), 1)
    unknown = ppl.run(path, {"query": ["new"]}, replay=tmp_path / "replay.json")
    assert plain(unknown.outputs) == {"hits": [E], "total": [E]}
    assert "has no invocation with these inputs" in unknown.notes[0]
    with pytest.raises(ppl.UsageError, match="exists"):
        ppl.run(path, inputs, overrides=file, record=tmp_path / "replay.json")


def test_the_starter_file_changes_nothing_until_it_is_edited(path, tmp_path):
    starter = tmp_path / "starter.toml"
    assert command("check", path, "--write-overrides", starter).returncode == 1
    assert tomllib.loads(starter.read_text())["processors"] == {"N/Find": {}}
    assert ppl.check(path, overrides=starter).status == "blocked"
    starter.write_text(edited := starter.read_text().replace("# constants", "constants"))
    assert ppl.check(path, overrides=starter).status == "translatable"
    assert command("check", path, "--write-overrides", starter).returncode == 2
    assert starter.read_text() == edited


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('comand = "x"', "unknown key 'comand'. Did you mean 'command'"),
        ('command = "x"\nconstants = {}', "has both command and constants"),
        ('python = "stand_ins.py:absent"', "defines no 'absent'"),
        ('python = "absent.py:find"', "No such file"),
        ('ports = { query = "text" }', "must be one of word, words, shell"),
        ("command = ", "line 2"),
    ],
)
def test_a_bad_overrides_file_names_its_fault(path, tmp_path, text, message):
    with pytest.raises(ppl.UsageError, match=message):
        ppl.check(path, overrides=overrides(tmp_path, text))


@pytest.mark.parametrize(
    ("processor", "text", "message"),
    [
        ("N/find", 'command = "true"', "Did you mean 'N/Find'?"),
        ("N/Find", 'constants = { hits = "h", total = "1" }', "wrong depth"),
        ("N/Find", "constants = { hits = [] }", "no value for its port 'total'"),
    ],
)
def test_a_stand_in_that_does_not_fit_blocks(path, tmp_path, processor, text, message):
    report = ppl.check(path, overrides=overrides(tmp_path, text, processor))
    assert any(message in error.message for error in report.errors)


def test_an_overrides_file_as_windows_saves_it(path, tmp_path):
    file = overrides(tmp_path, 'constants = { hits = [], total = "é" }')
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert ppl.run(path, {"query": ["a"]}, overrides=file).outputs["total"] == ["é"]


def test_paths_move_in_commands_scripts_and_constants(tmp_path):
    flow = workflow(
        "w",
        links=["T.STDOUT -> t", "S.out -> s", "C.value -> c"],
        T=tool("printf /old/t"),
        S=script('out = "/old/s";', "", "out"),
        C=constant("/old"),
    )
    (tmp_path / "o.toml").write_text('[paths]\n"/old" = "/new"')
    result = ppl.run(save(flow, tmp_path / "w.t2flow"), overrides=tmp_path / "o.toml")
    assert result.outputs == {"t": "/new/t", "s": "/new/s", "c": "/new"}


def test_only_whole_names_move_and_only_once():
    moved = Overrides(paths={"/tmp": "/a", "/tmp/x": "/tmp", "/a": "/b"}).relocate
    assert moved("/tmp /tmp/y /tmp/x/z /tmpfs /var/tmp '/tmp' /tmp.old") == (
        "/a /a/y /tmp/z /tmpfs /var/tmp '/a' /tmp.old"
    )


def test_the_end_of_another_path_does_not_move():
    moved = Overrides(paths={"/tmp": "/a", "cmp": "/opt/cmp", "v1": "v2"}).relocate
    kept = "${HOME}/tmp $(pwd)/tmp %%folder%%/tmp /usr/bin/cmp"
    assert moved(f"{kept} cmp file:///tmp /opt/v1") == f"{kept} /opt/cmp file:///a /opt/v2"


def test_a_value_that_a_loop_feeds_back_is_not_the_authors_code(tmp_path):
    condition = script(
        f'loop = "" + STDOUT.equals("start"); a = "$(touch {tmp_path}/ran)";', "STDOUT", "loop a"
    )
    step = tool('printf %s "%%a%%"', "a").having(loop=condition)
    flow = workflow("w", links=["C.value -> T.a", "T.STDOUT -> out"], C=constant("start"), T=step)
    assert ppl.run(save(flow, tmp_path / "w.t2flow")).outputs == {"out": f"$(touch {tmp_path}/ran)"}
    assert not (tmp_path / "ran").exists()


def test_a_constant_is_the_authors_code_through_nested_ports(tmp_path):
    inner = workflow("inner", "a", ["a -> T.a", "T.STDOUT -> out"], T=tool("%%a%%", "a"))
    links = ["C.value -> N.a", "N.out -> out"]
    flow = workflow("w", links=links, C=constant("printf one; printf two"), N=nested(inner))
    assert ppl.run(save(flow, tmp_path / "w.t2flow")).outputs == {"out": "onetwo"}


def test_a_package_carries_the_modules_that_a_function_imports(path, tmp_path):
    (own := tmp_path / "own").mkdir()
    (own / "tables").mkdir()
    (own / "tables" / "words.py").write_text("def split(text): return text.split()")
    (own / "stand-ins.py").write_text(
        "import pathlib\nfrom tables import words\n"
        "def find(query): return {'hits': words.split(query), 'total': pathlib.Path(__file__)}"
    )
    file = overrides(own, 'python = "stand-ins.py:find"')
    package = ppl.translate(path, tmp_path / "package", overrides=file)
    shutil.rmtree(own)
    done = command("run", package, "--engine", "local", "-i", "query=a b")
    assert json.loads(done.stdout) == {"hits": [["a", "b"]], "total": [f"{own}/stand-ins.py"]}


@pytest.mark.parametrize(
    ("definition", "fits"),
    [
        ("def f(query, more=1, *, other=2): pass", True),
        ("def f(**inputs): pass", True),
        ("@wrapper\ndef f(text): pass", True),
        ("def f(text): pass", False),
        ("def f(): pass", False),
        ("def f(query, *, more): pass", False),
    ],
)
def test_check_compares_a_functions_parameters_with_the_ports(path, tmp_path, definition, fits):
    (tmp_path / "f.py").write_text(definition)
    report = ppl.check(path, overrides=overrides(tmp_path, 'python = "f.py:f"'))
    assert ["inputs, which are: query." in e.message for e in report.errors] == [True] * (not fits)


def test_a_failure_names_a_path_that_was_relative(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = overrides(tmp_path, 'command = "cat %%query%%"')
    result = ppl.run(path, {"query": ["stand_ins.py", "absent"]}, overrides=file)
    assert ["absolute path" in failure["reason"] for failure in result.failures] == [True, False]
