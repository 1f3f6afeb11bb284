"""java.text.SimpleDateFormat, in English."""

import functools
import re

from ppl.runtime.java import dates
from ppl.runtime.java.dates import Date, Field, Fields, GregorianCalendar, Locale, TimeZone
from ppl.runtime.java.failures import Unsupported
from ppl.runtime.java.throwables import IllegalArgumentException, JavaException

_PART = re.compile(r"(([A-Za-z])\2*)|''|'((?:[^']|'')*+)'|[^A-Za-z']+")
_LETTERS = "GyYMLwdDEuaHkKhmsSzZX"
_FIELDS = {
    "y": Field.YEAR,
    "M": Field.MONTH,
    "L": Field.MONTH,
    "w": Field.WEEK_OF_YEAR,
    "d": Field.DAY_OF_MONTH,
    "D": Field.DAY_OF_YEAR,
    "E": Field.DAY_OF_WEEK,
    "a": Field.AM_PM,
    "H": Field.HOUR_OF_DAY,
    "k": Field.HOUR_OF_DAY,
    "K": Field.HOUR,
    "h": Field.HOUR,
    "m": Field.MINUTE,
    "s": Field.SECOND,
    "S": Field.MILLISECOND,
}
# These count from 1, and write 0 as their highest value.
_CLOCKS = {"k": 24, "h": 12}
_NUMBER = re.compile(r"(?P<odd>NaN|-?\u221e|-?\d+E-?\d|-?\d{10})|-?\d+")
_HOURS, _MINUTES = "([01][0-9]|2[0-3])", "([0-5][0-9])"
_ISO_ZONES = [
    re.compile(f"Z|([+-]){_HOURS}{minutes}") for minutes in ("()", _MINUTES, f":{_MINUTES}")
]
_ZONE = re.compile(f"(?:GMT(?=...:)|(?=.[0-9]{{4}}))([+-]){_HOURS}:?{_MINUTES}|GMT(?![+-])|UTC")

# A letter with its count, or plain text with 0.
type _Parts = tuple[tuple[str, int], ...]


class ParseException(JavaException, package="java.text"): ...


@functools.lru_cache(maxsize=128)
def _parts_of(pattern: str) -> _Parts:
    parts, position = [], 0
    while position < len(pattern):
        if not (part := _PART.match(pattern, position)):
            raise IllegalArgumentException("Unterminated quote")
        position = part.end()
        run, letter, quoted = part.groups()
        if not run:
            parts.append(((quoted or part[0]).replace("''", "'"), 0))
        elif letter in "WF" or (letter in "zGX" and len(run) > 3):
            raise Unsupported(f"{run} in a date format")
        elif letter not in _LETTERS:
            raise IllegalArgumentException(f"Illegal pattern character '{letter}'")
        else:
            parts.append((letter, len(run)))
    return tuple(parts)


def accepts(pattern: str | None, *_: str | None) -> bool:
    try:
        _parts_of(pattern or "")
    except (IllegalArgumentException, Unsupported) as error:
        return isinstance(error, IllegalArgumentException)
    return True


def _is_numeric(letter: str, count: int) -> bool:
    return count > 0 and (count < 3 if letter in "ML" else letter not in "GEazZX")


