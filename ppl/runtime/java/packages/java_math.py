"""java.math."""

from ppl.runtime.java import big_numbers
from ppl.runtime.java.big_numbers import BigDecimal, BigInteger, RoundingMode
from ppl.runtime.java.table import Implementation, define
from ppl.runtime.java.throwables import ArithmeticException, NumberFormatException


def _arithmetic(number: type[BigInteger | BigDecimal]) -> dict[str, Implementation]:
    name = number.__name__
    return {
        f"static {name} valueOf(long)": number,
        f"static {name} ZERO": number.zero,
        f"static {name} ONE": number.one,
        f"{name} add({name})": number.add,
        f"{name} subtract({name})": number.subtract,
        f"{name} multiply({name})": number.multiply,
        f"{name} divide({name})": number.divide,
        f"{name} negate()": number.negate,
        f"{name} abs()": number.abs,
        "int signum()": number.signum,
        f"int compareTo({name})": number.compare_to,
        "int intValue()": number.int_value,
        "long longValue()": number.long_value,
        "float floatValue()": None,
        "double doubleValue()": number.double_value,
    }


define(
    "java.math.RoundingMode",
    RoundingMode,
    extends="Comparable",
    members={f"static RoundingMode {mode}": mode for mode in RoundingMode},
)
define(
    "java.math.BigInteger",
    BigInteger,
    extends="Number Comparable",
    rewords=(NumberFormatException,),
    members={
        **_arithmetic(BigInteger),
        "new(String)": big_numbers.parse_integer,
        "new(int, byte[])": big_numbers.integer_of_bytes,
        "BigInteger remainder(BigInteger)": BigInteger.remainder,
        "BigInteger mod(BigInteger)": BigInteger.mod,
        "BigInteger gcd(BigInteger)": BigInteger.gcd,
        "BigInteger pow(int)": BigInteger.pow,
        "String toString(int)": BigInteger.in_radix,
    },
)
define(
    "java.math.BigDecimal",
    BigDecimal,
    extends="Number Comparable",
    rewords=(NumberFormatException, ArithmeticException),
    members={
        **_arithmetic(BigDecimal),
        **{f"static int ROUND_{mode}": str(mode.value) for mode in RoundingMode},
        "new(String)": big_numbers.parse_decimal,
        "new(int)": BigDecimal,
        "new(long)": BigDecimal,
        "new(double)": big_numbers.exact_decimal,
        "static BigDecimal valueOf(double)": big_numbers.printed_decimal,
        **{
            f"BigDecimal {call.format(mode)}": method
            for mode in ("int", "RoundingMode")
            for call, method in (
                ("divide(BigDecimal, {})", BigDecimal.divide_rounding),
                ("divide(BigDecimal, int, {})", BigDecimal.divide_to_scale),
                ("setScale(int, {})", BigDecimal.set_scale),
            )
        },
        "BigDecimal setScale(int)": BigDecimal.set_scale,
        "BigDecimal stripTrailingZeros()": BigDecimal.strip_zeros,
        "BigInteger toBigInteger()": BigDecimal.to_integer,
        "String toPlainString()": BigDecimal.plain,
        "int scale()": "{0}.scale",
        "int precision()": BigDecimal.precision,
    },
)
