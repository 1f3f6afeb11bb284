"""Rewrites an XPath expression so that libxml2 gives it the meaning that Jaxen does."""

import math
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from ppl.runtime.xml.parsing import MARKER

_NAME = r"[^\W\d][\w.\-\u00b7\u0300-\u036f]*+"
_TOKEN = re.compile(
    rf""""[^"]*"|'[^']*'
    |(?P<any_node>(?:node|processing-instruction)\s*\(\s*\))
    |(?P<any_descendant>//(?=\s*(?:\.|{_NAME}\s*::)))
    |(?P<prefix>{_NAME}):(?!:)
    |(?P<number>\d[\d.]*|\.\d+)
    |{_NAME}|\.\.|::|\s+|.""",
    re.VERBOSE | re.DOTALL,
)
_NO_MARKER = f"[not(self::processing-instruction('{MARKER}'))]"
_ARITHMETIC = {"+", "-", "*", "div", "mod"}
_LOGIC = {"=", "!", "<", ">", "and", "or"}
_ALSO_NAMES = {"*", "div", "mod", "and", "or"}
_BEFORE_OPERAND = {"@", "::", "/", "//", "|", "$"}


def _digits(_: object, number: float) -> str:
    """A number as XPath's text. libxml2 would round it to 15 digits, and use an exponent."""
    if math.isfinite(number):
        return f"{Decimal(repr(number + 0.0)).normalize():f}"
    return str(Decimal(number))


_JAXEN_FUNCTIONS: dict[str, Callable[..., object]] = {
    "upper-case": lambda _, text: text.upper(),
    "lower-case": lambda _, text: text.lower(),
    "ends-with": lambda _, text, end: text.endswith(end),
}
# What a rewritten expression may call besides the standard functions.
EXTENSIONS = {**_JAXEN_FUNCTIONS, "ppl-digits": _digits}

_TAKE_TEXT = {
    *("string", "concat", "starts-with", "contains", "substring-before", "substring-after"),
    *("string-length", "normalize-space", "translate", *_JAXEN_FUNCTIONS),
}
_GIVE_NUMBER = {
    *("last", "position", "count", "string-length", "number", "sum", "floor", "ceiling", "round")
}


@dataclass
class _Expression:
    """Its tokens outside brackets tell whether its value is a number."""

    parts: list[str] = field(default_factory=list)
    has_number: bool = False
    has_logic: bool = False

    def __str__(self) -> str:
        return "".join(self.parts)

    @property
    def is_number(self) -> bool:
        return self.has_number and not self.has_logic

    def as_text(self) -> str:
        if not str(self).strip():
            return ""
        return f"ppl-digits({self})" if self.is_number else f"string({self})"


def prefixes(expression: str) -> set[str]:
    return {token["prefix"] for token in _TOKEN.finditer(expression) if token["prefix"]}


def rewritten(expression: str, unnamespaced: Collection[str]) -> str:
    """`expression` must be valid. `unnamespaced` are the prefixes that stand for no namespace."""
    return str(_arguments(_TOKEN.finditer(expression), unnamespaced)[0])


def _arguments(tokens: Iterator[re.Match[str]], unnamespaced: Collection[str]) -> list[_Expression]:
    """The comma-separated expressions up to the bracket that closes them."""
    arguments = [current := _Expression()]
    # The last token, if it ended an operand. Only after one are `*` and `div` operators.
    operand = ""
    for token in tokens:
        text = written = token[0]
        is_operator = text in _ARITHMETIC | _LOGIC and (bool(operand) or text not in _ALSO_NAMES)
        if text in ")]":
            break
        if text == ",":
            arguments.append(current := _Expression())
            written = ""
        elif text in "([":
            inner = _arguments(tokens, unnamespaced)
            texts = map(_Expression.as_text if operand in _TAKE_TEXT else str, inner)
            written = f"({','.join(texts)})" if text == "(" else f"[{inner[0]}]"
            if text == "(":
                current.has_number |= operand in _GIVE_NUMBER if operand else inner[0].is_number
        elif token["any_node"]:
            written += _NO_MARKER
        elif token["any_descendant"]:
            written = f"/descendant-or-self::node(){_NO_MARKER}/"
        elif token["prefix"] in unnamespaced:
            written = ""
        current.parts.append(written)
        current.has_number |= bool(token["number"]) or (is_operator and text in _ARITHMETIC)
        current.has_logic |= is_operator and text in _LOGIC
        if not text.isspace():
            opens = is_operator or text == "," or text in _BEFORE_OPERAND or token["prefix"]
            operand = "" if opens else text
    return arguments
