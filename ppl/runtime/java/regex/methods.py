"""The methods of String that take a pattern, and what the compiler asks about a literal one."""

from ppl.runtime.java.regex.pattern import Pattern, compile_pattern, obstacle
from ppl.runtime.java.regex.tree import PatternSyntaxError
from ppl.runtime.java.throwables import IllegalArgumentException


def split(text: str, pattern: str, limit: int = 0) -> list[str]:
    return compile_pattern(pattern).split(text, limit)


def matches(text: str, pattern: str) -> bool:
    return compile_pattern(pattern).matches(text)


def replace_all(text: str, pattern: str, replacement: str) -> str:
    return compile_pattern(pattern).replace_all(text, replacement)


def replace_first(text: str, pattern: str, replacement: str) -> str:
    return compile_pattern(pattern).replace_first(text, replacement)


def pattern_matches(pattern: str, text: object) -> bool:
    return matches(str(text), pattern)


def compile_with_flags(pattern: str, flags: int = 0) -> Pattern:
    if not 0 <= flags < 512:
        raise IllegalArgumentException(f"Unknown flag 0x{flags & 0xFFFFFFFF:x}")
    return compile_pattern(pattern, flags)


def quote(text: str) -> str:
    return r"\Q" + text.replace(r"\E", r"\E\\E\Q") + r"\E"


def quote_replacement(text: str) -> str:
    return text.replace("\\", r"\\").replace("$", r"\$")


def accepts(pattern: str | None, *_: str | None, groups: bool = False) -> bool:
    """Whether matching is exact on every text. A syntax error is, since it is thrown when run."""
    try:
        return pattern is None or obstacle(pattern, groups=groups) is None
    except PatternSyntaxError:
        return True


def accepts_groups(pattern: str | None, *_: str | None) -> bool:
    """The same, where the text of groups may be used too."""
    return accepts(pattern, groups=True)
