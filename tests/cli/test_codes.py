"""The source, the table of titles and the manual have the same diagnostic codes."""

import ast
import re

from ppl.checking.codes import CLUSTER_ONLY, TITLES
from tests.shared import ROOT

MAKERS = {"Diagnostic", "DepthError", "warn", "blocked", "invalid"}


def ends_a_sentence(node):
    last = node.values[-1] if isinstance(node, ast.JoinedStr) else node
    return isinstance(last, ast.Constant) and str(last.value).endswith(".")


def first_argument(node):
    """Of a call that makes a diagnostic, or of a tuple that holds such a call's arguments."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [code, *_]) if name in MAKERS:
            return code
        case ast.keyword("code", code):
            return code
        case ast.Tuple([code, reason, *_]) if ends_a_sentence(reason):
            return code


def test_the_titles_are_those_of_the_codes_in_the_source():
    files = [
        *ROOT.glob("ppl/checking/*.py"),
        *ROOT.glob("ppl/taverna/**/*.py"),
    ]
    found = (first_argument(n) for file in files for n in ast.walk(ast.parse(file.read_bytes())))
    texts = {str(code.value) for code in found if isinstance(code, ast.Constant)}
    assert {text for text in texts if re.fullmatch(r"[a-z][a-z0-9-]+", text)} == set(TITLES)
    assert set(TITLES) >= CLUSTER_ONLY


def test_the_manual_lists_each_code_once():
    page = (ROOT / "docs/diagnostics.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"^\| `([\w-]+)` \|", page, re.M)) == sorted(TITLES)
