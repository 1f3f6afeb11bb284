"""Inside a script, a string is a str with one character for each UTF-16 unit.

Lengths, indexes, order and hashes are then Java's at no cost. Text is converted where it enters
and leaves the script, and only characters beyond U+FFFF change.
"""

import re

# What `String.trim` removes.
UP_TO_SPACE = "".join(map(chr, range(0x21)))

_SUPPLEMENTARY = re.compile("[\U00010000-\U0010ffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def _pair(found: re.Match[str]) -> str:
    high, low = divmod(ord(found[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def to_units(text: str) -> str:
    # Encoding is many times quicker than a search.
    if text.isascii() or len(text.encode("utf-16", "surrogatepass")) == 2 * len(text) + 2:
        return text
    return _SUPPLEMENTARY.sub(_pair, text)


def has_surrogates(units: str) -> bool:
    return not units.isascii() and len(units.encode("utf-32", "ignore")) < 4 * len(units) + 4


def from_units(units: str) -> str:
    """Joins surrogate pairs. Lone surrogates stay."""
    if units.isascii() or not has_surrogates(units):
        return units
    return units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


def well_formed(units: str) -> str:
    """Joins surrogate pairs. A lone surrogate becomes `?`, as when Java writes it out."""
    return _SURROGATE.sub("?", from_units(units)) if has_surrogates(units) else units
