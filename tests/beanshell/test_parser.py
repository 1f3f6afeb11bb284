from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ppl.beanshell import syntax as s
from ppl.beanshell.literals import rewrite_strings
from ppl.beanshell.parser import parse
from ppl.runtime.activities.base import Workspace
from tests.beanshell import grammar
from tests.beanshell.modes import build
from tests.beanshell.mutation import damaged, syntax_difference


def test_trees_ignore_layout_comments_and_parentheses():
    assert parse("x = (1 + (2 * y)) @lt 3") == parse("// sum\nx=1+2*y /* and */ <3;;")
    assert parse("x = (1 + 2) * y;") != parse("x = 1 + 2 * y;")


def test_a_syntax_error_follows_the_statements_before_it():
    tree = parse("a = 1;\r\nb = 2;\nc = (3;\nd = 4;")
    assert [type(node) for node in tree.statements] == [s.Evaluate, s.Evaluate, s.Failure]
    error = s.syntax_error(tree)
    assert (error.line, error.column, error.reason) == (3, 7, "expected ')' but found ';'")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('x = "abc;', "a string is not closed"),
        ('x = "\\d";', "unknown escape"),
        ("x = 'ab';", "exactly one character"),
        ("x = 1; /* rest", "a comment is not closed"),
        ("x = 1; // c:\\users\n", "four hexadecimal digits"),
        ("x = 2147483648;", "too big"),
        ("x = " + "9" * 5000, "too big"),
        ("x = 1 # 2;", "unexpected character '#'"),
        ("if (x) {", "expected '}' but found the end of the script"),
    ],
)
def test_errors_name_their_cause(text, reason):
    assert reason in s.syntax_error(parse(text)).reason


def test_damaged_scripts_parse_exactly_if_beanshell_parses_them():
    assert list(filter(None, map(syntax_difference, range(2000)))) == []


def test_damaged_scripts_are_compiled_or_declined():
    modes = Counter()
    for seed in range(250):
        activity = build(damaged(seed, grammar.case(seed)[0]), grammar.INPUTS, grammar.OUTPUTS[:1])
        modes[activity.mode()] += 1
        if activity.mode() != "jvm":
            assert activity.open(Workspace())
    assert len(modes) == 3


@given(st.text() | st.text("ab1.\"'\\u/*(){}[];=+ \n"))
def test_any_text_gives_a_tree(text):
    error = s.syntax_error(parse(text))
    assert error is None or (error.line >= 1 and error.column >= 1)


@pytest.mark.parametrize("depth", [19, 21, 60, 190, 3000])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        *[("(", ")"), ("!", ""), ("(int) ", ""), ("f(", ")"), ("a ? b : ", ""), ("x = ", "")],
        *[("a + ", ""), ("", ".trim()"), ("", "[0]"), ("(" + "a + " * 30, ")" + " + a" * 30)],
        *[("{", ";}"), ("if (p) ", ""), ("if (p) x = 1; else ", ""), ("while (p) ", "")],
        *[("try {", ";} finally {}"), ("f() {", ";}"), ("new int[] {", "}"), ("l: ", "")],
    ],
)
def test_deep_nesting_is_compiled_or_declined(before, after, depth):
    text = 'a = "a"; p = a.isEmpty(); ' + before * depth + "a" + after * depth + ";"
    assert s.syntax_error(parse(text)) is None
    assert build(text).mode() in ("column", "python", "jvm")


def test_rewriting_strings_leaves_all_else_alone():
    text = 'a = "/old/x"; // "/old"\nb = \'"\' + "\\u002fold" + "keep\\t";'
    changed = rewrite_strings(text, lambda value: value.replace("/old", 'C:\\"new"'))
    assert '// "/old"' in changed
    values = [node.value for node in s.walk(parse(changed)) if isinstance(node, s.Literal)]
    assert values == ['C:\\"new"/x', '"', 'C:\\"new"', "keep\t"]
    assert rewrite_strings(text, lambda value: value) == text
