"""Classes and cases of characters, by Java 17's Unicode version rather than Python's."""

import re
from functools import cache

from ppl.runtime.java.regex import sets
from ppl.runtime.java.utf16 import from_units, to_units

WHITE_SPACE = (
    "\t\n\v\f\r\x1c\x1d\x1e\x1f \u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a"
    "\u2028\u2029\u205f\u3000"
)


@cache
def _is(categories: str, character: str) -> bool:
    return sets.contains(sets.category(categories), ord(character))


def is_letter(unit: str) -> bool:
    return unit.isalpha() and (unit.isascii() or _is("L", unit))


def is_letter_or_digit(unit: str) -> bool:
    return is_letter(unit) or unit.isdecimal()


def is_upper_case(unit: str) -> bool:
    return unit.isupper() and (unit.isascii() or not _is("Cn", unit))


def is_lower_case(unit: str) -> bool:
    # Unicode 15 made these two lower case.
    return unit.islower() and (unit.isascii() or not (_is("Cn", unit) or unit in "\u10fc\uab69"))


def is_whitespace(unit: str) -> bool:
    return unit in WHITE_SPACE


def _known(character: str, mapped: str) -> str:
    return character if any(_is("Cn", part) for part in character + mapped) else mapped


@cache
def upper(character: str) -> str:
    """The one character that Java maps this one to."""
    for mapped in (character.upper(), character.title()):
        if len(mapped) == 1:
            return _known(character, mapped)
    return character


@cache
def lower(character: str) -> str:
    return _known(character, character.lower()[0])


def upper_case(text: str, _locale: object = None) -> str:
    if text.isascii():
        return text.upper()
    return to_units("".join(_known(part, part.upper()) for part in from_units(text)))


def lower_case(text: str, _locale: object = None) -> str:
    if text.isascii():
        return text.lower()
    text = from_units(text)
    if "Σ" in text:
        text = _WORD.sub(_final_sigma, text)
    return to_units("".join(_known(part, part.lower()) for part in text))


# Java looks for a final sigma within a word: letters and digits, and single marks between them.
_WORD = re.compile(
    r"(?:[^\W\d_]+(?:[-_\xad\u2010-\u2015\u2027\"'.][^\W\d_]+)*|\d+(?:[\"',.]\d+)*|[\u0300-\u036f])+"
)


def _final_sigma(word: re.Match[str]) -> str:
    # Java's search ends a word after a surrogate pair, unless the text starts with that.
    first = int(word.start() == 0)
    pieces = re.split(r"(?<=[^\0-\uffff])", word[0][first:])
    return "".join(map(_last_sigma, [word[0][:first] + pieces[0], *pieces[1:]]))


def _last_sigma(text: str) -> str:
    cased = [at for at, part in enumerate(text) if part.islower() or part.istitle()]
    if len(cased) > 1 and text[cased[-1]] == "Σ":
        return f"{text[: cased[-1]]}ς{text[cased[-1] + 1 :]}"
    return text


def folded(text: str) -> str:
    """What `equalsIgnoreCase` compares."""
    if text.isascii():
        return text.lower()
    return "".join(lower(upper(part)) for part in from_units(text))
