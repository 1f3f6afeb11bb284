"""Sets of characters as explicit ranges, so that no engine's own Unicode tables take part."""

import functools
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from ppl.runtime.java.regex.tree import Ranges

LAST = 0x10FFFF
EVERYTHING: Ranges = ((0, LAST),)
SURROGATES: Ranges = ((0xD800, 0xDFFF),)
SUPPLEMENTARY: Ranges = ((0x10000, LAST),)


def union(*sets: Iterable[tuple[int, int]]) -> Ranges:
    merged: list[tuple[int, int]] = []
    for low, high in sorted(span for ranges in sets for span in ranges):
        if merged and low <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(high, merged[-1][1])
        else:
            merged.append((low, high))
    return tuple(merged)


def complement(ranges: Ranges) -> Ranges:
    lows = [0, *(high + 1 for _, high in ranges)]
    highs = [*(low - 1 for low, _ in ranges), LAST]
    return tuple((low, high) for low, high in zip(lows, highs, strict=True) if low <= high)


def intersection(first: Ranges, second: Ranges) -> Ranges:
    return complement(union(complement(first), complement(second)))


def contains(ranges: Ranges, code: int) -> bool:
    position = bisect_right(ranges, (code, LAST))
    return position > 0 and code <= ranges[position - 1][1]


def spans(ends: str) -> Ranges:
    """`spans("azAZ__")` is `[a-zA-Z_]`."""
    return union(zip(map(ord, ends[::2]), map(ord, ends[1::2]), strict=True))


LINE_ENDS = spans("\n\n\r\r\x85\x85\u2028\u2029")
ESCAPES = {
    "d": spans("09"),
    "h": spans(
        "\t\t  \xa0\xa0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000"
    ),
    "s": spans("\t\r  "),
    "v": spans("\n\r\x85\x85\u2028\u2029"),
    "w": spans("09AZ__az"),
}
POSIX = {
    "ASCII": spans("\0\x7f"),
    "Alnum": spans("09AZaz"),
    "Alpha": spans("AZaz"),
    "Blank": spans("\t\t  "),
    "Cntrl": spans("\0\x1f\x7f\x7f"),
    "Digit": spans("09"),
    "Graph": spans("!~"),
    "L1": spans("\0\xff"),
    "Lower": spans("az"),
    "Print": spans(" ~"),
    "Punct": spans("!/:@[`{~"),
    "Space": ESCAPES["s"],
    "Upper": spans("AZ"),
    "XDigit": spans("09AFaf"),
}
_BLOCKS = {
    "InBasicLatin": spans("\0\x7f"),
    "InCombiningDiacriticalMarks": spans("\u0300\u036f"),
    "InCyrillic": spans("\u0400\u04ff"),
    "InGreek": spans("\u0370\u03ff"),
}
_UNIONS = {
    "LC": "Lu Ll Lt",
    "LD": "L Nd",
    "IsLetter": "L",
    "IsDigit": "Nd",
    "IsPunctuation": "P",
    "IsControl": "Cc",
    "javaLetter": "L",
    "javaDigit": "Nd",
    "javaLetterOrDigit": "L Nd",
    "javaSpaceChar": "Z",
}


@functools.cache
def _categories() -> dict[str, list[tuple[int, int]]]:
    """Java 17 knows Unicode 13. The file lists where each run of one category starts."""
    words = Path(__file__).with_name("categories.txt").read_text().split()
    starts = [int(word[2:], 16) for word in words]
    table = defaultdict(list)
    for word, start, end in zip(words, starts, [*starts[1:], LAST + 1], strict=True):
        for name in (word[0], word[:2]):
            table[name].append((start, end - 1))
    return dict(table)


@functools.cache
def category(names: str) -> Ranges:
    return union(*(_categories()[name] for name in names.split()))


def unicode_property(name: str, ignore_case: bool) -> Ranges | None:
    if name in _BLOCKS:
        return _BLOCKS[name]
    if name not in _UNIONS:
        name = name.removeprefix("Is") if name[:2] == "Is" else name.removeprefix("gc=")
    if ignore_case and name in ("Lu", "Ll", "Lt"):
        name = "LC"
    if name in _UNIONS or name in _categories():
        return category(_UNIONS.get(name, name))
    return None


def either_ascii_case(ranges: Ranges) -> Ranges:
    letters = intersection(ranges, POSIX["Alpha"])
    return union(ranges, ((low ^ 32, high ^ 32) for low, high in letters))


@functools.cache
def case_table() -> dict[int, tuple[int, int]]:
    """For each cased character, its upper case, and the lower case of that."""
    unassigned = category("Cn")

    def simple(code: int, *forms: str) -> int:
        known = (f for f in forms if len(f) == 1 and not contains(unassigned, ord(f)))
        return ord(next(known, chr(code)))

    table = {}
    for low, high in category("Lu Ll Lt Mn Nl So"):
        for code in range(low, high + 1):
            upper = simple(code, chr(code).upper(), chr(code).title())
            folded = simple(upper, chr(upper).lower()[0])
            if not code == upper == folded:
                table[code] = upper, folded
    return table


def any_unicode_case(low: int, high: int) -> Ranges:
    others = (
        (code, code)
        for code, (upper, folded) in case_table().items()
        if low <= upper <= high or low <= folded <= high
    )
    return union([(low, high)], others)
