"""Date, Calendar, TimeZone and Locale. Zones have a fixed offset, and the default is UTC."""

import enum
import re
from dataclasses import dataclass

from ppl.runtime.java.failures import Unsupported
from ppl.runtime.java.system import milliseconds

DAY = 86_400_000
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
_EPOCH = 2_440_588  # as a Julian day number
_REFORM = 1582
_FIXED_ZONE = re.compile(r"GMT([+-])([01]?[0-9]|2[0-3])(?::?([0-5][0-9]))?")


class Field(enum.IntEnum):
    """Calendar's numbers."""

    ERA = 0
    YEAR = 1
    MONTH = 2
    WEEK_OF_YEAR = 3
    DAY_OF_MONTH = 5
    DAY_OF_YEAR = 6
    DAY_OF_WEEK = 7
    AM_PM = 9
    HOUR = 10
    HOUR_OF_DAY = 11
    MINUTE = 12
    SECOND = 13
    MILLISECOND = 14


type Fields = dict[int, int]
_DURATIONS: Fields = {
    Field.WEEK_OF_YEAR: 7 * DAY,
    **dict.fromkeys((Field.DAY_OF_MONTH, Field.DAY_OF_YEAR, Field.DAY_OF_WEEK), DAY),
    **dict.fromkeys((Field.HOUR, Field.HOUR_OF_DAY), 3_600_000),
    Field.MINUTE: 60_000,
    Field.SECOND: 1000,
    Field.MILLISECOND: 1,
}
_CALENDAR_ORDER = (
    *(Field.YEAR, Field.MONTH, Field.DAY_OF_MONTH),
    *(Field.HOUR_OF_DAY, Field.MINUTE, Field.SECOND),
)


class Locale(enum.Enum):
    US = "en_US"
    UK = "en_GB"
    ENGLISH = "en"

    def __str__(self) -> str:
        return self.value


@dataclass(frozen=True)
class TimeZone:
    name: str
    offset: int = 0


UTC = TimeZone("UTC")


def accepts_zone(name: str | None) -> bool:
    return name is None or name in ("UTC", "GMT") or bool(_FIXED_ZONE.fullmatch(name))


def zone_named(name: str) -> TimeZone:
    if name in ("UTC", "GMT"):
        return TimeZone(name)
    if not (found := _FIXED_ZONE.fullmatch(name)):
        raise Unsupported(f"the time zone {name!r}")
    sign, hours, minutes = found[1], int(found[2]), int(found[3] or 0)
    offset = int(f"{sign}1") * (hours * 60 + minutes) * 60_000
    return TimeZone(f"GMT{sign}{hours:02}:{minutes:02}", offset)


def day_number(year: int, month: int, day: int) -> int:
    """Days since 1970. Months count from 0, and excess is carried. Early dates are Julian."""
    years, march_based = divmod(year * 12 + month - 2, 12)
    number = day + (153 * march_based + 2) // 5 + 365 * years + years // 4 + 1_721_117 - _EPOCH
    return number + years // 400 - years // 100 + 2 if year + month // 12 > _REFORM else number


def fields_at(millis: int) -> Fields:
    """The fields of a local time."""
    days, rest = divmod(millis, DAY)
    year = 1970 + days * 400 // 146_097
    while day_number(year, 0, 1) > days:
        year -= 1
    while day_number(year + 1, 0, 1) <= days:
        year += 1
    if year == _REFORM:
        raise Unsupported(f"a date in {_REFORM}")
    day_of_year = days - day_number(year, 0, 1)
    month = day_of_year // 31
    month += day_number(year, month + 1, 1) <= days
    weekday, hour = (days + 4) % 7, rest // 3_600_000
    # A week ends on Saturday, and belongs to that day's year.
    in_next_year = days + 6 - weekday >= day_number(year + 1, 0, 1)
    return {
        Field.ERA: int(year > 0),
        Field.YEAR: year if year > 0 else 1 - year,
        Field.MONTH: month,
        Field.WEEK_OF_YEAR: 1 if in_next_year else (day_of_year + 6 - weekday) // 7 + 1,
        Field.DAY_OF_MONTH: days - day_number(year, month, 1) + 1,
        Field.DAY_OF_YEAR: day_of_year + 1,
        Field.DAY_OF_WEEK: weekday + 1,
        Field.AM_PM: hour // 12,
        Field.HOUR: hour % 12,
        Field.HOUR_OF_DAY: hour,
        Field.MINUTE: rest // 60_000 % 60,
        Field.SECOND: rest // 1000 % 60,
        Field.MILLISECOND: rest % 1000,
    }


