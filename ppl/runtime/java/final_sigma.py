"""Which Σ becomes ς in lower case. Java, unlike Unicode, decides by its own notion of a word."""

import re
from functools import cache

from ppl.runtime.java.regex import sets

_IDEOGRAPHIC = sets.spans(
    "\u3005\u3005\u3041\u3094\u309b\u309e\u30a1\u30fe\u4e00\u9fa5\uf900\ufa2d"
)
_ALSO_CASED = sets.spans(
    "\u02b0\u02b8\u02c0\u02c1\u02e0\u02e4\u0345\u0345\u037a\u037a\u1d2c\u1d61\u2160\u217f\u24b6\u24e9"
)
# Letters, digits, marks, ignored characters, and what may stand inside a word, a number or both.
_CATEGORIES = {"l": "L Mc", "d": "N", "m": "Mn Me", "i": "Cf", "w": "Pd Pc"}
_PUNCTUATION = dict.fromkeys("\xad\u2027", "w") | dict.fromkeys(",\u066b", "n")
_PUNCTUATION |= dict.fromkeys("\"'.", "b")
_WORD = re.compile("(?:l[lmi]*(?:[wb]i*l[lmi]*)*|d[dmi]*(?:[nb]i*d[dmi]*)*)+")


def with_final_sigmas(text: str) -> str:
    """Takes code points, not units."""
    letters = list(text)
    for word in _WORD.finditer("".join(map(_kind, text))):
        cased = []
        for at in range(*word.span()):
            cased += [at] * _is_cased(text[at])
            # Java's search ends a word after a surrogate pair, unless the text starts with that.
            if at + 1 == word.end() or (at and text[at] > "\uffff"):
                if len(cased) > 1 and text[cased[-1]] == "Σ":
                    letters[cased[-1]] = "ς"
                cased = []
    return "".join(letters)


@cache
def _kind(character: str) -> str:
    code = ord(character)
    if character in _PUNCTUATION or sets.contains(_IDEOGRAPHIC, code):
        return _PUNCTUATION.get(character, " ")
    kinds = (k for k, names in _CATEGORIES.items() if sets.contains(sets.category(names), code))
    return next(kinds, " ")


@cache
def _is_cased(character: str) -> bool:
    code = ord(character)
    return sets.contains(sets.category("Lu Ll Lt"), code) or sets.contains(_ALSO_CASED, code)
