import json
import subprocess
import sys
from dataclasses import replace

import pytest

from ppl.runtime.activities.base import Port
from ppl.taverna.model import End, Link
from tests.semantics.scripts import PAIR, SAME
from tests.shared import SAMPLES
from tests.support import checked, command, outputs
from tools.authoring import cross, dot, nested, rest, save, tool, workflow

SIMPLE = workflow("simple", "a", ["a -> P.a", "P.out -> out"], P=SAME.step)


def with_step(**changes):
    return replace(SIMPLE, steps={"P": replace(SIMPLE.steps["P"], **changes)})


def around(inner, outputs="out", links=("a -> N.a", "N.out -> out")):
    return workflow("outer", "a", links, N=nested(inner, outputs))


@pytest.mark.parametrize(
    ("flow", "code", "processor"),
    [
        (replace(SIMPLE, links=SIMPLE.links[1:]), "unlinked-port", "P"),
        (replace(SIMPLE, links=SIMPLE.links[:1]), "unlinked-port", None),
        (replace(SIMPLE, links=SIMPLE.links + SIMPLE.links[:1]), "missing-merge", "P"),
        (
            replace(SIMPLE, links=(Link(End("Q", "x"), End("P", "a")), SIMPLE.links[1])),
            "dangling-link",
            "P",
        ),
        (replace(SIMPLE, controls=(("P", "P"),)), "cycle", "P"),
        (replace(SIMPLE, controls=(("Q", "P"),)), "dangling-link", None),
        (replace(SIMPLE, inputs=SIMPLE.inputs * 2), "duplicate-name", None),
        (with_step(strategies=()), "strategy", "P"),
        (with_step(strategies=(cross("a:0", "b:0"),)), "strategy", "P"),
        (with_step(strategies=(cross("a:0", dot()),)), "strategy", "P"),
        (replace(with_step(strategies=(cross("a:1"),)), inputs=(Port("a", 1),)), "strategy", "P"),
        (workflow("w", "a b:1", ["a, b => out"]), "merge-depths", None),
        (workflow("w"), "empty-workflow", None),
        (around(with_step(strategies=())), "strategy", "N/P"),
    ],
)
def test_an_invalid_workflow_has_one_diagnostic_with_its_place(flow, code, processor):
    report = checked(flow)
    assert report.status == "invalid"
    assert [(d.code, d.processor) for d in report.diagnostics] == [(code, processor)]
    assert report.diagnostics[0].position.line


@pytest.mark.parametrize(
    ("flow", "code", "processor"),
    [
        (with_step(activities=()), "no-activity", "P"),
        (with_step(outputs=(Port("out", 1),)), "port-map", "P"),
        (around(SIMPLE, "out:1"), "port-map", "N"),
        (around(SIMPLE, links=["N.out -> out"]), "unfed-input", "N"),
    ],
)
def test_what_taverna_starts_but_cannot_finish_is_cured_by_a_stand_in(
    tmp_path, flow, code, processor
):
    report = checked(flow)
    assert report.status == "blocked"
    assert [(d.code, d.processor) for d in report.diagnostics] == [(code, processor)]
    value = '["x"]' if flow.steps[processor].outputs[0].depth else '"x"'
    overrides = tmp_path / "overrides.toml"
    overrides.write_text(f"[processors.{processor}]\nconstants = {{ out = {value} }}")
    assert checked(flow, overrides=overrides).status == "translatable"


def test_a_strategy_may_disagree_with_its_port_where_nothing_iterates():
    assert outputs(with_step(strategies=(cross("a:1"),)), a="x") == outputs(SIMPLE, a="x")


def test_json_has_the_documented_keys(tmp_path):
    inner = workflow("inner", "a", ["a -> P.a", "a -> P.b", "P.out -> out"], P=PAIR.step)
    path = save(around(inner), tmp_path / "w.t2flow")
    done = command("check", tmp_path, "--format", "json")
    assert done.returncode == 0
    assert json.loads(done.stdout) == {
        "workflows": [
            {
                "path": str(path),
                "status": "translatable",
                "targets": {
                    target: {"status": "translatable", "warnings": []}
                    for target in ("local", "spark", "mapreduce", "pig")
                },
                "processors": [
                    {"path": "N", "kind": "nested"},
                    {"path": "N/P", "kind": "beanshell", "mode": "column"},
                ],
                "diagnostics": [],
                "accepted": 0,
            }
        ],
        "causes": [],
    }


def test_warnings_fail_only_under_strict(tmp_path):
    flow = workflow("w", links=["R.responseBody -> out"], R=rest("http://service.invalid/"))
    path = save(flow, tmp_path / "w.t2flow")
    assert [command("check", path, *strict).returncode for strict in ([], ["--strict"])] == [0, 1]


@pytest.mark.parametrize(
    ("source", "status", "code"),
    [
        ("import no_such_library", "blocked", "missing-library"),
        ("1 / 0", "invalid", "pipeline"),
        ("def", "invalid", "pipeline"),
    ],
)
def test_a_pipeline_that_does_not_load_has_its_line(tmp_path, source, status, code):
    (path := tmp_path / "p.py").write_text(f"print('noise')\n{source}\n")
    (verdict,) = json.loads(command("check", path, "--format", "json").stdout)["workflows"]
    assert verdict["status"] == status
    assert [(d["code"], d["line"]) for d in verdict["diagnostics"]] == [(code, 2)]


def test_checking_loads_no_slow_library():
    program = "import ppl, sys; ppl.check(sys.argv[1]); print(*sys.modules)"
    words = [sys.executable, "-c", program, SAMPLES / "demonstration.t2flow"]
    loaded = subprocess.run(words, capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "pyarrow", "rdflib", "jinja2", "jpype", "pyspark"} & set(loaded)
    assert not {"ppl.taverna.services.tool", "ppl.taverna.services.xpath"} & set(loaded)


def test_doctor_names_what_is_missing(tmp_path):
    flow = workflow("w", T=tool("ls | no-such-program-here -x"))
    done = command("doctor", save(flow, tmp_path / "w.t2flow"))
    assert done.returncode == 1
    statuses = {line[8:].partition(":")[0]: line[:8].strip() for line in done.stdout.splitlines()}
    assert (statuses["program ls"], statuses["program no-such-program-here"]) == ("ok", "missing")
    assert command("doctor").returncode == 0
