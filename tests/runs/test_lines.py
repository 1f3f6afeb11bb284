"""--input-lines, and the formats that outputs are written in."""

import bz2
import gzip
import lzma
from dataclasses import replace

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ppl import Lines, RunError, UsageError
from ppl.runtime.data.lines import TextRange
from ppl.runtime.sizes import Sizes
from tests.semantics.scripts import PICKY, PIECES
from tests.support import TINY, E, checked, json_lines, parts, plain, run
from tools.authoring import script, workflow

COPY = workflow("copy", "a:1", ["a -> out"])
MARK = workflow("mark", "a", ["a -> P.a", "P.out -> out"], P=PICKY.step)


def lines_of(location, flow=COPY, **options):
    return run(flow, {"a": Lines(location)}, **options).outputs["out"]


def expected_lines(text):
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
    return lines if lines[-1] else lines[:-1]


@settings(max_examples=150)
@given(st.text("ab é😀\n\r\ufeff\0", max_size=30), st.integers(1, 12), st.sampled_from([1, 1500]))
def test_each_line_is_read_once_at_every_range_size(tmp_path_factory, text, size, repeats):
    path = tmp_path_factory.mktemp("lines") / "a.txt"
    path.write_bytes(data := (text * repeats).encode())
    step = size * repeats * (3 if repeats > 1 else 1)
    blocks = [
        TextRange(str(path), at, min(at + step, len(data))).read()
        for at in range(0, len(data), step)
    ]
    assert [line for block in blocks for line in block.lines().values] == expected_lines(
        text * repeats
    )
    assert [block.count() for block in blocks] == [block.lines().size for block in blocks]


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("sizes", [Sizes(), TINY])
def test_compression_is_found_by_content_and_every_member_is_read(tmp_path, compress, sizes):
    first, second = "\ufeffa\r\n\r\nb\rc\n" + "é" * 50, "d\n\nlast"
    (tmp_path / "a.txt").write_bytes(compress(first.encode()) + compress(second.encode()))
    assert lines_of(tmp_path / "a.txt", sizes=sizes) == [
        "a",
        "",
        "b\rc",
        "é" * 50 + "d",
        "",
        "last",
    ]


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_cut_off_file_breaks_the_run(tmp_path, compress):
    (tmp_path / "a").write_bytes(compress(b"line\n" * 1000)[:-6])
    with pytest.raises(RunError, match="is damaged"):
        lines_of(tmp_path / "a")


def test_files_are_read_in_name_order_whatever_their_names(tmp_path):
    folder = tmp_path / "in, put [1]"
    (folder / "sub").mkdir(parents=True)
    for name in ["b", "_a", "sub/c", ".hidden", "A é"]:
        (folder / name).write_text(name)
    (folder / "empty").touch()
    assert lines_of(folder) == ["A é", "_a", "b", "sub/c"]
    assert lines_of(f"file://{tmp_path}/*/[_b]*") == ["_a", "b"]
    assert lines_of(f"{tmp_path}/*/[_b]*") == ["_a", "b"]
    with pytest.raises(UsageError, match="no file found"):
        lines_of(f"{tmp_path}/*.none")


@pytest.mark.parametrize("format", ["jsonl", "lines"])
def test_invalid_utf8_names_the_byte_and_leaves_no_output(tmp_path, format):
    (tmp_path / "a").write_bytes(b"fine\n" * 30 + b"caf\xe9\n")
    with pytest.raises(RunError, match="not valid UTF-8 at byte 153"):
        run(MARK, {"a": Lines(tmp_path / "a")}, out=tmp_path / "out", format=format, sizes=TINY)
    assert [entry.name for entry in (tmp_path / "out").iterdir()] == [".work"]


@pytest.mark.parametrize(
    ("ports", "others", "expected"),
    [
        ("a:2", {}, [["p", "q"]]),
        ("a:3", {}, [[["p", "q"]]]),
        ("a:1 b", {"b": [*"12"]}, [["p", "q"]] * 2),
    ],
)
def test_lines_are_wrapped_or_given_whole_where_the_port_asks(tmp_path, ports, others, expected):
    (tmp_path / "a").write_text("p\nq\n")
    flow = workflow("w", ports, ["a -> out"])
    assert run(flow, {"a": Lines(tmp_path / "a"), **others}).outputs == {"out": expected}


@pytest.mark.parametrize("sizes", [Sizes(), TINY, replace(TINY, batch_bytes=9000, batch_rows=900)])
def test_the_lines_format_keeps_order_and_reports_what_it_leaves_out(tmp_path, sizes):
    items = [f"x{n}" if n % 7 == 3 else f"é{n}" for n in range(60 if sizes == TINY else 6000)]
    (tmp_path / "a").write_text("\n".join(items))
    out = tmp_path / "out"
    result = run(MARK, {"a": Lines(tmp_path / "a")}, out=out, format="lines", sizes=sizes)
    assert parts(out, "out").decode() == "".join(f"{i}!\n" for i in items if i[0] != "x")
    failures = json_lines((out / "failures.jsonl").read_bytes())
    assert [(f["index"], f["inputs"]) for f in failures] == [
        ([n], {"a": item}) for n, item in enumerate(items) if item[0] == "x"
    ]
    assert result.report["inputs"]["a"]["items"] == len(items)
    assert f"output 'out' holds {len(failures)} error(s), which were left out" in result.notes
    assert result.exit_status == 1


