import json

import pytest

from tests.support import command
from tools.authoring import rest, save, tool, workflow

CALL = rest("http://service.invalid/")


def status(*words, **options):
    return command("check", "--strict", *words, **options).returncode


def test_only_new_warnings_fail(tmp_path):
    (flows := tmp_path / "flows").mkdir()
    path, known = save(workflow("w", R=CALL), flows / "w.t2flow"), tmp_path / "known.json"
    assert status("flows", "--write-baseline", "known.json", cwd=tmp_path) == 0
    # Its line has moved, and the check starts in another folder.
    save(workflow("w", T=tool("true"), R=CALL), path)
    assert status(path, "--baseline", known) == 0
    save(workflow("w", R=CALL.having(failover=[CALL]), New=CALL), path)
    done = command("check", path, "--strict", "--baseline", known, "--format", "json")
    (verdict,) = json.loads(done.stdout)["workflows"]
    assert (done.returncode, verdict["accepted"]) == (1, 1)
    assert sorted(d["processor"] for d in verdict["diagnostics"]) == ["New", "R"]


def test_writing_keeps_what_was_not_checked(tmp_path):
    flow, known = workflow("w", T=tool("hadoop jar job.jar")), tmp_path / "known.json"
    first, second = save(flow, tmp_path / "a.t2flow"), save(flow, tmp_path / "b.t2flow")
    status(first, second, "--write-baseline", known)
    status(first, "--target", "local", "--write-baseline", known)
    assert [w["path"] for w in json.loads(known.read_text())["warnings"]] == [
        "a.t2flow",
        "b.t2flow",
    ]


def test_a_code_can_be_ignored_but_no_error(tmp_path):
    assert status(save(workflow("w", R=CALL), tmp_path / "w.t2flow"), "--ignore=rest-service") == 0
    assert status(save(workflow("w"), tmp_path / "w.t2flow"), "--ignore=empty-workflow") == 1


@pytest.mark.parametrize("content", ["precious", "[]", '{"version": 2, "warnings": []}'])
def test_another_file_is_not_overwritten(tmp_path, content):
    (other := tmp_path / "other").write_text(content)
    path = save(workflow("w", R=CALL), tmp_path / "w.t2flow")
    done = command("check", path, "--write-baseline", other)
    assert (done.returncode, other.read_text()) == (2, content)
    assert str(other) in done.stderr
