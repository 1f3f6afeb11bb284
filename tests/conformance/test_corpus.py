"""The public corpus is checked and translated. It is never run here."""

import json
import runpy
import sys

import pytest

import ppl
from ppl.api import Prepared
from ppl.explaining import dot, text
from ppl.explaining.subject import Subject
from tests.shared import CORPUS, needs_shared
from tests.support import command

pytestmark = needs_shared

INVALID = {
    # Taverna's validation refuses unlinked ports and empty workflows.
    "taverna-language/annotated2.2.t2flow": "unlinked-port",
    "taverna-language/clone-error.wfbundle": "unlinked-port",
    "taverna-language/rdf-in-example-annotation.t2flow": "empty-workflow",
    # Made to be invalid, for Taverna's own tests.
    "taverna-language/dataflow_link_then_merge.t2flow": "missing-merge",
    "taverna-language/merge_then_dataflow_link.t2flow": "missing-merge",
    "taverna-language/missing_merge.t2flow": "missing-merge",
}
OFFLINE = {"beanshell", "constant", "nested", "rest", "spreadsheet", "tool", "xpath", "component"}
NEED_A_STAND_IN = {
    *("wsdl", "soaplab", "biomart", "biomoby", "rshell"),
    *("interaction", "apiconsumer", "plug-in", "component"),
}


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
    invalid = {name: w for name, w in workflows.items() if w["status"] == "invalid"}
    assert {name: errors(w)[0]["code"] for name, w in invalid.items()} == INVALID
    for workflow in workflows.values():
        assert bool(errors(workflow)) == (workflow["status"] != "translatable")
        if workflow["status"] == "blocked":
            paths = {processor["path"] for processor in workflow["processors"]}
            assert {error["processor"] for error in errors(workflow)} <= paths
        stopped = {error["processor"] for error in errors(workflow)}
        assert {
            p["path"] for p in workflow["processors"] if p["kind"] in NEED_A_STAND_IN
        } <= stopped
        assert all(error["line"] for error in errors(workflow))
        assert "fault in ppl" not in json.dumps(workflow)


def test_a_stand_in_for_each_named_processor_cures_every_blocked_workflow(workflows, tmp_path):
    for name in (name for name, w in workflows.items() if w["status"] == "blocked"):
        recording = {error["processor"]: [] for error in errors(workflows[name])}
        (replay := tmp_path / "replay.json").write_text(json.dumps(recording))
        assert ppl.check(CORPUS / name, replay=replay).job.stages, name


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
        subject = Subject.of_workflow(report, None)
        assert "Plan: " in text.render(subject)
        assert "Fused plan" in dot.render(subject)
        package = ppl.translate(Prepared(report.job, name, (), ()), tmp_path / str(number))
        with pytest.MonkeyPatch.context() as patch:
            patch.syspath_prepend(package)
            job = runpy.run_path(package / "job.py")["job"]
            del sys.modules["steps"]
        assert job == report.job, name
