import csv
import gzip
import io
import random
from datetime import date

import fsspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ppl
from ppl import RunError, UsageError
from ppl.pipeline import Delimited, Pipeline
from ppl.runtime.formats.delimited.dialect import Dialect, Scan
from ppl.runtime.records.batches import records
from tests.reads.splitting import blocked, read_all

CELLS = st.lists(st.sampled_from([*'a,;"\n\r é\ufeff', "\r\n", "1,2\n3,4\n"]), max_size=4).map(
    "".join
)
TYPES = {"size": float, "files": int}
TABLE = [{"name": "Zoë", "size": 1234.5, "files": 7}, {"name": "a\nb", "size": None, "files": 0}]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("delimited") / "t.csv"

    def read(data, *sizes, retries=None, **options):
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        batches = read_all(Delimited(**options), path, *sizes, retries=retries)
        return [row for batch in batches for row in records(batch)]

    return read


def saved(rows, **dialect):
    text = io.StringIO(newline="")
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode()


@settings(max_examples=8)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), st.booleans(), st.booleans())
def test_each_row_is_read_once_at_every_split_size(read, rows, quote_all, is_ended):
    data = saved([("x", "y"), *rows], quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    data = data if is_ended else data[:-2]
    expected = [{"x": x, "y": y} for x, y in rows if (x + y).strip(" \r\n")]
    for size in range(1, len(data) + 1):
        assert read(data, size, 1 + size % 7, delimiter=",") == expected
    for packed in (blocked(data, 5), gzip.compress(data)):
        assert read(packed, 50, 3) == expected


@settings(max_examples=300)
@given(st.text('a,"\n', max_size=14))
def test_rows_end_where_pythons_strict_reader_says(text):
    scan = Scan(text.encode(), Dialect(",", '"', "utf-8"), is_last=True)
    try:
        widths = [len(row) for row in csv.reader(io.StringIO(text), strict=True) if row]
    except csv.Error:
        assert scan.stray is not None or scan.is_open
    else:
        assert (scan.stray, scan.is_open, scan.widths().tolist()) == (None, False, widths)


def test_guesses_are_seldom_wrong_among_quoted_line_breaks(read):
    chance, retries = random.Random(1), []
    rows = [(str(n), "one, two\n" * chance.randrange(9) + '"end"') for n in range(3000)]
    found = read(saved(rows), 4001, names=["n", "text"], retries=retries)
    assert [tuple(row.values()) for row in found] == rows
    assert len(retries) <= 2


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ('name,size,files\nZoë,1234.5,7\n"a\nb",,0', {}),
        ('\ufeffname,size,files\r\nZoë,"1,234.50",7\r\n"a\nb",#N/A,0\r\n,,\r\n,,\r\n', {}),
        ('name;size;files\rZoë;1.234,5;7,0\r"a\nb";;0\r', {}),
        ('sep=|\nname|size|files\nZoë|1.2345E+03|+7\n"a\nb"|NA|0\n', {}),
        ('Holdings,,,\n,,,\n name , size ,files,\nZoë, 1 234.5 ,7,\n \n"a\nb",,0,\n', {}),
        ('Made,2020\nname\tsize\tfiles\nZoë\t1234,5\t7\n"a\nb"\t\t0\n', {"decimal": ","}),
        ('name;size;files\nZoë;1234,5;7\n"a\nb";;0\n'.encode("cp1252"), {"encoding": "cp1252"}),
        (
            'name\tsize\tfiles\r\nZoë\t1234.5\t7\r\n"a\nb"\t\t0\r\n'.encode("utf-16"),
            {"encoding": "utf-16"},
        ),
        (
            '# "odd\nZoë 1234.5 7\n"a\nb" - 0\n',
            {"delimiter": " ", "skip": 1, "missing": ["-"], "names": list(TABLE[0])},
        ),
        ('name,files,size\nZoë,7,1234.5\n"a\nb",0\n', {"pad": True}),
    ],
)
def test_a_table_as_spreadsheets_save_it(read, data, options):
    assert read(data, types=TYPES, **options) == TABLE
    assert read(data, 11, 5, types=TYPES, **options) == TABLE


