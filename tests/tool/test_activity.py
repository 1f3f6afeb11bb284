"""Inputs, outputs and exit codes, with real processes."""

import http.server
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest

from ppl.runtime.activities.base import ActivityError, Effect, Port
from ppl.runtime.values import Error
from ppl.taverna.diagnostics import WorkflowError
from ppl.taverna.services.base import Site
from ppl.taverna.services.tool import command_stand_in
from tests.tool.building import build, call, opened

BINARY = bytes(range(256))
SHOW = "printf '<%s>' "


def test_streams_are_raw_and_larger_than_any_pipe(tmp_path):
    activity, _ = build("tee /dev/stderr", {}, stdin=True, read=("STDOUT", "STDERR"))
    data = BINARY * 10_000 + b"\n"
    assert opened(activity, tmp_path)(data) == [data, data]


def test_bytes_that_are_replaced_in_a_command_are_counted(tmp_path):
    activity, _ = build(
        SHOW + '"%%v%%"', {"v": {"list": True, "concatenate": True, "binary": True}}
    )
    counts = Counter()
    assert opened(activity, tmp_path, counts=counts)([b"a\xff"]) == ["<a\ufffd>".encode()]
    assert counts == {"undecodable_inputs": 1}


def test_standard_input_may_be_absent_or_unread(tmp_path):
    assert call(tmp_path, "cat; echo end", inputs={}) == "end\n"
    assert call(tmp_path, "echo end", "a" * 1_000_000, inputs={}, stdin=True) == "end\n"


def test_reopening_a_stream_loses_nothing(tmp_path):
    assert call(tmp_path, "echo a; echo b >/dev/stdout", inputs={}) == "a\nb\n"


@pytest.mark.parametrize("command", ["printenv PWD", "ls -A; pwd; touch left"])
def test_each_call_has_a_new_folder_that_outlives_it(tmp_path, command):
    invoke = opened(build(command, {})[0], tmp_path)
    folders = {Path(invoke()[0].decode().strip()) for _ in range(2)}
    assert folders == set(tmp_path.iterdir())
    assert len(folders) == 2


def test_the_environment_is_inherited_and_holds_no_values(tmp_path, monkeypatch):
    monkeypatch.setenv("TOOL_TEST", "yes")
    assert call(tmp_path, "printenv TOOL_TEST", inputs={}) == "yes\n"
    assert "secret" not in call(tmp_path, ": %%v%%; env", "secret")


def test_a_file_input_is_named_by_its_tag_even_under_an_awkward_folder(tmp_path):
    scratch = tmp_path / "a b $c"
    scratch.mkdir()
    inputs = {"v": {"tag": "in.txt", "file": True}}
    command = "cat in.txt %%in.txt%%; sh -c 'cat %%in.txt%%'"
    assert call(scratch, command, "é\r\n", inputs=inputs) == "é\r\n" * 3


def test_temporary_files_are_numbered(tmp_path):
    inputs = {"a": {"tempFile": True}, "b": {"tempFile": True}}
    found = call(tmp_path, "basename %%b%%; cat tempfile.0.tmp %%b%%", "1", "2", inputs=inputs)
    assert found == "tempfile.1.tmp\n12"


def test_utf_16_is_big_endian_as_in_java(tmp_path):
    activity, _ = build("cat v", {"v": {"file": True, "charsetName": "UTF-16"}})
    assert opened(activity, tmp_path)("a") == [b"\xfe\xff\x00a"]


def test_text_takes_the_charset_and_bytes_stay_as_they_are(tmp_path):
    activity, _ = build("cat v", {"v": {"file": True, "charsetName": "MacRoman"}})
    counts = Counter()
    invoke = opened(activity, tmp_path, counts=counts)
    assert invoke("é") == [b"\x8e"]
    assert invoke(BINARY) == [BINARY]
    assert not counts
    assert invoke("漢") == [b"?"]
    assert counts == {"tool_files_with_unencodable_text": 1}


