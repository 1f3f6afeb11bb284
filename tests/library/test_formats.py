"""Dates and numbers, compiled, against real BeanShell."""

import random

import pytest

from ppl.runtime.values import to_json
from tests.library.compare import agree, attempts, both

DATE_FORMATS = [
    *("yyyy-MM-dd'T'HH:mm:ss", "yyyyMMddHHmmssSSS", "d/M/yy h:mm a", "EEE, dd MMM yyyy kk:mm Z"),
    *(
        "EEEE MMMM d y K 'o''clock' a",
        "yyyy-DDD''HH z",
        "HH:mm:ss.SSSXXX",
        "yyMMdd X",
        "MMMyyyy XX",
    ),
]
ZONES = ["UTC", "GMT", "GMT+2", "GMT-03:30", "GMT+0545", "GMT-0"]


def moments(rng, count):
    spans = [10**3, 10**12, 10**12, 4 * 10**12, 10**14]
    return [str(rng.randint(-span, span)) for span in rng.choices(spans, k=count)]


@pytest.mark.parametrize("locale", ["US", "UK"])
def test_formatting_dates(locale):
    rng = random.Random(3)
    patterns = [*DATE_FORMATS, "G LLL LL u yyy SS hh", "'open", "yyyy-q", ""]
    patterns += ["YYYY-ww YY"] * (locale == "US")
    make = f"f = new java.text.SimpleDateFormat(p, Locale.{locale})"
    text = "d = new Date(Long.parseLong(t)); z = TimeZone.getTimeZone(zone);"
    text += attempts(
        "d",
        "d.getYear()",
        "d.getDay() + d.getHours()",
        "z.getID()",
        "java.text.DateFormat.getDateTimeInstance().format(d)",
    )
    text += f"try {{ {make}; f.setTimeZone(z); out.add(f.format(d)); }}"
    text += 'catch (e) { out.add("" + e); }'
    count = 600
    inputs = {"p": rng.choices(patterns, k=count), "zone": rng.choices(ZONES, k=count)}
    agree(text, t=moments(rng, count), **inputs, may_refuse=0.03)


@pytest.mark.parametrize("lenient", ["true", "false"])
def test_parsing_dates(lenient):
    rng = random.Random(4)
    count = 1500
    text = f"""f = new java.text.SimpleDateFormat(p); f.setTimeZone(TimeZone.getTimeZone(zone));
        s = f.format(new Date(Long.parseLong(t))); int at = Integer.parseInt(cut) % s.length();
        g = new java.text.SimpleDateFormat(p); g.setLenient({lenient});
        bad = s.substring(0, at) + piece + s.substring(at + 1);"""
    agree(
        text + attempts("s", "g.parse(s).getTime()", "bad", "g.parse(bad).getTime()"),
        t=moments(rng, count),
        p=rng.choices(DATE_FORMATS, k=count),
        zone=rng.choices(ZONES, k=count),
        cut=[str(rng.randrange(99)) for _ in range(count)],
        piece=rng.choices(["", " ", "0", "9", "-", "x", "12", "  3", "٣"], k=count),
        may_refuse=0.15,
    )


@pytest.mark.parametrize(
    "start",
    [
        "c = Calendar.getInstance(); c.setTime(new Date(Long.parseLong(t)));",
        'c = Calendar.getInstance(TimeZone.getTimeZone("GMT-5"));'
        "c.setTimeInMillis(Long.parseLong(t));",
        "c = new GregorianCalendar(2000, 0, 31, Math.abs(t.hashCode() % 30), 5);",
    ],
)
def test_calendar(start):
    rng = random.Random(5)
    moves = [("add", n) for n in (1, 2, 3, 5, 6, 10, 11, 12, 13, 14)]
    moves += [("set", n) for n in (2, 5, 9, 10, 11, 12, 13, 14)]
    plans = [
        " ".join(f"{verb},{field},{rng.randint(-3, 40)}" for verb, field in rng.choices(moves, k=4))
        for _ in range(400)
    ]
    text = (
        start
        + """for (step : plan.split(" ")) { w = step.split(",");
        int field = Integer.parseInt(w[1]); int n = Integer.parseInt(w[2]);
        if (w[0].equals("add")) c.add(field, n); else c.set(field, n); }"""
    )
    fields = "YEAR MONTH DATE DAY_OF_YEAR DAY_OF_WEEK WEEK_OF_YEAR AM_PM HOUR MINUTE MILLISECOND"
    reads = attempts("c.getTime()", *(f"c.get(Calendar.{name})" for name in fields.split()))
    times = [str(rng.randint(-(10**12), 4 * 10**12)) for _ in plans]
    agree(text + reads, t=times, plan=plans)