def millis_of(fields: Fields) -> int:
    """The local time that fields stand for, however far out of range they are."""
    year = fields[Field.YEAR] if fields[Field.ERA] else 1 - fields[Field.YEAR]
    millis = day_number(year, fields[Field.MONTH], fields[Field.DAY_OF_MONTH]) * DAY
    for field in (Field.HOUR_OF_DAY, Field.MINUTE, Field.SECOND, Field.MILLISECOND):
        millis += fields[field] * _DURATIONS[field]
    sides = {year > _REFORM, year + fields[Field.MONTH] // 12 > _REFORM}
    if sides != {fields_at(millis)[Field.ERA] and millis >= day_number(_REFORM + 1, 0, 1) * DAY}:
        raise Unsupported(f"arithmetic across {_REFORM}")
    return _checked(millis)


def _checked(millis: int) -> int:
    if abs(millis) >= 2**62:
        raise Unsupported("a date so remote")
    return millis


@dataclass
class Date:
    millis: int

    def __str__(self) -> str:
        f = fields_at(self.millis)
        day = f"{WEEKDAYS[f[Field.DAY_OF_WEEK] - 1]:.3} {MONTHS[f[Field.MONTH]]:.3}"
        clock = f"{f[Field.HOUR_OF_DAY]:02}:{f[Field.MINUTE]:02}:{f[Field.SECOND]:02}"
        return f"{day} {f[Field.DAY_OF_MONTH]:02} {clock} UTC {f[Field.YEAR]}"

    def field(self, number: int) -> int:
        return fields_at(self.millis)[number]

    def set_time(self, millis: int) -> None:
        self.millis = millis

    def compare_to(self, other: Date) -> int:
        return (self.millis > other.millis) - (self.millis < other.millis)


def today() -> Date:
    return Date(milliseconds())


class GregorianCalendar:
    """As in Java, fields that are set take effect together, when something is next read."""

    def __init__(self, zone: TimeZone = UTC) -> None:
        self.zone = zone
        self.set_millis(milliseconds())

    def set_millis(self, millis: int) -> None:
        self._millis: int | None = _checked(millis)
        self._fields = fields_at(millis + self.zone.offset)

    def set_time(self, date: Date) -> None:
        self.set_millis(date.millis)

    def millis(self) -> int:
        if self._millis is None:
            self.set_millis(millis_of(self._fields) - self.zone.offset)
            return self.millis()
        return self._millis

    def time(self) -> Date:
        return Date(self.millis())

    def get(self, field: int) -> int:
        self.millis()
        if field not in self._fields:
            raise Unsupported(f"Calendar's field {field}")
        return self._fields[field]

    def set(self, field: int, value: int) -> None:
        if field not in (*_CALENDAR_ORDER, Field.MILLISECOND, Field.HOUR, Field.AM_PM):
            raise Unsupported(f"setting Calendar's field {field}")
        self._millis = None
        self._fields[field] = value
        if field in (Field.HOUR, Field.AM_PM):
            half, hour = self._fields[Field.AM_PM], self._fields[Field.HOUR]
            self._fields[Field.HOUR_OF_DAY] = half * 12 + hour

    def set_date(self, *values: int) -> None:
        for field, value in zip(_CALENDAR_ORDER, values, strict=False):
            self.set(field, value)

    def add(self, field: int, amount: int) -> None:
        if not amount:
            return
        if field in _DURATIONS:
            self.set_millis(self.millis() + amount * _DURATIONS[field])
            return
        if field not in (Field.YEAR, Field.MONTH):
            raise Unsupported(f"adding to Calendar's field {field}")
        months = self.get(Field.YEAR) * 12 + self.get(Field.MONTH)
        year, month = divmod(months + amount * (12 if field == Field.YEAR else 1), 12)
        if year < 1 or not self.get(Field.ERA):
            raise Unsupported("adding years or months before the year 1")
        length = day_number(year, month + 1, 1) - day_number(year, month, 1)
        self.set_date(year, month, min(self.get(Field.DAY_OF_MONTH), length))

    def compare_to(self, other: GregorianCalendar) -> int:
        # Unlike other reads, this leaves the fields as they were set.
        return Date(self._peek()).compare_to(Date(other._peek()))

    def _peek(self) -> int:
        return millis_of(self._fields) - self.zone.offset


def calendar_at(*values: int) -> GregorianCalendar:
    calendar = GregorianCalendar()
    calendar.set_millis(0)
    calendar.set_date(*values)
    if len(values) > 3:
        half, hour = divmod(values[3], 12) if 12 <= values[3] <= 23 else (0, values[3])
        calendar.set(Field.AM_PM, half)
        calendar.set(Field.HOUR, hour)
    return calendar
