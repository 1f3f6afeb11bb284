"""The dates of java.util."""

from ppl.runtime.activities.base import Effect
from ppl.runtime.java import dates
from ppl.runtime.java.dates import Date, Field, GregorianCalendar
from ppl.runtime.java.table import Member, define

_CONSTANTS = {
    **{field.name: field.value for field in Field},
    "DATE": Field.DAY_OF_MONTH.value,
    **{name.upper(): number for number, name in enumerate(dates.MONTHS)},
    **{name.upper(): number for number, name in enumerate(dates.WEEKDAYS, 1)},
    "AM": 0,
    "PM": 1,
}
_DATE_PARTS = {
    "Year": (Field.YEAR, 1900),
    "Month": (Field.MONTH, 0),
    "Date": (Field.DAY_OF_MONTH, 0),
    "Day": (Field.DAY_OF_WEEK, 1),
    "Hours": (Field.HOUR_OF_DAY, 0),
    "Minutes": (Field.MINUTE, 0),
    "Seconds": (Field.SECOND, 0),
}
_NOW = Member(GregorianCalendar, Effect.READS)
_DATE_AND_TIME = [", ".join(["int"] * count) for count in (3, 5, 6)]

define(
    "java.util.Locale",
    dates.Locale,
    members={f"static Locale {locale.name}": locale for locale in dates.Locale},
)
define(
    "java.util.TimeZone",
    dates.TimeZone,
    members={
        "static TimeZone getTimeZone(String)": Member(dates.zone_named, accepts=dates.accepts_zone),
        "String getID()": "{0}.name",
    },
)
define(
    "java.util.Date",
    Date,
    extends="Comparable",
    members={
        "new()": Member(dates.today, Effect.READS),
        "new(long)": Date,
        "long getTime()": "{0}.millis",
        "void setTime(long)": Date.set_time,
        "boolean before(Date)": "({0}.millis < {1}.millis)",
        "boolean after(Date)": "({0}.millis > {1}.millis)",
        "int compareTo(Date)": Date.compare_to,
        **{
            f"int get{name}()": f"({{0}}.field({field.value}) - {origin})"
            for name, (field, origin) in _DATE_PARTS.items()
        },
    },
)
define(
    "java.util.Calendar",
    GregorianCalendar,
    extends="Comparable",
    members={
        **{f"static int {name}": str(value) for name, value in _CONSTANTS.items()},
        "static GregorianCalendar getInstance()": _NOW,
        "static GregorianCalendar getInstance(TimeZone)": _NOW,
        "Date getTime()": GregorianCalendar.time,
        "void setTime(Date)": GregorianCalendar.set_time,
        "long getTimeInMillis()": GregorianCalendar.millis,
        "void setTimeInMillis(long)": GregorianCalendar.set_millis,
        "int get(int)": GregorianCalendar.get,
        "void set(int, int)": GregorianCalendar.set,
        **{f"void set({fields})": GregorianCalendar.set_date for fields in _DATE_AND_TIME},
        "void add(int, int)": GregorianCalendar.add,
        "int compareTo(Calendar)": GregorianCalendar.compare_to,
    },
)
define(
    "java.util.GregorianCalendar",
    GregorianCalendar,
    extends="Calendar",
    members={
        "new()": _NOW,
        "new(TimeZone)": _NOW,
        **{f"new({fields})": dates.calendar_at for fields in _DATE_AND_TIME},
    },
)
