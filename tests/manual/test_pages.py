"""Follows the links of each page, and runs its examples, in order and in one folder."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.shared import ROOT, SAMPLES

PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
BLOCK = re.compile(r"^```(python|pycon|console|sh)\n(.*?)^```", re.S | re.M)
# Elsewhere, `sh` blocks need a cluster or the reader's own files.
SHELL_PAGES = "check.md", "explain.md", "web.md"
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$).*\n)*)", re.M)


def run_commands(text):
    for command, expected in COMMAND.findall(text):
        done = subprocess.run(command, shell=True, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert doctest.OutputChecker().check_output(expected, done.stdout, doctest.ELLIPSIS), (
            command
        )


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading).replace(" ", "-").lower() for heading in headings}


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", BLOCK.sub("", page.read_text())):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(re.findall(r"\(docs/(\w+\.md)", PAGES["README.md"].read_text())) == set(PAGES) - {
        "README.md"
    }


@pytest.mark.parametrize(
    "page",
    [
        name
        for name, page in PAGES.items()
        if name in SHELL_PAGES or re.search("```(pycon|console)", page.read_text())
    ],
)
def test_the_examples_give_what_the_page_says(page, tmp_path, monkeypatch):
    (tmp_path / SAMPLES.name).symlink_to(SAMPLES)
    (tmp_path / "LICENSE").symlink_to(ROOT / "LICENSE")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names, runner = {"__name__": "__main__"}, doctest.DocTestRunner(verbose=False)
    for kind, text in BLOCK.findall(PAGES[page].read_text()):
        if kind == "sh" and page in SHELL_PAGES:
            done = subprocess.run(["sh", "-ec", text], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
        elif kind == "python":
            Path(text.splitlines()[0].removeprefix("# ")).write_text(text)
        elif kind == "console":
            run_commands(text)
        elif kind == "pycon":
            examples = doctest.DocTestParser().get_doctest(text, names, page, page, 0)
            assert runner.run(examples, clear_globs=False).failed == 0
            names = examples.globs