def decimals(rng, count):
    digits = ["0", "5", "15", "25", "1005", "2675", "999", "9995", "100", "123456789", "7" * 25]
    return [
        f"{rng.choice(['', '', '-'])}{rng.choice(digits)}e{rng.randint(-7, 3)}"
        for _ in range(count)
    ]


def test_decimal_format():
    rng = random.Random(6)
    patterns = ["0.00", "#.##", "###.##", "#,##0.0#", "000", "#", "#.", ".#", ".00", "#.00"]
    patterns += ["0.0000", "0.0%", "$#,#0", "#,###", "0.000x", "#0.0##", "#,##0.###"]
    numbers = [*decimals(rng, 2000), "1e300", "4.9e-324"]
    text = "import java.text.*; f = new DecimalFormat(p); double x = Double.parseDouble(a);"
    text += "n = NumberFormat.getInstance(); n.setMaximumFractionDigits(p.length() - 2);"
    text += attempts(
        *(
            "f.format(x)",
            "f.format(x / 0)",
            "f.format((float) x)",
            "f.format((long) x)",
            "n.format(x)",
        ),
        *("f.format(new Double(x))", "f.format(new Integer((int) x))", "f.format(new Float(x))"),
        *("f.format(new java.math.BigDecimal(a))", "NumberFormat.getPercentInstance().format(x)"),
        messages=False,
    )
    agree(text, a=numbers, p=rng.choices(patterns, k=len(numbers)))


def test_big_decimal():
    rng = random.Random(7)
    modes = ["UP", "DOWN", "CEILING", "FLOOR", "HALF_UP", "HALF_DOWN", "HALF_EVEN", "UNNECESSARY"]
    text = "import java.math.*; x = new BigDecimal(a); y = new BigDecimal(b);" + attempts(
        *(
            f"x.{name}(y)"
            for name in ("add", "subtract", "multiply", "divide", "compareTo", "equals")
        ),
        *(f"x.{name}()" for name in ("negate", "abs", "signum", "scale", "precision", "intValue")),
        *(
            f"x.{name}()"
            for name in ("longValue", "doubleValue", "toPlainString", "stripTrailingZeros")
        ),
        *(f"x.setScale(2, RoundingMode.{mode})" for mode in modes),
        *(
            f"x.divide(y.abs().add(new BigDecimal(3)), 1, BigDecimal.ROUND_{mode})"
            for mode in modes
        ),
        *(
            "new BigDecimal(x.doubleValue())",
            "BigDecimal.valueOf(x.doubleValue())",
            "x.setScale(-1)",
        ),
        messages=False,
    )
    agree(text, a=decimals(rng, 300), b=decimals(rng, 300))


def test_big_integer():
    numbers = ["0", "-7", "+2", "007", "4294967297", "-" + "9" * 30]
    binary = (
        "add",
        "subtract",
        "multiply",
        "divide",
        "remainder",
        "mod",
        "gcd",
        "compareTo",
        "equals",
    )
    text = "import java.math.*; x = new BigInteger(a); y = new BigInteger(b);" + attempts(
        *(f"x.{name}(y)" for name in binary),
        *(
            "x.intValue()",
            "x.longValue()",
            "x.doubleValue()",
            "x.pow(200)",
            "x.add(BigInteger.ONE)",
            "x.toString(16)",
        ),
        "new BigInteger(1, a.getBytes())",
        messages=False,
    )
    agree(text, a=numbers, b=numbers, every_pair=True)


def test_big_number_as_an_output():
    ours, real = both('out = new Object[] {new java.math.BigDecimal("1.50")};', {})
    assert to_json(list(ours())) == to_json(real()) == [["1.50"]]


def test_base64_and_digests():
    text = "import org.apache.commons.codec.digest.*; d = a.getBytes();" + attempts(
        "new String(org.apache.commons.codec.binary.Base64.encodeBase64(d))",
        'new String(org.apache.commons.codec.binary.Base64.decodeBase64("YW\\r\\nI=".getBytes()))',
        "s = Base64.getEncoder().encodeToString(d)",
        'new String(Base64.getDecoder().decode(s.replace("=", "")))',
        "DigestUtils.md5Hex(a)",
        'new java.math.BigInteger(1, java.security.MessageDigest.getInstance("SHA-1").digest(d))',
        messages=False,
    )
    agree('s = "";' + text, a=["", "a", "ab", "é😀" * 40])
