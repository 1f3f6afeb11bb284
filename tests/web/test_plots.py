import math
import sys
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from ppl.runtime.errors import UsageError
from ppl.runtime.plots import check_plot, figure, plot
from ppl.runtime.values import Error
from tests.support import command


def chart(records):
    (axes,) = figure({"result": records}).axes
    return axes


def bars(axes):
    names = [label.get_text() for label in axes.get_yticklabels()]
    return list(zip(names, [bar.get_width() for bar in axes.patches], strict=True))


def test_numeric_keys_give_a_line_in_key_order():
    (line,) = chart([(10, 1), (2, 3.5), (3, 2)]).lines
    assert line.get_linestyle() == "-"
    assert line.get_xydata().tolist() == [[2, 3.5], [3, 2], [10, 1]]


def test_counts_with_gaps_are_not_connected():
    axes = chart([(76, 30), (100, 500), (101, 2)])
    assert axes.lines[0].get_linestyle() == "None"
    assert axes.collections[0].get_segments()[1].tolist() == [[100, 0], [100, 500]]


def test_shares_of_a_few_samples_leave_no_false_gaps():
    assert set(chart([n / 36 for n in range(37)]).patches[0].get_data().values) == {1}


def test_repeated_keys_are_not_connected():
    assert chart([(1, 1), (1, 2), (2, 2)]).lines[0].get_linestyle() == "None"


def test_keys_that_end_in_a_number_give_a_line_for_each_name():
    axes = chart([((name, at), at) for name in ("chr1", "_x") for at in range(3)])
    assert [text.get_text() for text in axes.get_legend().texts] == ["chr1", "_x"]


def test_a_few_names_give_bars():
    assert bars(chart([("a", 2), (("b", "c"), -1)])) == [("a", 2), ("b, c", -1)]


@settings(max_examples=15)
@given(st.lists(st.floats(-1e300, 1e300) | st.integers(0, 9), min_size=31, max_size=40))
def test_a_histogram_holds_every_value(values):
    assert chart(values).patches[0].get_data().values.sum() == len(values)


def test_many_names_give_a_histogram():
    axes = chart([(f"word{n}", 5000 // n) for n in range(1, 5000)])
    assert (axes.patches[0].get_data().values.sum(), axes.get_xscale()) == (4999, "log")


def test_a_workflows_numeric_text_keeps_its_indexes_and_says_what_is_missing():
    axes = chart([["1", " 2.5\n"], [Error("failed"), "1e3", "NaN"]])
    assert bars(axes) == [("[0, 0]", 1), ("[0, 1]", 2.5), ("[1, 1]", 1000)]
    assert "2 missing" in axes.get_title("left")


def test_each_numeric_port_and_field_gets_a_chart(tmp_path):
    outputs = {"n": "3", "text": ["1", "x"], "file": tmp_path, "rows": [{"a": 1, "b": "x"}]}
    assert [axes.get_title("left") for axes in figure(outputs).axes] == ["n", "rows: a"]


@pytest.mark.parametrize("records", [[], ["1_000"], [True], [("a", "b")], [math.nan], [b"1"]])
def test_refuses_what_is_not_numeric(records, tmp_path):
    with pytest.raises(UsageError, match=r"nothing to plot: no output \(result\)"):
        plot({"result": records}, tmp_path / "p.png")
    assert not list(tmp_path.iterdir())


def test_the_suffix_chooses_the_format_and_text_stays_text(tmp_path):
    for name in ("p.PNG", "p.pdf", "new/p.svg"):
        plot({"result": [("$\\x^{$ <a>\0", 1)]}, tmp_path / name)
    with Image.open(tmp_path / "p.PNG") as image:
        assert image.format == "PNG"
    assert (tmp_path / "p.pdf").read_bytes().startswith(b"%PDF")
    assert "$\\x^{$ <a>" in "".join(ElementTree.parse(tmp_path / "new/p.svg").getroot().itertext())


def test_refuses_early_what_cannot_work(tmp_path, monkeypatch):
    (tmp_path / "folder.png").mkdir()
    (tmp_path / "file").touch()
    for name, cause in [
        ("p.jpg", "must end in"),
        ("folder.png", "a folder"),
        ("file/p.png", "not a folder"),
    ]:
        with pytest.raises(UsageError, match=cause):
            check_plot(tmp_path / name)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(UsageError, match=r"ppl-translator\[plot\]"):
        check_plot(tmp_path / "p.png")


def test_the_run_command_plots(tmp_path):
    (tmp_path / "words").write_text("owl wren owl")
    words = "run", "sample_workflows/word_count.py", "-i", f"data={tmp_path / 'words'}"
    done = command(*words, "--plot", tmp_path / "p.svg")
    assert done.returncode == 0, done.stderr
    assert ">wren<" in (tmp_path / "p.svg").read_text()
