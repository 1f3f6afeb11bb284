"""The kernels against real BeanShell: random scripts, and the cases that SQL engines get wrong."""

from collections import Counter

import pytest

from tests.column.fuzzing import KINDS, trial
from tests.column.harness import compare, compiled, through_kernel

TEXTS = [
    "",
    " ",
    "a,b,,",
    ",,",
    "\t x\n",
    "\xa0é",
    "ß",
    "ΟΔΟΣ",
    "İ",
    "a😀b",
    "7",
    " 5",
    "-2147483648",
]


@pytest.mark.parametrize("kind", KINDS)
def test_random_scripts(kind):
    counts = sum((trial(kind, seed) for seed in range(70)), Counter())
    assert counts["scripts"] > 30
    assert counts["answered"] > 0.6 * counts["possible"]


@pytest.mark.parametrize(
    ("value", "depth"),
    [
        *((f"a.split({arguments})", 1) for arguments in ('","', '",", -1', '",", 2', '"\\\\s+"')),
        *((value, 0) for value in ('a.split(",")[0]', "a.trim()", "a.length()", "a + null")),
        *((value, 0) for value in ("a.substring(1, 3)", "a.toUpperCase()", "a.toLowerCase()")),
        *((value, 0) for value in ("Integer.parseInt(a) / -2", "Integer.parseInt(a) - 1")),
        *((value, 0) for value in ('a.replace("b", "$1")', 'a.matches("\\\\w*")')),
        *((value, 0) for value in ("Math.round(-2.5 * a.length())", "a.length() * 1e6")),
    ],
)
def test_java_is_not_sql(value, depth):
    activity = compiled(f"out = {value};", {"a": 0}, {"out": depth})
    assert compare(activity, [{"a": text} for text in TEXTS]).answered


def test_rows_outside_the_guards_are_left_to_python_mode():
    text = 'unused = a.charAt(1); if (a.equals("no")) throw new Exception(); out = a.substring(2);'
    activity = compiled(text, {"a": 0}, {"out": 0})
    rows = [{"a": text} for text in ("abc", "a", "no", "a😀", "éèê")]
    assert through_kernel(activity, rows) == [["c"], None, None, None, ["ê"]]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('out = a;\nwhile (out.length() < 9) out += "!";', "line 2: the number of turns"),
        ("out = new File(a).getName();", "line 1: File has no kernels"),
        ("x = a;", "the output out is never set"),
    ],
)
def test_a_declined_script_is_told_why(text, reason):
    assert compiled(text, {"a": 0}, {"out": 0}).startswith(reason)
