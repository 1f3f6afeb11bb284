"""java.lang."""

import math
import time

from ppl.runtime.activities.base import Effect
from ppl.runtime.java import (
    boxes,
    buffers,
    characters,
    charsets,
    floats,
    formatter,
    integers,
    maths,
    objects,
    randoms,
    strings,
    system,
    throwables,
)
from ppl.runtime.java.buffers import Buffer, StringBuffer, StringBuilder
from ppl.runtime.java.regex import methods as regex
from ppl.runtime.java.system import Console
from ppl.runtime.java.table import Implementation, Member, define, define_exceptions
from ppl.runtime.java.throwables import Throwable

_CHARSET = "java.nio.charset.Charset"

define(
    "java.lang.Object", members={"String toString()": str, "boolean equals(Object)": "{0} == {1}"}
)
define("java.lang.Comparable")
define("java.lang.Iterable")
define("java.lang.CharSequence")

define(
    "java.lang.String",
    str,
    extends="CharSequence Comparable",
    members={
        "new()": "''",
        "new(String)": "{0}",
        "new(StringBuffer)": str,
        "new(StringBuilder)": str,
        "new(char[])": "''.join({0})",
        "new(char[], int, int)": strings.from_chars,
        "new(byte[])": charsets.decode,
        "new(byte[], String)": Member(charsets.decode, accepts=charsets.accepts),
        f"new(byte[], {_CHARSET})": charsets.decode,
        "new(byte[], int, int)": strings.from_bytes,
        "new(byte[], int, int, String)": Member(strings.from_bytes, accepts=charsets.accepts),
        "static String valueOf(char[])": "''.join({0})",
        "static String valueOf(char[], int, int)": strings.from_chars,
        "static String valueOf(Object)": objects.to_string,
        "static String valueOf(boolean)": objects.to_string,
        "static String valueOf(char)": "{0}",
        "static String valueOf(int)": str,
        "static String valueOf(long)": str,
        "static String valueOf(float)": floats.float_text,
        "static String valueOf(double)": floats.double_text,
        "static String format(String, Object[]?)": Member(
            formatter.format_text, accepts=formatter.accepts
        ),
        "static String join(CharSequence, Iterable<CharSequence>)": strings.join,
        "static String join(CharSequence, CharSequence[])": strings.join,
        "String toString()": "{0}",
        "String intern()": "{0}",
        "int hashCode()": objects.hash_code,
        "int length()": len,
        "boolean isEmpty()": "not {0}",
        "boolean isBlank()": strings.is_blank,
        "char charAt(int)": Member(strings.char_at, quick="{0}[{1}]"),
        "String substring(int)": strings.substring,
        "String substring(int, int)": strings.substring,
        "String subSequence(int, int)": strings.substring,
        "String trim()": strings.trim,
        "String strip()": strings.strip,
        "String concat(String)": "{0} + {1}",
        "String repeat(int)": strings.repeat,
        "String toUpperCase()": characters.upper_case,
        "String toLowerCase()": characters.lower_case,
        # The library has only English locales.
        "String toUpperCase(Locale)": characters.upper_case,
        "String toLowerCase(Locale)": characters.lower_case,
        "boolean equalsIgnoreCase(String?)": strings.equals_ignore_case,
        "boolean contentEquals(CharSequence)": "{0} == str({1})",
        "int compareTo(String)": strings.compare_to,
        "int compareToIgnoreCase(String)": strings.compare_ignoring_case,
        # String stands before CharSequence where it makes plainer code.
        "boolean contains(String)": "{1} in {0}",
        "boolean contains(CharSequence)": "str({1}) in {0}",
        "boolean startsWith(String)": str.startswith,
        "boolean startsWith(String, int)": strings.starts_with,
        "boolean endsWith(String)": str.endswith,
        "int indexOf(String)": str.find,
        "int indexOf(String, int)": strings.index_of,
        "int indexOf(char)": str.find,
        "int indexOf(int)": strings.index_of_code,
        "int indexOf(int, int)": strings.index_of_code,
        "int lastIndexOf(String)": str.rfind,
        "int lastIndexOf(String, int)": strings.last_index_of,
        "int lastIndexOf(char)": str.rfind,
        "int lastIndexOf(int)": strings.last_index_of_code,
        "int lastIndexOf(int, int)": strings.last_index_of_code,
        "String replace(char, char)": str.replace,
        "String replace(String, String)": str.replace,
        "String replace(CharSequence, CharSequence)": "{0}.replace(str({1}), str({2}))",
        "String replaceAll(String, String)": Member(
            regex.replace_all, accepts=regex.accepts_groups
        ),
        "String replaceFirst(String, String)": Member(
            regex.replace_first, accepts=regex.accepts_groups
        ),
        "boolean matches(String)": Member(regex.matches, accepts=regex.accepts),
        "String[] split(String)": Member(regex.split, accepts=regex.accepts),
        "String[] split(String, int)": Member(regex.split, accepts=regex.accepts),
        "char[] toCharArray()": list,
        "byte[] getBytes()": charsets.encode,
        "byte[] getBytes(String)": Member(charsets.encode, accepts=charsets.accepts),
        f"byte[] getBytes({_CHARSET})": charsets.encode,
    },
)

