"""The public corpus is checked and translated. It is never run here."""

import json
import runpy
import sys

import pytest

import ppl
from tests.shared import CORPUS, needs_shared
from tests.support import command

pytestmark = needs_shared

INVALID = {
    "taverna-language/annotated2.2.t2flow",
    "taverna-language/clone-error.wfbundle",
    "taverna-language/dataflow_link_then_merge.t2flow",
    "taverna-language/example.wfbundle",
    "taverna-language/merge_then_dataflow_link.t2flow",
    "taverna-language/missing_merge.t2flow",
    "taverna-language/rdf-in-example-annotation.t2flow",
}
OFFLINE = {"beanshell", "constant", "nested", "rest", "spreadsheet", "tool", "xpath", "component"}


@pytest.fixture(scope="module")
def workflows():
    done = command("check", CORPUS, "--format", "json")
    assert (done.returncode, done.stderr) == (1, "")
    listed = json.loads(done.stdout)["workflows"]
    return {workflow["path"].removeprefix(f"{CORPUS}/"): workflow for workflow in listed}


def errors(workflow):
    return [d for d in workflow["diagnostics"] if d["severity"] == "error"]


def test_every_file_gets_a_verdict_with_its_reasons(workflows):
    assert len(workflows) == 296
    assert {name for name, w in workflows.items() if w["status"] == "invalid"} == INVALID
    for workflow in workflows.values():
        assert bool(errors(workflow)) == (workflow["status"] != "translatable")
        if workflow["status"] == "blocked":
            paths = {processor["path"] for processor in workflow["processors"]}
            assert {error["processor"] for error in errors(workflow)} <= paths


def test_an_offline_workflow_is_held_back_only_by_a_registry_or_ssh(workflows):
    offline = {
        name: {error["code"] for error in errors(workflow)}
        for name, workflow in workflows.items()
        if name not in INVALID
        and all(p["kind"] in OFFLINE or "splitter" in p["kind"] for p in workflow["processors"])
    }
    assert len(offline) == 168
    assert {name: codes for name, codes in offline.items() if codes} == {
        "scape/MatchboxHadoopApi.t2flow": {"tool-ssh"},
        "t2flow-parser/component_using_workflow.t2flow": {"component"},
        "taverna-language/component_simple.t2flow": {"component"},
    }


def test_every_translatable_workflow_renders_a_package_that_builds_the_same_job(
    workflows, tmp_path
):
    translatable = [name for name, w in workflows.items() if w["status"] == "translatable"]
    assert len(translatable) >= 140
    for number, name in enumerate(translatable):
        report = ppl.check(CORPUS / name)
        assert "Plan: " in ppl.explain(CORPUS / name)
        if report.needs.jars:
            continue
        package = ppl.translate(CORPUS / name, tmp_path / str(number))
        with pytest.MonkeyPatch.context() as patch:
            patch.syspath_prepend(package)
            job = runpy.run_path(package / "job.py")["job"]
            del sys.modules["steps"]
        assert job == report.job, name
