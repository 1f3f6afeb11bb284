"""Excel and OpenDocument files. Excel's need libraries that reveal each cell's number format."""

import datetime
import io
import re
import warnings
from collections.abc import Callable
from typing import Any
lazy import zipfile

lazy import openpyxl
lazy import xlrd
lazy from openpyxl.utils.datetime import MAC_EPOCH, to_excel
lazy from python_calamine import CalamineWorkbook

from ppl.runtime.java import floats
from ppl.runtime.sheets import Row
from ppl.runtime.sheets.dates import format_date

# openpyxl spells this built-in format differently from Excel's own list, which Taverna follows.
_SHORT_DATE_ID, _SHORT_DATE = 14, "m/d/yy"
_ESCAPED_CONTROL = re.compile("_x(00[01][0-9A-F])_")


def reader_for(content: bytes) -> Callable[[bytes], list[Row]] | None:
    """None if `content` is no workbook."""
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        return _xls
    if content.startswith(b"PK\x03\x04"):
        return _ods if "content.xml" in zipfile.ZipFile(io.BytesIO(content)).namelist() else _xlsx
    return None


def _text(value: str | float | bool | None) -> str | None:
    if isinstance(value, bool):
        return str(value).lower()
    return floats.double_text(float(value)) if isinstance(value, int | float) else value


def _date(serial: float, pattern: str, from_1904: bool) -> str | None:
    return format_date(serial, pattern, from_1904) if serial >= 0 else _text(serial)


def _xls(content: bytes) -> list[Row]:
    book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO())

    def text(cell: Any) -> str | None:
        match cell.ctype:
            case xlrd.XL_CELL_DATE:
                pattern = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
                return _date(cell.value, pattern or _SHORT_DATE, bool(book.datemode))
            case xlrd.XL_CELL_BOOLEAN:
                return _text(bool(cell.value))
            case xlrd.XL_CELL_TEXT | xlrd.XL_CELL_NUMBER:
                return _text(cell.value)
        return None

    return [[text(cell) for cell in row] for row in book.sheet_by_index(0).get_rows()]


def _xlsx(content: bytes) -> list[Row]:
    def text(cell: Any) -> str | None:
        match cell.data_type:
            case "d" if cell.value is not None:
                short = cell.style_array.numFmtId == _SHORT_DATE_ID
                pattern = _SHORT_DATE if short else cell.number_format
                serial = to_excel(cell.value, book.epoch)
                return _date(serial, pattern, book.epoch == MAC_EPOCH)
            case "e":
                return None
        if isinstance(cell.value, str):
            return _ESCAPED_CONTROL.sub(lambda found: chr(int(found[1], 16)), cell.value)
        return _text(cell.value)

    # It warns of features that it would lose in saving, which does not happen here.
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        sheet = book.worksheets[0]
        # Some programs record a wrong size, which would cut the sheet short.
        sheet.reset_dimensions()
        return [[text(cell) for cell in row] for row in sheet.iter_rows()]


def _ods(content: bytes) -> list[Row]:
    def text(value: Any) -> str | None:
        match value:
            case datetime.date():
                return value.isoformat()
            case datetime.time():
                return value.strftime("PT%HH%MM%SS")
        return _text(value) or None

    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheet = book.get_sheet_by_index(0, load_merged_cells=False)
    return [[text(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
