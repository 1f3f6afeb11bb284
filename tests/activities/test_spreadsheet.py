import datetime
import io
import zipfile
from dataclasses import replace

import openpyxl
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from ppl.runtime.activities.base import ActivityError, Workspace
from ppl.runtime.activities.spreadsheet import Span, column_index, column_label
from ppl.runtime.sheets import delimited
from ppl.runtime.sheets.dates import format_date
from ppl.runtime.values import Error
from ppl.taverna.services.spreadsheet import Spreadsheet
from tests.activities.support import call, java, serving

JAVACSV = "net.sourceforge.javacsv:javacsv:2.0"
POI = "org.apache.poi:poi:3.17"
WHOLE = Spreadsheet(Span(0, -1), Span(0, 2), {}, False, "EMPTY_STRING", "?", "PORT_PER_COLUMN", ",")
CSV = "name,size,note\nZoë,3,\n,,\nb,4,x\n"
COLUMNS = {"A": ["name", "Zoë", "", "b"], "B": ["size", "3", "", "4"], "C": ["note", "", "", "x"]}
CELLS = [[], [None, "Zoë", 3], [], [True, 0.1, 12345678]]
CELL_COLUMNS = {
    "A": ["", "", "", "true"],
    "B": ["", "Zoë", "", "0.1"],
    "C": ["", "3.0", "", "1.2345678E7"],
}


def load(source, outputs="A B C", workspace=None, **changes):
    source = source.encode() if isinstance(source, str) else source
    return call(replace(WHOLE, **changes), outputs, workspace, fileurl=source)


def xlsx(rows, pattern=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if pattern:
        book.active["A1"].number_format = pattern
    book.create_sheet().append(["second sheet"])
    book.active = 1
    book.save(file := io.BytesIO())
    return file.getvalue()


def xls(rows, pattern="General"):
    book = xlwt.Workbook()
    sheet = book.add_sheet("first")
    for y, row in enumerate(rows):
        for x, value in enumerate(row):
            if value is not None:
                sheet.write(y, x, value, xlwt.easyxf(num_format_str=pattern))
    book.save(file := io.BytesIO())
    return file.getvalue()


def ods(rows):
    def cell(value):
        match value:
            case None:
                return "<table:table-cell/>"
            case str():
                text = f"<text:p>{value}</text:p>"
                return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
            case bool():
                kind, attribute, text = "boolean", "boolean-value", str(value).lower()
            case datetime.date():
                kind, attribute, text = "date", "date-value", value.isoformat()
            case datetime.timedelta():
                kind, attribute, text = (
                    "time",
                    "time-value",
                    f"PT{value.total_seconds() / 3600:02.0f}H00M00S",
                )
            case _:
                kind, attribute, text = "float", "value", value
        return f'<table:table-cell office:value-type="{kind}" office:{attribute}="{text}"/>'

    table = "".join(
        f"<table:table-row>{''.join(map(cell, row or [None]))}</table:table-row>" for row in rows
    )
    # Spreadsheet programs fill the rest of the grid with one repeated row.
    table += (
        '<table:table-row table:number-rows-repeated="1048000">'
        '<table:table-cell table:number-columns-repeated="1024"/></table:table-row>'
    )
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "manifest")
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", f"<manifest:manifest {namespaces}/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {namespaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="first">{table}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


@pytest.mark.parametrize("write", [xlsx, xls, ods])
def test_workbooks(write):
    assert load(write(CELLS)) == CELL_COLUMNS
    assert load(write(CELLS), "B", rows=Span(3, 5)) == {"B": ["0.1", "", ""]}


@pytest.mark.parametrize("write", [xlsx, xls])
@pytest.mark.parametrize(
    ("pattern", "text"), [("dd.mm.yyyy", "05.03.2021"), ("d-mmm-yy h:mm", "5-Mar-21 14:07")]
)
def test_excel_dates_follow_their_format(write, pattern, text):
    assert load(write([[datetime.datetime(2021, 3, 5, 14, 7)]], pattern), "A") == {"A": [text]}


@pytest.mark.parametrize("write", [xlsx, xls])
def test_a_date_before_1900_stays_a_number(write):
    assert load(write([[-3.5]], "yyyy-mm-dd"), "A") == {"A": ["-3.5"]}


def test_xlsx_escapes_control_characters_alone():
    assert load(xlsx([["a_x000D_b_x0041_"]]), "A") == {"A": ["a\rb_x0041_"]}


def test_the_built_in_short_date():
    day = [[datetime.date(2021, 3, 5)]]
    assert load(xlsx(day, "mm-dd-yy"), "A") == load(xls(day, "M/D/YY"), "A") == {"A": ["3/5/21"]}


def test_opendocument_dates_are_as_stored():
    rows = [
        [datetime.date(2021, 3, 5)],
        [datetime.datetime(2021, 3, 5, 14, 7)],
        [datetime.timedelta(hours=9)],
        [datetime.timedelta(hours=30)],
    ]
    assert load(ods(rows), "A") == {
        "A": ["2021-03-05", "2021-03-05T14:07:00", "PT09H00M00S", "PT30H00M00S"]
    }


@pytest.mark.parametrize(
    "pattern",
    [
        "m/d/yy",
        "yyyy\\-mm\\-dd",
        "dd/mm/yyyy hh:mm:ss",
        "d-mmm-yy",
        "mmmm d, yyyy",
        "h:mm AM/PM",
        "mm:ss",
        "[h]:mm:ss",
        "[$-409]dddd\\,\\ mmmm\\ dd;@",
        "ddd hh:mm",
        "mmm-yy",
    ],
)
@settings(max_examples=15)
@given(st.integers(61, 60_000), st.integers(0, 86_399), st.booleans())
def test_dates_agree_with_poi(pattern, days, seconds, from_1904):
    serial = days + seconds / 86_400
    formatter = java("org.apache.poi.ss.usermodel.DataFormatter", POI)()
    theirs = formatter.formatRawCellContents(serial, 200, pattern, from_1904)
    assert format_date(serial, pattern, from_1904) == str(theirs)


FIELDS = st.lists(st.text(' \ta,"\n#', max_size=4), min_size=1, max_size=3)


@given(st.lists(FIELDS, max_size=3))
def test_csv_is_written_as_javacsv_does(rows):
    writer = java("com.csvreader.CsvWriter", JAVACSV)(out := java("java.io.StringWriter")(), ",")
    for row in rows:
        writer.writeRecord(row, True)
    assert "".join(delimited.write_row(row, ",") for row in rows) == str(out.toString())


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from(["a", ' b"c ', ' " ,""\n" ', '""', "\t", ""]).flatmap(
            lambda f: st.sampled_from([f + end for end in (",", "\n", "\r\n")])
        ),
        max_size=6,
    ),
    st.sampled_from(["", "z"]),
)
def test_csv_is_read_as_javacsv_does(fields, last):
    text = "".join(fields) + last
    reader = java("com.csvreader.CsvReader", JAVACSV).parse(text)
    reader.setSkipEmptyRecords(False)
    theirs = []
    while reader.readRecord():
        theirs.append([str(reader.get(column)) or None for column in range(7)])
    assert [(row + [None] * 7)[:7] for row in delimited.read_rows(text, ",")] == theirs


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeff" + CSV,
        CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV[:-1],
        CSV.replace(",", " , "),
        "sep=,\n" + CSV,
        "sep=|\r\n" + CSV.replace(",", "|"),
    ],
)
def test_csv_as_people_save_it(text):
    assert load(text.encode()) == COLUMNS