for _buffer, _new in ((StringBuffer, buffers.new_buffer), (StringBuilder, buffers.new_builder)):
    define(
        f"java.lang.{_buffer.__name__}",
        _buffer,
        extends="CharSequence Comparable",
        members={
            "new()": _buffer,
            "new(int)": _new,
            "new(CharSequence)": _new,
            "String toString()": "{0}.getvalue()",
            # BeanShell takes null for a char[] in a StringBuffer, but not in a StringBuilder.
            **({"This append(null)": Buffer.append} if _buffer is StringBuilder else {}),
            "This append(char[])": "{0}.append(''.join({1}))",
            "This append(null, int, int)": None,
            "This append(char[], int, int)": Buffer.append_chars,
            "This append(String)": "({0}.write({1}), {0})[-1]",
            "This append(char)": "({0}.write({1}), {0})[-1]",
            "This append(float)": Buffer.append_float,
            "This insert(int, char[])": None,
            "This insert(int, float)": None,
            "This insert(int, char)": Buffer.insert,
            **{
                signature.format(kind): method
                for kind in ("Object", "boolean", "int", "long", "double")
                for signature, method in (
                    ("This append({})", Buffer.append),
                    ("This insert(int, {})", Buffer.insert),
                )
            },
            "int length()": "{0}.tell()",
            "char charAt(int)": Buffer.char_at,
            "void setCharAt(int, char)": Buffer.set_char_at,
            "void setLength(int)": Buffer.set_length,
            "This deleteCharAt(int)": Buffer.delete_char_at,
            "This delete(int, int)": Buffer.replace,
            "This replace(int, int, String)": Buffer.replace,
            "This reverse()": Buffer.reverse,
            "String substring(int)": Buffer.substring,
            "String substring(int, int)": Buffer.substring,
            "int indexOf(String)": Buffer.index_of,
            "int indexOf(String, int)": Buffer.index_of,
            "int lastIndexOf(String)": "str({0}).rfind({1})",
        },
    )

define(
    "java.lang.Number",
    members={
        "int intValue()": boxes.int_value,
        "long longValue()": boxes.long_value,
        "float floatValue()": boxes.float_value,
        "double doubleValue()": float,
    },
)


def _wrapper(name: str, python: type, primitive: str, members: dict[str, Implementation]) -> None:
    boxing = "{0}" if python is int else python
    shared: dict[str, Implementation] = {
        f"new({primitive})": boxing,
        f"static {name} valueOf({primitive})": boxing,
        "int hashCode()": objects.hash_code,
    }
    extends = "Comparable" if primitive in ("boolean", "char") else "Number Comparable"
    define(f"java.lang.{name}", python, extends=extends, members=shared | members)


