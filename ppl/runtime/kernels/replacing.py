"""`String.replaceAll` and `replaceFirst`."""

import pyarrow.compute as pc

from ppl.runtime.java.regex import UntranslatableError
from ppl.runtime.java.throwables import Throwable
from ppl.runtime.kernels import re2
from ppl.runtime.kernels.arrays import Array, Unsupported, open_text, text_scalar
from ppl.runtime.kernels.patterns import agreeing, run, translated
from ppl.runtime.kernels.registry import function
from ppl.runtime.kernels.splitting import byte_set, split_with_limit
from ppl.runtime.kernels.text import replace

_LAST_REFERENCE = 9


@function(fixed=2)
def replace_all(text: Array, pattern: str, replacement: str) -> Array:
    translation = translated(pattern)
    if not set(replacement) & set("$\\"):
        if translation.java.literal:
            return replace(text, translation.java.literal, replacement)
        if byte_set(translation, open_text(text)[1]):
            return pc.binary_join(split_with_limit(text, pattern, -1), text_scalar(replacement))
    # Java, unlike RE2, takes an empty match right after another match.
    if translation.may_be_empty and replacement:
        raise Unsupported
    source = translation.source(lambda group: "(" if group else "(?:")
    rewrite = _rewrite(translation, replacement, 0)
    return run(pc.replace_substring_regex, agreeing(text, translation), source, rewrite)


@function(fixed=2)
def replace_first(text: Array, pattern: str, replacement: str) -> Array:
    translation = translated(pattern)
    # Arrow's own limit on replacements matches a second time, without the text around the match.
    source = r"\A((?s:.*?))" + translation.source(lambda group: "(")
    rewrite = r"\1" + _rewrite(translation, replacement, 2)
    return run(pc.replace_substring_regex, agreeing(text, translation), source, rewrite)


def _rewrite(translation: re2.Translation, replacement: str, shift: int) -> str:
    """The replacement in RE2's syntax, with `shift` added to the number of each group."""
    try:
        parts = list(translation.java.replacement_parts(replacement))
    except Throwable, UntranslatableError:
        raise Unsupported from None
    numbers = [part for part in parts if isinstance(part, int)]
    if not all(translation.can_capture(n) and n + shift <= _LAST_REFERENCE for n in numbers):
        raise Unsupported
    return "".join(
        f"\\{part + shift}" if isinstance(part, int) else part.replace("\\", r"\\")
        for part in parts
    )