def test_large_text_whose_lines_become_lists_is_written_as_lines(tmp_path):
    links = ["a -> Split.a", "Split.out -> Each.a", "Each.out -> out"]
    flow = workflow("w", "a:1", links, Split=PIECES.step, Each=PICKY.step)
    (tmp_path / "a").write_text("".join(f"-p{n}-q{n}\nnone\n" for n in range(20)))
    run(flow, {"a": Lines(tmp_path / "a")}, out=tmp_path / "out", format="lines", sizes=TINY)
    assert parts(tmp_path / "out", "out").decode() == "".join(f"p{n}!\nq{n}!\n" for n in range(20))


@pytest.mark.parametrize("count", [1, 1000])
@pytest.mark.parametrize("bad", ["a\nb", "a\r", b"\xff\n"])
def test_the_lines_format_refuses_a_line_break_and_loses_nothing(tmp_path, bad, count):
    inputs = {"a": ["fine"] * count + [bad]}
    with pytest.raises(RunError, match="holds a line break"):
        run(COPY, inputs, out=tmp_path, format="lines")
    assert run(COPY, inputs, out=tmp_path, resume=True).outputs == {"out": inputs["a"]}


LEAVES = st.text() | st.just("\ud83d") | st.just(b"\xff\x00") | st.just(E)


@settings(max_examples=60)
@given(st.lists(st.lists(LEAVES, max_size=3) | st.just(E), max_size=4), st.sampled_from([1, 300]))
def test_jsonl_is_lossless(value, repeats):
    job = checked(workflow("copy", "a:2", ["a -> out"])).job
    sizes = TINY if repeats == 1 else Sizes()
    assert plain(run(job, {"a": value * repeats}, sizes=sizes).outputs) == {"out": value * repeats}


MIXED = workflow("w", "a:2 b", ["a -> out", "b -> single"])
MIXED_INPUTS = {"a": [["t\n", b"\xff", E], [], E], "b": E}


def test_jsonl_rows(tmp_path):
    run(MIXED, MIXED_INPUTS, out=tmp_path)
    assert json_lines(parts(tmp_path, "out")) == [
        {"index": [0, 0], "value": "t\n"},
        {"index": [0, 1], "value": {"base64": "/w=="}},
        {"index": [0, 2], "value": {"error": ""}},
        {"index": [1], "value": []},
        {"index": [2], "value": {"error": ""}},
    ]
    assert json_lines(parts(tmp_path, "single")) == [{"index": [], "value": {"error": ""}}]
    assert sorted(entry.name for entry in tmp_path.iterdir()) == ["out", "run.json", "single"]


def test_parquet_rows(tmp_path):
    run(MIXED, MIXED_INPUTS, out=tmp_path, format="parquet", sizes=TINY)
    assert [tuple(row.values()) for row in pq.read_table(tmp_path / "out").to_pylist()] == [
        ([0, 0], "t\n", None, None),
        ([0, 1], None, b"\xff", None),
        ([0, 2], None, None, ""),
        ([1], None, None, None),
        ([2], None, None, ""),
    ]


def test_tavernas_folder_layout(tmp_path):
    run(MIXED, MIXED_INPUTS, out=tmp_path, format="taverna")
    found = {
        str(path.relative_to(tmp_path)): path.is_file() and path.read_bytes()
        for path in tmp_path.rglob("*")
        if path.name != "run.json"
    }
    assert found == {
        "out": False,
        "out/1": False,
        "out/1/1": b"t\n",
        "out/1/2": b"\xff",
        "out/1/3.error": b"",
        "out/2": False,
        "out/3.error": b"",
        "single.error": b"",
    }


@pytest.mark.parametrize("format", ["jsonl", "lines", "parquet"])
def test_an_empty_input_still_gives_a_part(tmp_path, format):
    (tmp_path / "a").touch()
    run(MARK, {"a": Lines(tmp_path / "a")}, out=tmp_path / "out", format=format)
    assert len(list((tmp_path / "out" / "out").glob("part-*"))) == 1


def test_bytes_that_are_not_text_are_replaced_as_in_taverna_but_not_silently():
    flow = workflow("w", "a", ["a -> P.a", "P.out -> out"], P=script("out = a;", "a", "out"))
    result = run(flow, {"a": b"caf\xe9"})
    assert result.outputs == {"out": "caf\ufffd"}
    assert "were not UTF-8" in result.notes[0]


def test_many_tiny_files_keep_their_order_among_large_and_compressed_ones(tmp_path):
    texts = [f"{n} a\r\n{n} b" if n % 7 else "" for n in range(60)]
    texts[20] = "large file\n" * 10_000
    for number, text in enumerate(texts):
        data = ("\ufeff" * (number % 2) + text).encode()
        (tmp_path / f"{number:02}").write_bytes(data if number % 5 != 1 else gzip.compress(data))
    flow = workflow("copy", "lines:1", ["lines -> out"])
    expected = [line for text in texts for line in text.splitlines()]
    assert run(flow, {"lines": Lines(tmp_path)}).outputs == {"out": expected}


@pytest.mark.parametrize(
    ("data", "doubt"),
    [
        (b"a\rb\r", "CR alone"),
        ("a\nb".encode("utf-16-le"), "NUL bytes"),
        (b"a\r\nb\rc\n", None),
        (gzip.compress(b"a\n"), None),
    ],
)
def test_another_kind_of_list_does_not_pass_unnoticed(tmp_path, data, doubt):
    (tmp_path / "a").write_bytes(data)
    notes = run(COPY, {"a": Lines(tmp_path / "a")}).notes
    assert [doubt in note for note in notes] == ([True] if doubt else [])