@pytest.mark.parametrize(
    ("flags", "command", "expected"),
    [
        ({}, "cat %%v%%", "a bc"),
        ({}, SHOW + '%%v_NAMES%%x "%%v_NAMES%%"', "<0><1><x><0 1 >"),
        ({"file": True}, "cat v_NAMES $(cat %%v%%)", "0\n1\na bc"),
        ({"tempFile": True}, "basename %%v%%; basename %%v_NAMES%%", "2\n3\n"),
        ({"concatenate": True}, SHOW + '"%%v%%"', "<a b c >"),
        ({"concatenate": True, "file": True}, "cat v", "a b c "),
        ({"concatenate": True, "file": True, "binary": True}, "cat v", "a bc"),
    ],
)
def test_lists(tmp_path, flags, command, expected):
    found = call(tmp_path, command, ["a b", "c"], inputs={"v": {"list": True} | flags})
    assert found.replace("tempfile.", "").replace(".tmp", "") == expected


def test_the_items_of_a_concatenated_list_are_words(tmp_path):
    inputs = {"v": {"list": True, "concatenate": True}}
    assert call(tmp_path, SHOW + "%%v%% .", ["*", "", "$a\n"], inputs=inputs) == "<*><$a><.>"
    assert call(tmp_path, SHOW + "%%v%% .", [], inputs=inputs) == "<.>"
    with pytest.raises(ActivityError, match="white space"):
        call(tmp_path, SHOW + "%%v%%", ["a b"], inputs=inputs)


def test_static_inputs_are_the_authors_and_their_tags_stay(tmp_path):
    static = [
        {"tag": "run.sh", "file": True, "content": "echo %%v%% $# /old"},
        {"tag": "options", "content": "-a -b"},
    ]
    activity, warnings = build(
        "sh %%run.sh%% %%options%%; echo /old %%v%%",
        static=static,
        relocate=lambda text: text.replace("/old", "/new"),
    )
    assert opened(activity, tmp_path)("/old") == [b"%%v%% 2 /new\n/new /old\n"]
    assert warnings == ["tool-unreplaced-tag"]


def test_a_static_url_is_fetched_once_and_is_data(tmp_path):
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(200 if self.path == "/found" else 404)
            self.end_headers()
            self.wfile.write(b"$(a)")

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        activity, _ = build("echo %%u%%", {}, static=[{"tag": "u", "url": f"{url}/found"}])
        assert Effect.NETWORK in activity.effects()
        invoke = opened(activity, tmp_path)
        assert invoke() == invoke() == [b"$(a)\n"]
        assert requests == ["/found"]
        with pytest.raises(ActivityError, match="404"):
            call(tmp_path, ":", inputs={}, static=[{"tag": "u", "url": f"{url}/gone"}])
        server.shutdown()


def test_a_missing_output_file_fails_only_its_port(tmp_path):
    outputs = {"made": "sub/out", "missing": "none"}
    inputs = {"v": {"file": True, "binary": True}}
    activity, _ = build("mkdir sub; cp v sub/out", inputs, outputs=outputs, read=())
    assert opened(activity, tmp_path)(BINARY) == [
        BINARY,
        Error("No result in the file 'none': No such file or directory"),
    ]


def test_exit_codes(tmp_path):
    assert call(tmp_path, "echo a; exit %%v%%", "3", codes=[3]) == "a\n"
    with pytest.raises(ActivityError, match=r"^Invalid exit code 0$"):
        call(tmp_path, "exit %%v%%", "0", codes=[3])
    with pytest.raises(ActivityError, match=r"(?s)^Invalid exit code 4: .*100000$") as failure:
        call(tmp_path, "seq 100000 >&2; exit %%v%%", "4")
    assert failure.value.exit_code == 4
    assert failure.value.stderr.endswith("99999\n100000\n")
    assert len(failure.value.stderr) <= 2000
    with pytest.raises(ActivityError, match=r"127: .*no-such-tool.*not found"):
        call(tmp_path, "no-such-tool %%v%%", "a")
    with pytest.raises(ActivityError, match="code 143"):
        call(tmp_path, "kill $$", inputs={})


