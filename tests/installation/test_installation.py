"""Installs the project as users do, outside the checkout, and runs its main job there."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.shared import ROOT, SAMPLES

pytestmark = pytest.mark.xdist_group("installation")


def uv(*words):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, words)], check=True)


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--out-dir", folder, ROOT)
    return {
        "wheel": next(folder.glob("*.whl")),
        "sdist": next(folder.glob("*.tar.gz")),
        "git": f"git+{ROOT.as_uri()}",
    }


@pytest.mark.parametrize("source", ["wheel", "sdist", pytest.param("git", marks=pytest.mark.whole)])
def test_the_base_install_does_the_main_job_without_java(sources, source, tmp_path):
    programs = tmp_path / "my env é" / "bin"
    uv("venv", "--python", sys.executable, programs.parent)
    uv("pip", "install", "--python", programs / "python", sources[source])
    shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True)

    def start(*words):
        command = [programs / "python", *words]
        environment = {"PATH": str(programs), "HOME": str(tmp_path)}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    def printed(*words):
        done = start(*words)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def ppl(*words):
        return printed("-m", "ppl", *words)

    lines = "--input-lines", "Input=lines.txt"
    expected = {"Output": ["workbench", "testbench", "parkbench", "sidebench"]}
    assert json.loads(ppl("run", "demonstration.t2flow", *lines)) == expected
    assert "translatable" in ppl("check", "demonstration.wfbundle")
    assert "First_word" in ppl("explain", "demonstration.t2flow", "--format", "html")
    for target in ("spark", "mapreduce", "pig"):
        ppl("translate", "demonstration.wfbundle", "--target", target, "--out", target)
    assert json.loads(ppl("run", "pig", "--engine", "local", *lines)) == expected
    assert ["at", 2] in json.loads(ppl("run", "word_count.py", "-i", "data=lines.txt"))["result"]

    lacking = start("-m", "ppl", "run", "demonstration.t2flow", *lines, "--engine", "spark")
    assert lacking.returncode == 2
    assert "[spark]" in lacking.stderr
    assert "Traceback" not in lacking.stderr
    lacking = start("-m", "ppl", "run", "read_length.py", "-i", "data=lines.txt", "--out", "new")
    assert (lacking.returncode, (tmp_path / "new").exists()) == (2, False)
    assert "[bio]" in lacking.stderr
    assert subprocess.check_output([programs / "ppl", "--version"]).startswith(b"ppl ")