_wrapper("Byte", boxes.Byte, "byte", {"new(String?)": None})
_wrapper("Short", boxes.Short, "short", {"new(String?)": None})
_wrapper(
    "Integer",
    int,
    "int",
    {
        "static int MAX_VALUE": "2 ** 31 - 1",
        "static int MIN_VALUE": "-2 ** 31",
        "new(String?)": integers.parse_int,
        "static Integer valueOf(String?)": integers.parse_int,
        "static Integer valueOf(String?, int)": integers.parse_int,
        "static int parseInt(String?)": integers.parse_int,
        "static int parseInt(String?, int)": integers.parse_int,
        "static String toString(int)": str,
        "static String toString(int, int)": integers.in_radix,
        "static String toHexString(int)": "format({0} % 2 ** 32, 'x')",
        "static String toOctalString(int)": "format({0} % 2 ** 32, 'o')",
        "static String toBinaryString(int)": "format({0} % 2 ** 32, 'b')",
        "static int compare(int, int)": objects.compare,
        "int compareTo(Integer)": objects.compare,
        "int intValue()": "{0}",
    },
)
_wrapper(
    "Long",
    boxes.Long,
    "long",
    {
        "static long MAX_VALUE": "2 ** 63 - 1",
        "static long MIN_VALUE": "-2 ** 63",
        "new(String?)": boxes.long_of,
        "static Long valueOf(String?)": boxes.long_of,
        "static long parseLong(String?)": integers.parse_long,
        "static long parseLong(String?, int)": integers.parse_long,
        "static String toString(long)": str,
        "static String toString(long, int)": integers.in_radix,
        "static String toHexString(long)": "format({0} % 2 ** 64, 'x')",
        "static int compare(long, long)": objects.compare,
        "int compareTo(Long)": objects.compare,
    },
)


def _real(name: str, primitive: str) -> dict[str, Implementation]:
    return {
        f"static {primitive} NaN": "float('nan')",
        f"static {primitive} POSITIVE_INFINITY": "float('inf')",
        f"static {primitive} NEGATIVE_INFINITY": "float('-inf')",
        f"static boolean isNaN({primitive})": math.isnan,
        f"static boolean isInfinite({primitive})": math.isinf,
        f"static int compare({primitive}, {primitive})": boxes.compare_reals,
        "boolean isNaN()": math.isnan,
        "boolean isInfinite()": math.isinf,
        f"int compareTo({name})": boxes.compare_reals,
    }


_wrapper(
    "Double",
    boxes.Double,
    "double",
    {
        **_real("Double", "double"),
        "static double MAX_VALUE": "1.7976931348623157e308",
        "static double MIN_VALUE": "5e-324",
        "new(String)": boxes.double_of,
        "static Double valueOf(String)": boxes.double_of,
        "static double parseDouble(String)": floats.parse_double,
        "static String toString(double)": floats.double_text,
    },
)
_wrapper(
    "Float",
    boxes.Float,
    "float",
    {
        **_real("Float", "float"),
        "static float MAX_VALUE": "3.4028234663852886e38",
        "static float MIN_VALUE": "2.0 ** -149",
        "float floatValue()": float,
        "new(double)": boxes.narrowed,
        "new(String)": boxes.float_of,
        "static Float valueOf(String)": boxes.float_of,
        "static float parseFloat(String)": floats.parse_float,
        "static String toString(float)": floats.float_text,
    },
)
_wrapper(
    "Boolean",
    boxes.Boolean,
    "boolean",
    {
        "static Boolean TRUE": boxes.true,
        "static Boolean FALSE": boxes.Boolean,
        "new(String?)": boxes.boolean_of,
        "static Boolean valueOf(String?)": boxes.boolean_of,
        "static boolean parseBoolean(String?)": boxes.parse_boolean,
        "static String toString(boolean)": objects.to_string,
        "boolean booleanValue()": bool,
    },
)
_wrapper(
    "Character",
    boxes.Character,
    "char",
    {
        "static boolean isDigit(char)": "{0}.isdecimal()",
        "static boolean isLetter(char)": characters.is_letter,
        "static boolean isLetterOrDigit(char)": characters.is_letter_or_digit,
        "static boolean isUpperCase(char)": characters.is_upper_case,
        "static boolean isLowerCase(char)": characters.is_lower_case,
        "static boolean isWhitespace(char)": characters.is_whitespace,
        "static char toUpperCase(char)": characters.upper,
        "static char toLowerCase(char)": characters.lower,
        "static int digit(char, int)": integers.digit,
        "static String toString(char)": "{0}",
        "char charValue()": str,
    },
)

