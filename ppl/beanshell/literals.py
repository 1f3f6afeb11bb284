"""The values of literal tokens, with BeanShell's departures from Java."""

import re
from collections.abc import Callable

from ppl.beanshell.lexer import Token, replace_strings
from ppl.beanshell.syntax import Literal
from ppl.runtime.java.floats import nearest_float
from ppl.runtime.java.utf16 import from_units

KINDS = frozenset({"integer", "real", "character", "string", "true", "false", "null", "void"})
_ESCAPES = {"b": "\b", "t": "\t", "n": "\n", "f": "\f", "r": "\r"}


def literal(token: Token) -> Literal:
    """Raises ValueError, with the reason, for a literal that BeanShell refuses."""
    text, line = token.text, token.line
    match token.kind:
        case "integer" if text[-1] in "lL":
            if not text[:-1].isdigit():
                raise ValueError("BeanShell has no hexadecimal long literals")
            return Literal("long", _integer(text[:-1], 10, 63), line=line)
        case "integer":
            base = 16 if "x" in text.lower() else 8 if text[0] == "0" else 10
            return Literal("int", _integer(text, base, 31), line=line)
        case "real" if text[-1] in "fF":
            return Literal("float", nearest_float(text[:-1]), line=line)
        case "real":
            return Literal("double", float(text.rstrip("dD")), line=line)
        case "character":
            return Literal("char", re.sub(r"\\(\d+|.)", _unescape, text[1:-1]), line=line)
        case "string":
            value = re.sub(r"\\(\d{1,3}|.)", _unescape_in_string, text[1:-1])
            return Literal("String", from_units(value), line=line)
        case "true" | "false":
            return Literal("boolean", text == "true", line=line)
    return Literal("null" if text == "null" else "void", line=line)


def rewrite_strings(script: str, change: Callable[[str], str]) -> str:
    """The script with `change` applied to the value of every string literal."""

    def rewritten(token: Token) -> str:
        try:
            old = literal(token).value
        except ValueError:
            return token.text
        if (new := change(old)) == old:
            return token.text
        return '"' + re.sub(r'["\\\r\n]', lambda found: f"\\{ord(found[0]):03o}", new) + '"'

    return replace_strings(script, rewritten)


def _integer(digits: str, base: int, bits: int) -> int:
    if len(digits) > 100 or (value := int(digits, base)) >> bits:
        raise ValueError(f"the number {digits:.30} is too big")
    return value


def _unescape(found: re.Match[str]) -> str:
    code = found[1]
    return chr(int(code, 8)) if code.isdigit() else _ESCAPES.get(code, code)


def _unescape_in_string(found: re.Match[str]) -> str:
    code = found[1]
    cut_short = len(code) < 3 and found.end() == len(found.string)
    if code.isdigit() and (cut_short or "8" in code or "9" in code):
        raise ValueError(f"BeanShell cannot read the octal escape \\{code} here")
    return _unescape(found)
