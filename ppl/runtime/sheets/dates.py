"""An Excel date as its cell's format shows it, in English."""

import re
from datetime import datetime, timedelta

_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^]]*]|am/pm|a/p|y+|m+|d+|h+|s+|(?<=s)\.0+|.', re.IGNORECASE | re.DOTALL
)
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_SECONDS = {"h": 3600, "m": 60, "s": 1}


def format_date(serial: float, pattern: str, from_1904: bool) -> str:
    """`serial` counts days, as Excel stores a date."""
    elapsed = timedelta(milliseconds=round(serial * 86_400_000))
    # Excel counts a 29 February 1900, which did not exist.
    epoch = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 31 if serial < 61 else 30)
    tokens = _TOKEN.findall(pattern)
    tokens = tokens[: tokens.index(";")] if ";" in tokens else tokens
    codes = [token.lower() for token in tokens]
    half_days = "am/pm" in codes or "a/p" in codes
    return "".join(
        _field(token, epoch + elapsed, elapsed, half_days, _means_minutes(codes, index))
        for index, token in enumerate(tokens)
    )


def _means_minutes(codes: list[str], index: int) -> bool:
    """An m stands for the month, unless it follows hours or precedes seconds."""

    def nearest_unit(others: list[str]) -> str:
        units = (re.fullmatch(r"\[?([ymdhs])+]?", code) for code in others)
        return next((unit[1] for unit in units if unit), "")

    return nearest_unit(codes[:index][::-1]) == "h" or nearest_unit(codes[index + 1 :]) == "s"


def _field(token: str, moment: datetime, elapsed: timedelta, half_days: bool, minutes: bool) -> str:
    code, width = token.lower(), len(token)
    if code in ("am/pm", "a/p"):
        return "AM" if moment.hour < 12 else "PM"
    if total := re.fullmatch(r"\[(h+|m+|s+)]", code):
        return f"{int(elapsed.total_seconds()) // _SECONDS[total[1][0]]:0{len(total[1])}}"
    match code[0]:
        case "y":
            return f"{moment.year}" if width > 2 else f"{moment.year % 100:02}"
        case "m" if width > 2:
            return _MONTHS.split()[moment.month - 1][: 3 if width == 3 else None]
        case "m":
            return f"{moment.minute if minutes else moment.month:0{width}}"
        case "d" if width > 2:
            return _DAYS.split()[moment.weekday()][: 3 if width == 3 else None]
        case "d":
            return f"{moment.day:0{width}}"
        case "h":
            return f"{(moment.hour % 12 or 12) if half_days else moment.hour:0{width}}"
        case "s":
            return f"{moment.second:0{width}}"
        case "." if width > 1:
            return f".{moment.microsecond:06}"[:width]
        case '"' | "\\":
            return token[1:].removesuffix('"')
        case "[" | "_" | "*":
            return ""
    return token
