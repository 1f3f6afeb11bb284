"""Ordinary and hostile files through check, explain and translate."""

import json
import os
import resource
import subprocess
import sys
from itertools import pairwise

import pytest

import ppl
from ppl.taverna import limits
from tests.activities.support import serving
from tests.readers.support import EVERYTHING, edited, unpack, written, zipped
from tests.shared import ROOT, SAMPLES
from tests.support import command, outputs
from tools.authoring import constant, nested, rest, save, script, tool, workflow
from tools.authoring.bundle import entries
from tools.authoring.t2flow import t2flow_bytes

T2FLOW, BUNDLE = t2flow_bytes(EVERYTHING), entries(EVERYTHING)
MAIN = "workflow/everything.rdf"
BOM = b"\xef\xbb\xbf"
SAME = script("o = a;", "a", "o")


def as_windows_saves(content):
    return BOM + content.replace(b"\n", b"\r\n").rstrip()


def results(path):
    package = ppl.translate(path, path.with_name(f"{path.name} job"))
    report, code = ppl.check(path), [(package / n).read_text() for n in ("steps.py", "job.py")]
    # The fingerprint is that of the file's bytes.
    code = [text.replace(report.job.fingerprint, "") for text in code]
    return report.status, ppl.explain(path, format="dot"), code


@pytest.mark.parametrize(
    ("clean", "name", "change"),
    [
        ("nesting.t2flow", "résumé 1.T2FLOW", as_windows_saves),
        ("nesting.t2flow", "saved as.xml", bytes),
        ("nesting.t2flow", "mailed.zip", lambda content: zipped({"a/w.t2flow": content})),
        ("nesting.wfbundle", "W.WFBUNDLE", lambda c: zipped({"a b/w.wfbundle": c})),
    ],
)
def test_an_ordinary_file_gives_the_clean_files_results(tmp_path, clean, name, change):
    content = (SAMPLES / clean).read_bytes()
    expected = results(written(tmp_path, content, clean))
    assert results(written(tmp_path, change(content), name)) == expected


def test_a_bundle_that_was_edited_on_windows_and_zipped_again(tmp_path):
    files = entries(workflow("w", "a", ["a -> P.a", "P.o -> o"], P=SAME))
    again = {f"My flow\\{name}": as_windows_saves(content) for name, content in files.items()}
    expected = results(written(tmp_path, zipped(files), "clean"))
    assert results(written(tmp_path, zipped(again), "again")) == expected


def test_bytes_of_another_encoding_are_not_replaced(tmp_path):
    (error,) = ppl.check(written(tmp_path, T2FLOW.replace("é".encode(), b"\xe9"))).errors
    assert (error.code, "encoding" in error.reason) == ("unreadable", True)


def tower(flow, levels, width, name="P"):
    for level in range(levels):
        flow = workflow(f"level{level}", **{f"{name}{n}": nested(flow) for n in range(width)})
    return flow


def chain(steps, inputs="a"):
    names = [f"P{number}" for number in range(len(steps))]
    sources = ["x", *(f"{name}.o" for name in names)]
    links = [
        f"{s} -> {name}.{port}" for s, name in zip(sources, names, strict=False) for port in inputs
    ]
    return workflow(
        "chain", "x:1", [*links, f"{sources[-1]} -> y"], **dict(zip(names, steps, strict=True))
    )


def pasted(uses, value, step):
    steps = {f"P{number}": step for number in range(uses)}
    return workflow(
        "w", links=[f"K.value -> {name}.a" for name in steps], K=constant(value), **steps
    )


def waiting():
    inner = tower(workflow("ground", P=script("")), 11, 2)
    steps = {f"P{number}": script("") for number in range(150)}
    return workflow("w", controls=[("N", name) for name in steps], N=nested(inner), **steps)


def entity_expansion():
    names = [f"e{number}" for number in range(12)]
    levels = "".join(f'<!ENTITY {new} "{f"&{old};" * 10}">' for old, new in pairwise(names))
    return f'<!DOCTYPE w [<!ENTITY e0 "ha">{levels}]><w>&e11;</w>'.encode()


HOSTILE = {
    "entities": entity_expansion,
    "zip bomb": lambda: zipped(BUNDLE | {MAIN: bytes(limits.DOCUMENT_BYTES + 1)}),
    "zip entries": lambda: zipped(dict.fromkeys(map(str, range(limits.ENTRIES + 1)), b""), 0),
    "processors": lambda: tower(workflow("ground", P=script("")), 9, 10),
    "commands": lambda: tower(workflow("ground", P=tool("echo a;" * 3000)), 12, 2),
    "names": lambda: tower(workflow("ground", P=script("")), 12, 2, "N" * 10_000),
    "constants": lambda: pasted(20, "k" * 1_000_000, script("", "a")),
    "tags": lambda: pasted(1, "k" * 100_000, tool("%%a%% " * 50_000, "a")),
    "script": lambda: workflow("w", P=script("a = 1;" * limits.CODE)),
    "depths": lambda: chain([script("o = a + b;", "a b", "o")] * 40, "ab"),
    "waits": waiting,
}


