"""Random patterns and texts, and what Java and the translation each make of them."""

import random
from collections import Counter

from jpype import JClass

from ppl.runtime.java.regex import Pattern, PatternSyntaxError, UntranslatableError
from ppl.runtime.java.throwables import Throwable
from ppl.runtime.java.utf16 import to_units
from ppl.runtime.jvm import machine
lazy from ppl.runtime.jvm import convert

CHARACTERS = [*"aaaabbbcAB1_ ,-", "é", "É", "😀", "k", r"\n", r"\r", r"\.", "]", "}", "#"]
ESCAPES = r"""
\d \D \w \W \s \S \h \H \v \V \t \x61 \0141 \u00e9 \x{1F600} \uD83D\uDE00 \ude00 \cJ \\
\p{Alpha} \p{Lower} \P{Punct} \p{Lu} \pL \P{L} \p{IsL} \p{Mn} \p{So} \Qa.\E \Q1\E \- \& \[
""".split()  # noqa: SIM905
RANGES = ["a-c", "A-Z", "0-9", "à-ü", r"\x00-\x7f", "😀-😎", r"\ud800-\udfff", " -a", "^", "&"]
ANCHORS = ["^", "$", "^", "$", r"\A", r"\z", r"\Z", r"\b", r"\B", r"\R"]
COUNTS = ["*", "+", "?", "*", "+", "?", "{2}", "{0,2}", "{1,}", "{1,3}", "{0}", "{1}", "{2,}"]
OPENINGS = ["(", "(", "(", "(", "(?:", "(?:", "(?=", "(?!", "(?<=", "(?<!", "(?>", "(?i:", "(?<n>"]
MODIFIERS = ["(?i)", "(?m)", "(?s)", "(?d)", "(?iu)", "(?x)", "(?-i)", "(?md)"]
FLAGS = [0] * 12 + [1, 2, 4, 8, 9, 16, 18, 32, 66]
ALPHABETS = [
    "ab",
    "aabbc",
    "aabAB1_ ,-.",
    "ab \n\n\r\r\x0b\x85\u2028",
    "abéÉßK\u212a\u0301\xa0٣ _",
    "aab 😀😀𝐀\u0301\U000e0100\ud83d\ude00\n",
]
REPLACEMENTS = ["", "-", "<$0>", "[$1]", "$2$1", r"\$\\\n", "$10", "${n}", "$", "\\", "${1}", "$x"]


def random_class(rng, depth=2):
    def item():
        if depth and rng.random() < 0.12:
            return random_class(rng, depth - 1)
        return rng.choice(rng.choice([CHARACTERS, CHARACTERS, ESCAPES, RANGES]))

    operands = ["".join(item() for _ in range(rng.randint(1, 3))) for _ in range(3)]
    body = "&&".join(operands[: rng.choice([1, 1, 1, 1, 2, 2, 3])])
    return f"[{rng.choice(['', '', '^'])}{body}]"


def random_pattern(rng, depth, plain):
    def atom():
        roll = rng.random()
        if depth and roll < 0.3:
            return f"{rng.choice(OPENINGS)}{random_pattern(rng, depth - 1, plain)})"
        if plain:
            return rng.choice([*"aaabbbc.", "[ab]", "[^a]", "$", "\\1"])
        if roll < 0.42:
            return random_class(rng)
        return rng.choice(rng.choice([CHARACTERS, CHARACTERS, ESCAPES, ANCHORS, ["."]]))

    def piece():
        if not plain and rng.random() < 0.06:
            return rng.choice(MODIFIERS)
        if rng.random() < 0.65:
            return atom()
        return atom() + rng.choice(COUNTS) + rng.choice(["", "", "", "", "?", "+"])

    options = range(rng.choice([1, 1, 1, 2, 3]))
    return "|".join(
        "".join(piece() for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 3]))) for _ in options
    )


def damaged(rng, pattern):
    cut = rng.randint(0, len(pattern))
    return pattern[:cut] + rng.choice(["", *"()[]{}\\*?-&^ "]) + pattern[cut + rng.randint(0, 1) :]


class Java:
    def __init__(self, source, flags):
        machine.class_loader(())
        self.string = convert.java_string
        self.units = lambda string: to_units(convert.python_string(string))
        self.pattern = JClass("java.util.regex.Pattern").compile(self.string(source), flags)

    def matches(self, text):
        return self.pattern.matcher(self.string(text)).matches()

    def spans(self, text, groups):
        matcher, found = self.pattern.matcher(self.string(text)), []
        while matcher.find():
            found.append([(matcher.start(n), matcher.end(n)) for n in groups])
        return found

    def split(self, text, limit):
        return [self.units(piece) for piece in self.pattern.split(self.string(text), limit)]

    def replace_all(self, text, replacement):
        return self.units(self.pattern.matcher(self.string(text)).replaceAll(replacement))

    def replace_first(self, text, replacement):
        return self.units(self.pattern.matcher(self.string(text)).replaceFirst(replacement))


class Translated(Pattern):
    def spans(self, text, groups):
        return [[found.span(n) for n in groups] for found in self.find_all(text)]


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except PatternSyntaxError:
        return "PatternSyntaxException"
    except Throwable as error:
        return f"{type(error).__name__}: {error.message}"
    except Exception as error:
        if not hasattr(error, "getClass"):
            raise
        name = str(error.getClass().getSimpleName())
        return name if name == "PatternSyntaxException" else f"{name}: {error.getMessage()}"


def differences(source, flags, texts, rng, counts):
    """Yields a description of each way in which the translation departs from Java."""
    ours, java = outcome(Translated, source, flags), outcome(Java, source, flags)
    if isinstance(ours, str) or isinstance(java, str):
        counts["invalid patterns"] += 1
        if ours != java:
            yield f"{source!a} flags={flags}: {ours!a}, but Java gives {java!a}"
        return
    groups = [n for n in range(ours.tree.groups + 1) if n not in ours.unsure_groups]
    for text in map(to_units, texts):
        for method, *arguments in [
            ("matches",),
            ("spans", groups),
            ("split", rng.choice([0, 0, -1, 1, 2, 3])),
            (rng.choice(["replace_all", "replace_first"]), rng.choice(REPLACEMENTS)),
        ]:
            got, expected = (outcome(getattr(p, method), text, *arguments) for p in (ours, java))
            counts["comparisons"] += 1
            if got != expected:
                call = f"{method}{(text, *arguments)!a}"
                yield f"{source!a} flags={flags} {call}: {got!a}, but Java gives {expected!a}"
                return


def fuzz(seeds):
    """Returns the differences, and counts of what was tried."""
    found, counts = [], Counter()
    for seed in seeds:
        rng = random.Random(seed)
        plain = rng.random() < 0.4
        source = random_pattern(rng, rng.randint(1, 3), plain)
        if rng.random() < 0.12:
            source = damaged(rng, source)
        alphabets = [*ALPHABETS[:2] * 3, ALPHABETS[-1]] if plain else ALPHABETS
        texts = ["".join(rng.choices(letters, k=rng.randint(0, 8))) for letters in alphabets]
        counts["patterns"] += 1
        try:
            found += differences(to_units(source), rng.choice(FLAGS), texts, rng, counts)
        except UntranslatableError:
            counts["refused patterns"] += 1
    return found, counts
