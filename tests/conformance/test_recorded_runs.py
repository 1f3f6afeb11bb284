import json

import pytest

import ppl
from tests.conformance.recorded import NAMES, RUNS, expected, load, values, workflow_of
from tests.shared import needs_shared
from tests.support import plain

pytestmark = needs_shared


def outputs(name, replay):
    result = ppl.run(workflow_of(name), values(load(name, "inputs")), replay=replay)
    assert not [f for f in result.failures if "replay file has no" in f["reason"]]
    return plain(result.outputs)


@pytest.mark.parametrize("name", NAMES)
def test_gives_tavernas_outputs(name):
    assert outputs(name, RUNS / name / "replay.json") == expected(name)


def splitters(name):
    report = ppl.check(workflow_of(name))
    return {node.path for node in report.nodes if "splitter" in node.kind}


@pytest.mark.parametrize("name", [n for n in NAMES if RUNS.is_dir() and splitters(n)] or ["none"])
def test_gives_the_same_when_its_xml_splitters_are_executed(name, tmp_path):
    executed = splitters(name)
    replay = {path: calls for path, calls in load(name, "replay").items() if path not in executed}
    (tmp_path / "replay.json").write_text(json.dumps(replay))
    assert outputs(name, tmp_path / "replay.json") == expected(name)