class SimpleDateFormat:
    def __init__(self, pattern: str = "M/d/yy, h:mm a", locale: Locale = Locale.US) -> None:
        self.apply_pattern(pattern)
        self._british = locale == Locale.UK
        self._zone = dates.UTC
        self.lenient = True

    def apply_pattern(self, pattern: str) -> None:
        self._parts = _parts_of(pattern)
        self.pattern = pattern

    def set_zone(self, zone: TimeZone) -> None:
        self._zone = zone

    def set_lenient(self, lenient: bool) -> None:
        self.lenient = lenient

    def names(self, letter: str, full: bool) -> list[str]:
        if letter == "a":
            return ["am", "pm"] if self._british else ["AM", "PM"]
        names = dates.WEEKDAYS if letter == "E" else dates.MONTHS
        longer = "September" if self._british else ""
        return [name if full else name[: 3 + (name == longer)] for name in names]

    def format(self, date: Date) -> str:
        fields = dates.fields_at(date.millis + self._zone.offset)
        return "".join(
            self._written(text, count, fields) if count else text for text, count in self._parts
        )

    def _written(self, letter: str, count: int, fields: Fields) -> str:
        if letter in "zZX":
            return self._written_zone(letter, count)
        if letter == "G":
            return "AD" if fields[Field.ERA] else "BC"
        if letter in "Yw" and (self._british or fields[Field.YEAR] < 1584 or not fields[Field.ERA]):
            raise Unsupported("that week number")
        if letter == "Y":
            value = fields[Field.YEAR] + (
                fields[Field.WEEK_OF_YEAR] == 1 and fields[Field.MONTH] > 0
            )
        elif letter == "u":
            value = fields[Field.DAY_OF_WEEK] - 1 or 7
        else:
            value = fields[_FIELDS[letter]] or _CLOCKS.get(letter, 0)
        if not _is_numeric(letter, count):
            return self.names(letter, count > 3)[value - (letter == "E")]
        if letter in "yY" and count == 2:
            value %= 100
        return f"{value + (letter in 'ML'):0{count}}"

    def _written_zone(self, letter: str, count: int) -> str:
        zone = self._zone
        if letter == "z":
            return zone.name
        hours, minutes = divmod(abs(zone.offset) // 60_000, 60)
        offset = f"{'-' if zone.offset < 0 else '+'}{hours:02}:{minutes:02}"
        if letter == "X" and not zone.offset:
            return "Z"
        if letter == "X" and count != 2:
            return offset[:3] if count == 1 else offset
        return offset.replace(":", "")

    def parse(self, text: str) -> Date:
        """Reads a date from the start of `text`, and ignores the rest."""
        reading = _Reading(self, text)
        following = (*self._parts[1:], ("", 0))
        if not all(map(reading.read, self._parts, following)) or not reading.position:
            raise ParseException(f'Unparseable date: "{text}"')
        given = reading.given
        local = _local_time(given)
        offset = self._zone.offset if reading.offset is None else reading.offset
        if reading.century_start is not None and local - offset < reading.century_start:
            given[Field.YEAR] += 100
            local = _local_time(given)
        if not self.lenient and not given.items() <= dates.fields_at(local).items():
            raise ParseException(f'Unparseable date: "{text}"')
        return Date(local - offset)


def _local_time(given: Fields) -> int:
    if Field.DAY_OF_WEEK in given and Field.DAY_OF_MONTH not in given:
        raise Unsupported("parsing a weekday without a date")
    fields = dates.fields_at(0) | given
    if Field.DAY_OF_YEAR in given:
        if Field.MONTH in given or Field.DAY_OF_MONTH in given:
            raise Unsupported("parsing both a day of the year and a month")
        fields[Field.DAY_OF_MONTH] = given[Field.DAY_OF_YEAR]
    if Field.HOUR_OF_DAY not in given:
        fields[Field.HOUR_OF_DAY] = fields[Field.AM_PM] * 12 + fields[Field.HOUR]
    elif Field.HOUR in given:
        raise Unsupported("parsing two kinds of hour")
    return dates.millis_of(fields)


class _Reading:
    """The progress of one `parse`."""

    def __init__(self, owner: SimpleDateFormat, text: str) -> None:
        self._owner = owner
        self._text = text
        self.position = 0
        self.given: Fields = {}
        self.offset: int | None = None
        # Set if a two-digit year may lie on either side of the moment 80 years ago.
        self.century_start: int | None = None

    def read(self, part: tuple[str, int], following: tuple[str, int]) -> bool:
        letter, count = part
        start = self.position
        if not count:
            self.position += len(letter)
            return self._text.startswith(letter, start)
        if letter in "GYwu":
            raise Unsupported(f"parsing {letter} in a date format")
        self.position = len(self._text) - len(self._text[start:].lstrip(" \t"))
        if self.position == len(self._text):
            return False
        if letter in "zZX":
            return self._zone(_ISO_ZONES[count - 1] if letter == "X" else _ZONE, start)
        if not _is_numeric(letter, count):
            return self._name(letter, start)
        # Only between two numbers does the count limit the digits.
        end = start + count if _is_numeric(*following) else len(self._text)
        return end <= len(self._text) and self._number(letter, count, end)

    def _number(self, letter: str, count: int, end: int) -> bool:
        if not (number := _NUMBER.match(self._text, self.position, end)):
            return False
        if number["odd"]:
            raise Unsupported(f"the date {self._text!r}")
        self.position, value = number.end(), int(number[0])
        if letter == "y" and count <= 2 and len(number[0]) == 2 and number[0].isdigit():
            value = self._full_year(value)
        if letter in _CLOCKS:
            if not self._owner.lenient and not 1 <= value <= _CLOCKS[letter]:
                return False
            value *= value != _CLOCKS[letter]
        self.given[_FIELDS[letter]] = value - (letter in "ML")
        return True

    def _full_year(self, digits: int) -> int:
        calendar = GregorianCalendar()
        calendar.add(Field.YEAR, -80)
        first = calendar.get(Field.YEAR)
        self.century_start = calendar.millis() if digits == first % 100 else None
        return first + (digits - first) % 100

    def _name(self, letter: str, start: int) -> bool:
        for full in (True, False):
            for index, name in enumerate(self._owner.names(letter, full)):
                if self._text[start : start + len(name)].lower() == name.lower():
                    self.position = start + len(name)
                    self.given[_FIELDS[letter]] = index + (letter == "E")
                    return True
        return False

    def _zone(self, form: re.Pattern[str], start: int) -> bool:
        found = form.match(self._text, self.position)
        if form is _ZONE and (not found or self.position > start):
            raise Unsupported(f"the time zone in {self._text!r}")
        if found:
            sign, hours, minutes = found.groups()
            self.position = found.end()
            self.offset = (int(hours or 0) * 60 + int(minutes or 0)) * int(f"{sign or ''}60000")
            if found[0] == "UTC":  # a zone's name also becomes the format's zone
                self._owner.set_zone(dates.UTC)
        return found is not None


def date_instance() -> SimpleDateFormat:
    return SimpleDateFormat("MMM d, y")


def time_instance() -> SimpleDateFormat:
    return SimpleDateFormat("h:mm:ss a")


def date_time_instance() -> SimpleDateFormat:
    return SimpleDateFormat("MMM d, y, h:mm:ss a")