def test_a_script_without_a_first_line_still_runs(tmp_path):
    script = tmp_path / "script"
    script.write_text('echo "$1"')
    script.chmod(0o755)
    assert call(tmp_path, f"{script} %%v%%", "a") == "a\n"


def test_the_unique_id_is_a_new_number_in_each_call(tmp_path):
    command = "echo %%uniqueID%% $((%%uniqueID%%))"
    calls = [call(tmp_path, command, inputs={}).split() for _ in range(2)]
    assert all(first == second for first, second in calls)
    assert calls[0] != calls[1]


def test_without_a_prefix_the_command_is_split_on_spaces(tmp_path):
    found = call(tmp_path, "printf <%s> 'a  $b; x%%v%% ", "$(c)", prefix="")
    assert found == "<'a><><$b;><x$(c)>"
    found = call(tmp_path, "printf <%s> %%v%%", "a; $b", prefix="", marks={"v": "shell"})
    assert found == "<a;><$b>"


def test_a_prefix_that_is_no_shell_gets_the_command_as_its_code(tmp_path):
    python = f"{sys.executable} -c"
    assert call(tmp_path, "print('%%v%%')", "a b", prefix=python) == "a b\n"
    with pytest.raises(ActivityError, match="read as code"):
        call(tmp_path, "print('%%v%%')", "'+'", prefix=python)
    assert call(tmp_path, "print(%%v%%)", "'a' * 2", prefix=python, marks={"v": "shell"}) == "aa\n"
    with pytest.raises(WorkflowError, match="by cmd /c"):
        build("dir %%v%%", prefix="cmd /c")


def test_a_configured_folder_is_relocated(tmp_path):
    found = call(
        tmp_path / "unused",
        "pwd",
        inputs={},
        mechanism="<directory>/old</directory>",
        relocate=lambda text: text.replace("/old", str(tmp_path)),
    )
    assert Path(found.strip()).parent == tmp_path


def stand_in(scratch, command, inputs, outputs, **settings):
    ports = tuple(Port(name, int(isinstance(value, list))) for name, value in inputs.items())
    activity = command_stand_in(command, Site("P", ports, tuple(outputs), **settings))
    return opened(activity, scratch)(*inputs.values())


def test_a_stand_in_takes_one_word_an_item_and_standard_input(tmp_path):
    inputs = {"l": ["a b", "", "$c"], "v": "*", "STDIN": ["x", "y"], "unused": BINARY}
    found = stand_in(tmp_path, SHOW + '%%l%% "%%l%%" %%v%%; cat', inputs, [Port("out")])
    assert found == [b"<a b><><$c><a b  $c><*>x\ny\n"]


def test_a_stand_ins_outputs_are_files_or_streams(tmp_path):
    command = "echo out; echo err >&2; printf 'a\\r\\n\\nb\\n' >a"
    ports = [Port("a", 1), Port("STDOUT"), Port("STDERR", 1)]
    assert stand_in(tmp_path, command, {}, ports) == [[b"a", b"", b"b"], b"out\n", [b"err"]]
    assert stand_in(tmp_path, command, {}, [Port("b", 1)]) == [[b"out"]]
    assert stand_in(tmp_path, ":", {}, [Port("b", 1)]) == [[]]
    assert isinstance(stand_in(tmp_path, command, {}, [Port("a"), Port("b")])[1], Error)
    with pytest.raises(WorkflowError, match="nested lists"):
        stand_in(tmp_path, command, {}, [Port("a", 2)])


@pytest.mark.parametrize(("constant", "expected"), [("-a -b", b"<-a><-b>"), ("a&b", b"<a&b>")])
def test_a_stand_in_pastes_only_constants_that_are_plain_words(tmp_path, constant, expected):
    inputs = {"c": constant}
    assert stand_in(tmp_path, SHOW + "%%c%%", inputs, [Port("o")], constants=inputs) == [expected]
