import os
import subprocess

import pytest
from lxml import etree

import ppl
from ppl.explaining import svg
from tests.explain.examples import LENGTHS, NAMES, ODD, ODD_NAMES
from tests.shared import ROOT, SAMPLES
from tests.support import command
from tools.authoring import activity, nested, save, script, workflow


def texts(picture):
    return [text.text.strip() for text in etree.fromstring(picture).iter("{*}text")]


def drawn(path, **options):
    return texts(ppl.explain(path, format="svg", **options))


def test_the_picture_in_the_manual_is_current():
    shown = drawn(SAMPLES / "demonstration.t2flow")
    assert {"First_word", "beanshell · column mode", "1 stage, no shuffle"} <= set(shown)
    assert sorted(texts((ROOT / "docs/images/demonstration.svg").read_bytes())) == sorted(shown)


def test_names_stay_text_for_both_graphvizes_and_in_any_locale(tmp_path):
    path = save(ODD_NAMES, tmp_path / "w.t2flow")
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    source, own = (command("explain", path, "--format", f, env=ascii_only) for f in ("dot", "svg"))
    other = subprocess.run(["dot", "-Tsvg"], input=source.stdout.encode(), capture_output=True)
    assert (other.stderr, own.stderr) == (b"", "")
    expected = {ODD[7:], "<b>\\G [[]]", '"]]>\\n\\"', "merge", "beanshell · column mode"}
    assert expected <= set(texts(own.stdout))
    assert expected <= set(texts(other.stdout))


def test_a_pipeline():
    shown = drawn(SAMPLES / "word_count.py")
    assert {"load with Text", "count", "2 stages, 1 shuffle", "parallel, after a shuffle"} <= set(
        shown
    )


def test_a_blocked_workflow_has_a_graph_but_no_plan(tmp_path):
    shown = drawn(save(workflow("w", P=activity("Unknown", "<bean/>")), tmp_path / "w.t2flow"))
    assert shown == ["P", "plug-in", "Workflow", "1 processor"]


def test_a_run_with_its_workflow_and_on_its_own(tmp_path):
    path, out = save(LENGTHS, tmp_path / "w.t2flow"), tmp_path / "out"
    ppl.run(path, NAMES, out=out)
    assert "3 invocations, 1 failed" in drawn(path, run=out)
    assert "3 invocations, 1 failed" in drawn(out)
    assert "Output sizes: 2 values, 1 error" in command("explain", out).stdout
    with pytest.raises(ppl.UsageError, match="is not of this workflow"):
        ppl.explain(SAMPLES / "dot.t2flow", run=out)
    (out / "run.json").write_text('{"version": 1, "outputs": 3}')
    with pytest.raises(ppl.UsageError, match="is damaged"):
        ppl.explain(out)
    (out / "run.json").unlink()
    with pytest.raises(ppl.UsageError, match="no finished run"):
        ppl.explain(out)


def test_too_many_nested_processors_stay_closed(tmp_path):
    inner = workflow("inner", **{f"Inner{number}": script("") for number in range(200)})
    source = ppl.explain(
        save(workflow("w", A=nested(inner), B=nested(inner)), tmp_path / "w.t2flow"), format="dot"
    )
    assert "<b>A</b>" in source
    assert "<b>Inner0</b>" not in source


@pytest.mark.parametrize(("limit", "value"), [("_MOST_LINES", 5), ("_SECONDS", 0)])
def test_a_page_does_without_a_picture_that_is_too_large(monkeypatch, limit, value):
    monkeypatch.setattr(svg, limit, value)
    with pytest.raises(ppl.UsageError, match="--format dot"):
        drawn(SAMPLES / "dot.t2flow")
    page = ppl.explain(SAMPLES / "dot.t2flow", format="html")
    assert "There is no picture" in page
    assert "Column formula" in page


def test_a_module_in_the_current_folder_is_not_imported(tmp_path, monkeypatch):
    (tmp_path / "pygraphviz.py").write_text("raise SystemExit(9)")
    monkeypatch.chdir(tmp_path)
    assert "Workflow" in drawn(SAMPLES / "dot.t2flow")
