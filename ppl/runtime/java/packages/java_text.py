"""java.text."""

from ppl.runtime.activities.base import Effect
from ppl.runtime.java import date_format, decimal_format
from ppl.runtime.java.date_format import SimpleDateFormat
from ppl.runtime.java.decimal_format import DecimalFormat
from ppl.runtime.java.table import Member, define

define("java.text.ParseException", date_format.ParseException, extends="Exception")
define(
    "java.text.DateFormat",
    SimpleDateFormat,
    members={
        "static SimpleDateFormat getInstance()": SimpleDateFormat,
        "static SimpleDateFormat getDateInstance()": date_format.date_instance,
        "static SimpleDateFormat getTimeInstance()": date_format.time_instance,
        "static SimpleDateFormat getDateTimeInstance()": date_format.date_time_instance,
        "String format(Date)": SimpleDateFormat.format,
        # The century of a two-digit year depends on today's date.
        "Date parse(String)": Member(SimpleDateFormat.parse, Effect.READS),
        "void setTimeZone(TimeZone)": SimpleDateFormat.set_zone,
        "void setLenient(boolean)": SimpleDateFormat.set_lenient,
    },
)
define(
    "java.text.SimpleDateFormat",
    SimpleDateFormat,
    extends="DateFormat",
    members={
        "new()": SimpleDateFormat,
        "new(String)": Member(SimpleDateFormat, accepts=date_format.accepts),
        "new(String, Locale)": Member(SimpleDateFormat, accepts=date_format.accepts),
        "void applyPattern(String)": Member(
            SimpleDateFormat.apply_pattern, accepts=date_format.accepts
        ),
        "String toPattern()": "{0}.pattern",
    },
)
define(
    "java.text.NumberFormat",
    DecimalFormat,
    members={
        "static DecimalFormat getInstance()": DecimalFormat,
        "static DecimalFormat getNumberInstance()": DecimalFormat,
        "static DecimalFormat getIntegerInstance()": decimal_format.integer_instance,
        "static DecimalFormat getPercentInstance()": decimal_format.percent_instance,
        "String format(long)": DecimalFormat.format,
        "String format(double)": DecimalFormat.format,
        "String format(Object)": DecimalFormat.format_object,
        "void setGroupingUsed(boolean)": DecimalFormat.set_grouping,
        "void setMinimumIntegerDigits(int)": DecimalFormat.set_least_whole,
        "void setMinimumFractionDigits(int)": DecimalFormat.set_least_fraction,
        "void setMaximumFractionDigits(int)": DecimalFormat.set_most_fraction,
    },
)
define(
    "java.text.DecimalFormat",
    DecimalFormat,
    extends="NumberFormat",
    members={
        "new()": DecimalFormat,
        "new(String)": Member(DecimalFormat, accepts=decimal_format.accepts),
    },
)
