"""The hook, and the examples in docs/check.md, as their own tools read them."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.shared import ROOT
from tests.support import command
from tools.authoring import rest, save, tool, workflow

PAGE = (ROOT / "docs/check.md").read_text(encoding="utf-8")
EXAMPLES = dict(re.findall(r"```yaml\n# (\S+)\n(.*?)```", PAGE, re.S))


def module(*words, **options):
    return subprocess.run([sys.executable, "-m", *words], capture_output=True, text=True, **options)


@pytest.mark.parametrize(
    ("name", "schema"),
    [(".github/workflows/ppl.yml", "github-workflows"), (".gitlab-ci.yml", "gitlab-ci")],
)
def test_a_job_is_valid_and_its_commands_pass(tmp_path, name, schema):
    (tmp_path / "job.yml").write_text(EXAMPLES[name])
    done = module("check_jsonschema", "--builtin-schema", schema, tmp_path / "job.yml")
    assert done.returncode == 0, done.stdout
    save(workflow("w", R=rest("http://service.invalid/")), tmp_path / "w.t2flow")
    checks = re.findall(r"(?:run:|-) ppl (check [^>\n]*)", EXAMPLES[name])
    assert {command(*shlex.split(words), cwd=tmp_path).returncode for words in checks} == {0}


def test_the_hook_stops_a_bad_workflow(tmp_path):
    manifest, config = ROOT / ".pre-commit-hooks.yaml", tmp_path / ".pre-commit-config.yaml"
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "PRE_COMMIT_HOME": str(tmp_path / ".cache")}

    def pre_commit(*words):
        return module("pre_commit", *words, cwd=tmp_path, env=environment)

    config.write_text(EXAMPLES[config.name])
    assert pre_commit("validate-config", config).returncode == 0
    assert pre_commit("validate-manifest", manifest).returncode == 0
    (hook,) = yaml.safe_load(manifest.read_text())
    assert f"id: {hook['id']}" in EXAMPLES[config.name]
    # The ppl under test is used, instead of a second installation.
    local = {"repo": "local", "hooks": [hook | {"language": "system"}]}
    config.write_text(yaml.safe_dump({"repos": [local]}))
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    save(workflow("w", T=tool("true")), tmp_path / "good.t2flow")
    save(workflow("w"), tmp_path / "bad one.T2FLOW")
    (tmp_path / "pipeline.py").write_text("raise SystemExit(9)")
    assert pre_commit("run", "--files", "good.t2flow", "pipeline.py").returncode == 0
    done = pre_commit("run", "--files", "good.t2flow", "bad one.T2FLOW")
    assert (done.returncode, "error[empty-workflow]" in done.stdout) == (1, True)
