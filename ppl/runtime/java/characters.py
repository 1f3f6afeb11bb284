"""Classes and cases of characters, by Java 17's Unicode version rather than Python's."""

from functools import cache

from ppl.runtime.java.regex import sets
from ppl.runtime.java.utf16 import from_units, to_units
lazy from ppl.runtime.java.final_sigma import with_final_sigmas

WHITE_SPACE = (
    "\t\n\v\f\r\x1c\x1d\x1e\x1f \u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a"
    "\u2028\u2029\u205f\u3000"
)
# Marks, numerals and symbols that have a case, although their category is neither Lu nor Ll.
_OTHER_UPPER = sets.spans("\u2160\u216f\u24b6\u24cf")
_OTHER_LOWER = sets.spans(
    "\xaa\xaa\xba\xba\u02b0\u02b8\u02c0\u02c1\u02e0\u02e4\u0345\u0345\u037a\u037a\u1d2c\u1d6a"
    "\u1d78\u1d78\u1d9b\u1dbf\u2071\u2071\u207f\u207f\u2090\u209c\u2170\u217f\u24d0\u24e9"
    "\u2c7c\u2c7d\ua69c\ua69d\ua770\ua770\ua7f8\ua7f9\uab5c\uab5f"
)


@cache
def _is(categories: str, character: str) -> bool:
    return sets.contains(sets.category(categories), ord(character))


def is_letter(unit: str) -> bool:
    return unit.isalpha() if unit.isascii() else _is("L", unit)


def is_letter_or_digit(unit: str) -> bool:
    return is_letter(unit) or unit.isdecimal()


def is_upper_case(unit: str) -> bool:
    if unit.isascii():
        return unit.isupper()
    return _is("Lu", unit) or sets.contains(_OTHER_UPPER, ord(unit))


def is_lower_case(unit: str) -> bool:
    if unit.isascii():
        return unit.islower()
    return _is("Ll", unit) or sets.contains(_OTHER_LOWER, ord(unit))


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
        text = with_final_sigmas(text)
    return to_units("".join(_known(part, part.lower()) for part in text))


def folded(text: str) -> str:
    """What `equalsIgnoreCase` compares."""
    if text.isascii():
        return text.lower()
    return "".join(lower(upper(part)) for part in from_units(text))