@pytest.mark.parametrize("delimiter", ";\t")
def test_another_delimiter_is_recognised_and_counted(delimiter):
    workspace = Workspace()
    content = CSV.replace(",", delimiter).encode()
    assert load(content, workspace=workspace) == COLUMNS
    assert workspace.counts == {"spreadsheet_not_comma_separated": 1}
    assert load(content, "A", columns=Span(0, 0))["A"][0] == delimiter.join(
        ["name", "size", "note"]
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (CSV.encode("cp1252"), "UTF-8"),
        (CSV.encode("utf-16"), "UTF-8"),
        (b'a\n"5" tall', "line 2"),
        (xlsx(CELLS)[:900], "cannot be read"),
        (xls(CELLS)[:900], "cannot be read"),
        ("absent.csv", "absent.csv"),
    ],
    ids=["cp1252", "utf-16", "quote", "xlsx", "xls", "absent"],
)
def test_unreadable_files_fail_with_their_cause(source, message):
    with pytest.raises(ActivityError, match=message):
        load(source)


def test_ranges_names_and_empty_cells():
    content = CSV.encode()
    narrowed = {
        "rows": Span(1, 9),
        "columns": Span(0, 2, (Span(1, 1),)),
        "port_names": {"A": "who"},
    }
    assert load(content, "who C", **narrowed, ignore_blank_rows=True) == {
        "who": ["Zoë", "b"],
        "C": ["", "x"],
    }
    assert load(
        content, "C", rows=Span(0, -1, (Span(0, 1),)), empty_cell_policy="USER_DEFINED"
    ) == {"C": ["?", "x"]}
    missing = Error("Missing data for spreadsheet cell C2")
    assert load(content, "C", rows=Span(1, 1), empty_cell_policy="GENERATE_ERROR") == {
        "C": [missing]
    }
    assert [column_label(column) for column in (0, 25, 26, 701, 702)] == [
        "A",
        "Z",
        "AA",
        "ZZ",
        "AAA",
    ]


def test_labels_and_indexes_are_inverses():
    assert all(column_index(column_label(column)) == column for column in range(2000))


def test_single_port():
    changes = {
        "output_format": "SINGLE_PORT",
        "delimiter": ";",
        "empty_cell_policy": "GENERATE_ERROR",
    }
    assert load(b'a,b;c\n"x",,z', "output", **changes) == {"output": 'a;"b;c";ERROR\nx;ERROR;z\n'}


def test_paths_and_urls(tmp_path):
    path = tmp_path / "mes données.XLS"
    path.write_text(CSV, encoding="utf-8")
    assert load(str(path)) == load(path.as_uri()) == COLUMNS
    with serving() as server:
        server.reply(200, {}, CSV.encode())
        assert load(server.url) == COLUMNS
