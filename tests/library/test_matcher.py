"""Pattern and Matcher, compiled, against real BeanShell."""

import random

from tests.library.compare import agree, attempts

PATTERNS = ["a", "a*", "(a)(b)?", "(?<n>[ab])+", r"\b", "(.)(.)", "b|$", "a+b"]
CALLS = [
    *("m.find()", "m.find()", "m.find()", "m.find(1)", "m.matches()", "m.lookingAt()", "m.group()"),
    *("m.group(1)", "m.group(2)", 'm.group("n")', "m.start()", "m.end(1)", "m.groupCount()"),
    *("m.reset().find()", 'm.reset("ba").find()', 'm.replaceAll("<$0>")', 'm.replaceFirst("$1")'),
    *("m.appendTail(s)", 'm.appendReplacement(s, "[$0]") == null'),
]


def test_random_calls():
    rng = random.Random(8)
    texts = ["", "a", "ab", "ba ab", "😀a"]
    for _ in range(25):
        text = "m = java.util.regex.Pattern.compile(p).matcher(t); s = new StringBuffer();"
        text += attempts(*rng.choices(CALLS, k=7))
        agree(text, p=PATTERNS, t=texts, every_pair=True, may_refuse=0.5)


def test_static_methods():
    text = "import java.util.regex.*;" + attempts(
        *(
            "Pattern.quote(a)",
            "Matcher.quoteReplacement(a)",
            "Pattern.matches(Pattern.quote(a), a)",
        ),
        "Pattern.compile(a, Pattern.LITERAL | Pattern.CASE_INSENSITIVE).split(a + 1, -1).length",
        "Pattern.compile(a, 1024)",
    )
    agree(text, a=["", r"a\Eb\Q", "$1.\\", "😀"])
