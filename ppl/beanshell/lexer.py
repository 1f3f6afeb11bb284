"""Splits a script into BeanShell's tokens."""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from ppl.beanshell.syntax import PRIMITIVES


class Token(NamedTuple):
    # A keyword or an operator is its own kind. Others: name, integer, real, character, string,
    # comment, end, and error, whose text is the reason.
    kind: str
    text: str
    line: int
    column: int


MODIFIERS = frozenset(
    {"abstract", "final", "native", "private", "protected", "public", "static", "strictfp"}
    | {"synchronized", "transient", "volatile"}
)
_KEYWORDS = (
    PRIMITIVES
    | MODIFIERS
    | {"break", "case", "catch", "class", "const", "continue", "default", "do", "else", "enum"}
    | {"extends", "false", "finally", "for", "goto", "if", "implements", "import", "instanceof"}
    | {"interface", "new", "null", "package", "return", "switch", "throw", "throws", "true", "try"}
    | {"void", "while"}
)
_WORD_OPERATORS = {
    "@gt": ">",
    "@lt": "<",
    "@gteq": ">=",
    "@lteq": "<=",
    "@or": "||",
    "@and": "&&",
    "@bitwise_or": "|",
    "@bitwise_and": "&",
    "@left_shift": "<<",
    "@right_shift": ">>",
    "@right_unsigned_shift": ">>>",
    "@left_shift_assign": "<<=",
    "@right_shift_assign": ">>=",
    "@right_unsigned_shift_assign": ">>>=",
    # BeanShell knows these two words, but its grammar allows them nowhere.
    "@and_assign": "@",
    "@or_assign": "@",
}
_ASCII_LETTER = "$A-Z_a-z"
_LETTER = _ASCII_LETTER + (
    r"\xc0-\xd6\xd8-\xf6\xf8-\u1fff\u3040-\u318f\u3300-\u337f\u3400-\u3d2d\u4e00-\u9fff"
    r"\uf900-\ufaff"
)
_ESCAPE = r"""\\(?:[ntbrf\\'"]|[0-3][0-7][0-7]|[0-7][0-7]?)"""
_EXPONENT = r"[eE][+-]?[0-9]+"
_UNICODE_ESCAPE = re.compile(r"\\\\|\\u+([0-9a-fA-F]{4})?")
_REASONS = {
    '"': "a string is not closed on its line, or holds an unknown escape",
    "'": "a character literal must hold exactly one character",
    "/": "a comment is not closed",
}


@cache
def _token(is_ascii: bool) -> re.Pattern[str]:
    """The longest match wins in BeanShell, so a Latin-1 letter is white space unless it begins a
    longer name. `/**` opens a comment that may only stand between statements, and that `/**/` does
    not close.
    """
    # The wide ranges take long to compile.
    letter = _ASCII_LETTER if is_ascii else _LETTER
    return re.compile(
        rf"""(?P<comment>/\*\*.*?\*/)
        |(?P<skip>(?![\xc0-\xd6\xd8-\xf6\xf8-\xff]++(?![\x80-\xff])[{letter}0-9])[\0-\ \x80-\xff]+
            |//[^\r\n]*|\#![^\r\n]*[\r\n]|/\*[^*].*?\*/)
        |(?P<name>[{letter}][{letter}0-9]*)
        |(?P<real>(?:[0-9]+\.[0-9]*|\.[0-9]+)(?:{_EXPONENT})?[fFdD]?|[0-9]+(?:{_EXPONENT}[fFdD]?|[fFdD]))
        |(?P<integer>(?:[1-9][0-9]*|0[xX][0-9a-fA-F]+|0[0-7]*)[lL]?)
        |(?P<string>"(?:[^"\\\r\n]|{_ESCAPE})*+")
        |(?P<character>'(?:[^'\\\r\n\U00010000-\U0010ffff]|{_ESCAPE})')
        |(?P<operator>{"|".join(sorted(_WORD_OPERATORS, key=len, reverse=True))}
            |\+\+|--|&&|\|\||(?!/\*)(?:>>>|>>|<<|[-+*/&|^%<>=!])=?|[(){{}}\[\];,.~?:])""",
        re.VERBOSE | re.DOTALL,
    )


def tokenise(script: str) -> list[Token]:
    """The tokens up to the end or the first error, whichever is the last token."""
    text, broken = _decode_escapes(script if script.endswith(";") else script + ";")
    starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", text))]
    tokens = []
    position = 0

    def add(kind: str, value: str) -> None:
        line = bisect_right(starts, position)
        tokens.append(Token(kind, value, line, position - starts[line - 1] + 1))

    match = _token(text.isascii()).match
    while found := match(text, position):
        if (kind := found.lastgroup or "") != "skip":
            value = found[0]
            is_own_kind = kind == "operator" or value in _KEYWORDS
            add(_WORD_OPERATORS.get(value, value) if is_own_kind else kind, value)
        position = found.end()
    if broken and "\n" not in text[position:]:
        add("error", r"\u must be followed by four hexadecimal digits, even in a comment")
    elif position < len(text):
        add("error", _REASONS.get(text[position], f"unexpected character {text[position]!r}"))
    else:
        add("end", "the end of the script")
    return tokens


def replace_strings(script: str, replace: Callable[[Token], str]) -> str:
    """The script with each string token as `replace` writes it."""
    text, broken = _decode_escapes(script)

    def replaced(found: re.Match[str]) -> str:
        return replace(Token("string", found[0], 0, 0)) if found["string"] else found[0]

    changed = _token(False).sub(replaced, text)
    return script if broken or changed == text else changed


def _decode_escapes(text: str) -> tuple[str, bool]:
    """Replaces Unicode escapes. A malformed one cuts the text short, which the flag tells."""
    pieces = []
    position = 0
    for found in _UNICODE_ESCAPE.finditer(text):
        if found[0] != "\\\\":
            pieces.append(text[position : found.start()])
            if not found[1]:
                return "".join(pieces), True
            pieces.append(chr(int(found[1], 16)))
            position = found.end()
    return "".join(pieces) + text[position:], False
