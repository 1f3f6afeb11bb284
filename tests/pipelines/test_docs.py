"""Runs the examples of the pages on pipelines, in order and in one folder."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.shared import ROOT, SAMPLES

BLOCK = re.compile(r"^```(python|pycon|console)\n(.*?)^```", re.S | re.M)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$).*\n)*)", re.M)


def run_commands(text):
    for command, expected in COMMAND.findall(text):
        done = subprocess.run(command, shell=True, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert doctest.OutputChecker().check_output(expected, done.stdout, doctest.ELLIPSIS), (
            command
        )


@pytest.mark.parametrize("page", ["pipelines.md", "web.md"])
def test_the_examples_give_what_the_page_says(page, tmp_path, monkeypatch):
    (tmp_path / SAMPLES.name).symlink_to(SAMPLES)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names, runner = {"__name__": "__main__"}, doctest.DocTestRunner(verbose=False)
    for kind, text in BLOCK.findall((ROOT / "docs" / page).read_text()):
        if kind == "python":
            Path(text.splitlines()[0].removeprefix("# ")).write_text(text)
        elif kind == "console":
            run_commands(text)
        else:
            examples = doctest.DocTestParser().get_doctest(text, names, page, page, 0)
            assert runner.run(examples, clear_globs=False).failed == 0
            names = examples.globs
    assert runner.tries
