"""Java 17's regular expressions, translated for Python's engines. Exact, or else refused."""

from ppl.runtime.java.regex.parser import parse
from ppl.runtime.java.regex.pattern import Pattern, compile_pattern, obstacle
from ppl.runtime.java.regex.tree import PatternSyntaxError, UntranslatableError

__all__ = [
    "Pattern",
    "PatternSyntaxError",
    "UntranslatableError",
    "compile_pattern",
    "obstacle",
    "parse",
]