def capped(*words, **options):
    """With far less memory and time than any of these files would take."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (400 * 2**20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    return command(*words, preexec_fn=cap, **options)


def test_what_multiplies_is_refused_under_a_memory_cap(tmp_path):
    for name, make in HOSTILE.items():
        made = make()
        written(tmp_path, made if isinstance(made, bytes) else t2flow_bytes(made), f"{name}.t2flow")
    done = capped("check", ".", "--format", "json", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (1, "")
    for verdict in json.loads(done.stdout)["workflows"]:
        (error,) = verdict["diagnostics"]
        assert "past the limit" in error["message"] or verdict["path"] == "entities.t2flow", verdict
        assert verdict["status"] == "invalid"
    for words in ["translate"], ["explain", "--format", "html"]:
        done = capped(*words, "commands.t2flow", cwd=tmp_path)
        assert (done.returncode, done.stdout, "error[limit]" in done.stderr) == (2, "", True)
    assert len(list(tmp_path.iterdir())) == len(HOSTILE)


def merges(count, width):
    link = ", ".join(["a"] * width) + " => o"
    flows = {depth: workflow(f"m{depth}", f"a:{depth}", [link]) for depth in range(1, count + 1)}
    return chain([nested(flow, f"o:{depth + 1}") for depth, flow in flows.items()])


def test_merges_that_multiply_are_translated_and_keep_their_values(tmp_path):
    done = capped("translate", save(merges(12, 10), tmp_path / "w.t2flow"), cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert outputs(merges(3, 6), x=["a", "b"]) == {"y": [[[["a", "b"]] * 6] * 6] * 6}


WATCHED = """
import json, os, sys

def watch(event, arguments):
    if event == "open" and isinstance(arguments[0], str):
        writes = arguments[2] & (os.O_WRONLY | os.O_RDWR)
        seen.append(["write" if writes else "read", os.path.abspath(arguments[0])])
    elif event.startswith(("socket.", "subprocess.", "os.system", "os.exec", "os.posix_spawn")):
        seen.append([event, ""])

seen = []
sys.dont_write_bytecode = True
sys.addaudithook(watch)
import ppl

for number, path in enumerate(sys.argv[1:]):
    report = ppl.check(path)
    if report.scope:
        ppl.explain(path), ppl.explain(path, format="dot")
        ppl.translate(path, f"jobs/{number}")
print(json.dumps(seen))
"""


def test_nothing_is_executed_fetched_or_touched_outside_the_arguments(tmp_path):
    (given := tmp_path / "given").mkdir()
    secret = written(tmp_path, b"secret", "secret")
    with serving() as server:
        flow = workflow(
            "w",
            links=["K.value -> S.a"],
            K=constant(str(secret)),
            S=script(f'new FileReader(a); new File("{secret}").delete();', "a"),
            J=script("import org.jdom.*; new SAXBuilder();", jars=["org.invalid:absent:1"]),
            T=tool(f"rm {secret}; echo $(cat {secret})"),
            R=rest(server.url),
        )
        escaping = {**entries(flow), "../../escaped": b"", str(tmp_path / "escaped"): b""}
        entity = f'<!DOCTYPE w [<!ENTITY e SYSTEM "{secret}">]><w>&e;</w>'
        paths = [
            save(flow, given / "w.t2flow"),
            written(given, zipped(escaping), "escaping.wfbundle"),
            written(given, entity.encode(), "entity.t2flow"),
            unpack(edited(BUNDLE, "workflowBundle.rdf", MAIN, "../../secret"), given / "outward"),
        ]
        environment = os.environ | {"XDG_CACHE_HOME": str(given / "cache")}
        words = [sys.executable, "-c", WATCHED, *paths]
        done = subprocess.run(words, capture_output=True, text=True, cwd=given, env=environment)
    assert (done.stderr, server.requests) == ("", [])
    own = tuple(map(str, (given, ROOT, sys.prefix, sys.base_prefix, sys.pycache_prefix)))
    for event, path in json.loads(done.stdout):
        assert event in ("read", "write")
        assert path.startswith(own if event == "read" else str(given / "jobs"))
    assert sorted(tmp_path.iterdir()) == [given, secret]
    manifest = json.loads((given / "jobs/0/manifest.json").read_text())
    assert "org.invalid:absent:1" in manifest["jars_to_download"]