@pytest.mark.parametrize(
    ("data", "options", "expected"),
    [
        ("id,gene\n007,MARCH1\n", {}, [{"id": "007", "gene": "MARCH1"}]),
        ('a,b\n5" disk, NA\n', {}, [{"a": '5" disk', "b": " NA"}]),
        ('a\tb\n"Hi" I said\t"\n', {"quote": None}, [{"a": '"Hi" I said', "b": '"'}]),
        (",a\n0,x\n", {}, [{"column 1": "0", "a": "x"}]),
        ("Title\n\na;b\n1;2,5\n", {}, [{"a": "1", "b": "2,5"}]),
        ("Title,\na,b\n1,2\n", {}, [{"a": "1", "b": "2"}]),
        ("a,b\n,x\n,\n", {"columns": ["a"]}, [{"a": ""}]),
        ("a\nTRUE\nno\n", {"types": {"a": bool}}, [{"a": True}, {"a": False}]),
        ("a\n2020-01-02", {"types": {"a": date.fromisoformat}}, [{"a": date(2020, 1, 2)}]),
        ("a;b\n1.234;\n", {"types": {"a": int}, "decimal": ",", "columns": ["a"]}, [{"a": 1234}]),
        ("a\n1.234\n", {"types": {"a": float}}, [{"a": 1.234}]),
        ("A, b\n1, x\n", {"types": {"a": int}}, [{"a": 1, "b": "x"}]),
        ("a,b", {}, []),
        ("", {}, []),
    ],
)
def test_nothing_is_guessed_about_values(read, data, options, expected):
    assert read(data, **options) == expected


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("a,b\n1,2\n3", {}, "byte 8: this row has 1 field.*pad=True"),
        ("a,b\n1,2\n3,4,5\n", {"pad": True}, "byte 8: this row has 3 field"),
        ('a,b\n1,2\n3,"cut\n5,6\n', {}, "byte 8: this row has a quote that is never closed"),
        ('a,b\n1,"cut\n3,"4"\n', {}, "byte 13: text follows a closing quote"),
        (b"a,b\n1,2\n3,\xe9\n", {}, "byte 10: the text is not utf-8.*cp1252"),
        ("a,b\n1,2\n".encode("utf-16"), {}, "byte 0: the text is not utf-8.*utf-16"),
        ("a,b\n1,2\n,\n0x1,4\n", {"types": {"a": int}}, "byte 10: column 'a' holds '0x1'"),
        ("a\n1.5\n", {"types": {"a": int}}, "not a whole number"),
        ('a\n"1,234"\n', {"types": {"a": float}}, "'1,234'.*decimal="),
        ("a;b\n1.234;x\n", {"types": {"a": float}}, "'1.234'.*decimal="),
        ("a,b,\n1,2,3\n", {}, "byte 5: column 3 has a value but no name"),
        ("a;b,c\n1;2,3\n", {}, "may be ',' or ';'"),
        ("Title\na;b\n1;2\n", {}, "skip=1"),
        ("a,a\n1,2\n", {}, "two columns named 'a'"),
        ("size,b\n1,2\n", {"columns": ["sizes"]}, "no column 'sizes'. Did you mean 'size'"),
        (gzip.compress(b"a,b\n" + b"1,2\n" * 99)[:-9], {}, "damaged"),
    ],
)
def test_damage_and_doubt_are_refused_with_file_and_position(read, data, options, message):
    for size in (3, 1000):
        with pytest.raises(RunError, match=rf"t\.csv.*{message}"):
            read(data, size, **options)


@pytest.mark.parametrize(
    "options", [{"delimiter": "::"}, {"encoding": "nope"}, {"columns": "a"}, {"decimal": ";"}]
)
def test_bad_options_are_refused_while_building(options):
    with pytest.raises(UsageError):
        Delimited(**options)


def test_only_the_columns_used_are_converted(tmp_path):
    (tmp_path / "t").write_text("a,b\n1,oops\n")
    (rows,) = read_all(Delimited(types={"a": int, "b": int}), tmp_path / "t")
    assert rows["a"].to_pylist() == [1]
    with pytest.raises(RunError, match="byte 4: column 'b'"):
        rows.to_arrow()


def test_cluster_storage_and_what_was_skipped_is_reported():
    fsspec.filesystem("memory").pipe("/tables/t.csv", b"Title,\na,b\n1,2\n,\n")
    pipeline = Pipeline()
    pipeline.load("data", Delimited(types={"b": int})).save("out")
    result = ppl.run(pipeline, {"data": "memory://tables"})
    assert result.outputs["out"] == [{"a": "1", "b": 2}]
    assert sorted(result.notes) == [
        "'data': empty rows skipped: 1",
        "'data': title rows skipped: 1",
    ]
