"""Translated patterns against java.util.regex."""

import random
from collections import Counter

import pytest

from ppl.runtime.java.regex import (
    PatternSyntaxError,
    UntranslatableError,
    compile_pattern,
    methods,
    obstacle,
    sets,
)
from ppl.runtime.java.utf16 import to_units
from tests.jvm.oracle import run
from tests.regex.differential import Java, differences, fuzz

EVERYDAY = r"""
, \s+ \| . \. ^\s+|\s+$ (?m)^ (?m)$ \b \r?\n \R+ (.)\1+ (?i)<(\w+)>.*</ (?<=\w)(?=[A-Z]) [^\p{L}\d]+
(?<year>\d{4})-(\d\d)(-(\d\d))? ,(?=(?:[^"]*"[^"]*")*[^"]*$) .*?([^\\/]+)$ (?s)<a.*?> [a-e&&[^bd]]
(?iu)straẞe|x (\w+\.)+\w+ (?:a*)* \p{InCombiningDiacriticalMarks}+ (?<!\\); []a] [\w-.]+ a{2}{3}
""".replace("straẞe", "étÉ").split()
TEXTS = [
    "",
    ",,",
    " a, b;c\\;d,, ",
    "2024-05-06 x.y.z",
    "<B>éTé</b>\r\nfooBar\n",
    'aa,"b,c",😀😀e\u0301',
]


def test_random_patterns():
    found, counts = fuzz(range(700))
    assert found == []
    assert counts["comparisons"] > 10_000


@pytest.mark.parametrize("pattern", EVERYDAY)
def test_everyday_pattern_is_translated(pattern):
    assert obstacle(pattern, groups=False) is None
    for seed in range(3):
        assert list(differences(pattern, 0, TEXTS, random.Random(seed), Counter())) == []


@pytest.mark.parametrize("pattern", [r"\G", r"\X", r"(?U)\w", r"(?<=a+)", r"\p{IsHan}", r"(a?){2}"])
def test_untranslatable_pattern_is_declined_or_fails_loudly(pattern):
    assert not methods.accepts(pattern)
    with pytest.raises(UntranslatableError, match="--force-jvm"):
        methods.split("a", pattern)


def test_group_that_java_leaves_stale_is_refused_only_when_used():
    pattern = "(?!(a)b)."
    assert methods.accepts(pattern) and not methods.accepts_groups(pattern)
    assert methods.replace_all("ab", pattern, "-") == "a-"
    with pytest.raises(UntranslatableError):
        methods.replace_all("ab", pattern, "$1")


@pytest.mark.parametrize(
    "pattern", ["*", "a|+", "(", ")", "a)", "[", "[a", "{", "a{x", "\\", r"\y", "[z-a]", "(?z)"]
)
def test_common_syntax_errors_have_javas_message(pattern):
    with pytest.raises(PatternSyntaxError) as raised:
        compile_pattern(pattern)
    assert str(raised.value) == run('try { "".split(p); } catch (e) { out = "" + e; }', p=pattern)


@pytest.mark.parametrize("name", ["L", "Lu", "Mn", "Nd", "P", "So", "Cn", "InGreek", "InCyrillic"])
def test_unicode_tables_are_javas(name):
    ranges = sets.unicode_property(name, ignore_case=False)
    edges = {code + step for span in ranges for code in span for step in (-1, 0, 1)}
    text = "".join(chr(code) for code in edges if code < 0xD800 or 0xDFFF < code <= sets.LAST)
    pattern = rf"\p{{{name}}}"
    assert list(differences(pattern, 0, [text], random.Random(0), Counter())) == []


def test_unicode_case_is_javas():
    text = to_units("".join(map(chr, sets.case_table())))
    for pattern in (
        "(?iu)[\u0100-\u1f00]",
        "(?iu)[\u1f80-\u2fff]",
        "(?iu)[\ua000-\uabff]",
        "(?iu)i|k|s|σ|µ|ǆ",
    ):
        assert methods.split(text, pattern) == Java(pattern, 0).split(text, 0)


def test_deep_nesting_is_refused():
    for pattern in ("(" * 5000, "[" * 5000):
        assert "deep" in obstacle(pattern)
