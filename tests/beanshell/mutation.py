"""Damaged scripts, and BeanShell's own verdict on their syntax."""

import random
import re
from functools import cache

from jpype import JClass

from ppl.beanshell import syntax
from ppl.beanshell.parser import parse
from ppl.runtime.jvm import jars, machine
from tests.beanshell import grammar
lazy from ppl.runtime.jvm.catching import Catching

_PIECES = (
    *"(){}[];,.:?=<>+-*/!\"'\\@#&|\n é\0😀",
    *("int", "void", "new", "if", "else", "for", "do", "while", "final", "static", "class", "x"),
    *("import", "case", "try", "catch", "instanceof", "throws", "synchronized", "public", "goto"),
    *(
        "/*",
        "*/",
        "/**/",
        "/***/",
        "/** a */",
        "/* a */",
        "+(b)=",
        "//",
        "\\u0041",
        "\\u",
        "0x",
        "09",
        "1e",
        "1.f",
        "99999999999",
        "@and",
    ),
    *('"\\0"', "'\\101'", "++", "[]", ".class", "(int)", "(x)", "1L", "label:", "f(x) {", ">>>="),
)


def damaged(seed, text=None):
    """The text, or else a random statement, with a token or two changed."""
    chance = random.Random(seed)
    pieces = re.findall(r"\w+|\s+|.", text or grammar.expand(chance, "DO", chance.randrange(3)))
    for _ in range(chance.randint(1, 2)):
        at = chance.randrange(len(pieces) + 1)
        pieces[at : at + chance.randrange(3)] = chance.choices(_PIECES, k=chance.randrange(3))
    return "".join(pieces)


@cache
def _parser_class():
    loader = machine.class_loader(jars.resolve([jars.BEANSHELL]))
    return JClass(loader.loadClass("bsh.Parser"))


def beanshell_parses(text):
    parser_class = _parser_class()
    parser = parser_class(JClass("java.io.StringReader")(text if text[-1:] == ";" else text + ";"))
    line = Catching(parser, "Line")
    while (at_end := line()) is False:
        parser.popNode()
    return bool(at_end)


def syntax_difference(seed):
    """Describes the damaged script if only one of the two parsers accepts it."""
    text = damaged(seed)
    error = syntax.syntax_error(parse(text))
    if error:
        assert 1 <= error.line <= len(re.split(r"\r\n?|\n", text))
    return None if beanshell_parses(text) == (error is None) else f"{text!a}: {error}"