# Not log, exp, pow or the trigonometric functions: their last bit depends on the JVM.
define(
    "java.lang.Math",
    members={
        "static double PI": "3.141592653589793",
        "static double E": "2.718281828459045",
        "static int abs(int)": maths.abs_int,
        "static long abs(long)": maths.abs_long,
        "static int round(float)": maths.round_float,
        "static long round(double)": maths.round_double,
        "static double floor(double)": maths.floor,
        "static double ceil(double)": maths.ceil,
        "static double rint(double)": maths.rint,
        "static double sqrt(double)": maths.sqrt,
        "static double random()": Member(randoms.random, Effect.READS),
        **{
            f"static {kind} {name}({kind}, {kind})": function
            for kind in ("int", "long")
            for name, function in (("max", max), ("min", min), ("floorMod", integers.floor_mod))
        },
        "static int floorMod(long, int)": integers.floor_mod,
        **{
            f"static {kind} {signature.replace('T', kind)}": function
            for kind in ("float", "double")
            for signature, function in (
                ("abs(T)", abs),
                ("signum(T)", maths.signum),
                ("max(T, T)", maths.maximum),
                ("min(T, T)", maths.minimum),
            )
        },
    },
)

define(
    "java.lang.System",
    members={
        "static System$Console out": Console,
        "static System$Console err": Console,
        "static String lineSeparator()": r"'\n'",
        "static String getProperty(String)": Member(
            system.get_property, accepts=system.knows_property
        ),
        "static String getProperty(String, String?)": Member(
            system.get_property, accepts=system.knows_property
        ),
        "static String? getenv(String)": Member(system.get_variable, Effect.READS),
        "static long currentTimeMillis()": Member(system.milliseconds, Effect.READS),
        "static long nanoTime()": Member(time.monotonic_ns, Effect.READS),
        "static void exit(int)": system.exit_script,
    },
)
define(
    "java.lang.System$Console",
    Console,
    members={
        "void println(null)": Console.write_line,
        "void print(null)": Console.write,
        "void println(char[])": "{0}.write_line(''.join({1}))",
        "void print(char[])": "{0}.write(''.join({1}))",
        "void println()": Console.write_line,
        "void println(Object)": Console.write_line,
        "void print(Object)": Console.write,
        "This printf(String, Object[]?)": Member(
            Console.write_formatted, accepts=formatter.accepts
        ),
        "void flush()": Console.flush,
    },
)
define("java.lang.Thread", members={"static void sleep(long)": system.sleep})

define(
    "java.lang.Throwable",
    Throwable,
    members={
        "String? getMessage()": "{0}.message",
        "String? getLocalizedMessage()": "{0}.message",
        "void printStackTrace()": Throwable.print_stack_trace,
    },
)
define_exceptions(
    throwables.JavaException,
    throwables.RuntimeException,
    throwables.IllegalArgumentException,
    throwables.IllegalStateException,
    throwables.UnsupportedOperationException,
    causes=True,
)
define_exceptions(
    throwables.ArithmeticException,
    throwables.ArrayIndexOutOfBoundsException,
    throwables.ClassCastException,
    throwables.IndexOutOfBoundsException,
    throwables.InterruptedException,
    throwables.NegativeArraySizeException,
    throwables.NullPointerException,
    throwables.NumberFormatException,
    throwables.StringIndexOutOfBoundsException,
)
