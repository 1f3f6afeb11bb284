"""Counts the invocations that a later Java may answer otherwise than Taverna's.

The run's notes report each count. What the JDK does inside a script cannot be watched,
so this goes by the script's words, and errs towards a warning.
"""

import re
from collections import Counter
from collections.abc import Sequence

from ppl.runtime.activities.base import Invoke
from ppl.runtime.values import Value, leaves

# The last one that has Taverna's word boundaries and prints numbers as it did.
REFERENCE = 17

_TEXT_OR_COMMENT = re.compile(r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)+'|//.*|/\*(?s:.*?)\*/""")
_IN_CODE = {
    "printed_doubles": re.compile(
        r"(?i:double|float|gaussian|decimal|number(?:Format|Value))|Math\b(?!\.(?:abs|max|min))"
        r"|\.\d|\b\d+(?:\.|[eE]|[dDfF]\b)|\beval\b"
    ),
    "printed_times": re.compile(
        r"TimeInstance|DateFormat\s*(?:\.\s*getInstance|\(\s*\))|ofLocalized|toLocaleString"
    ),
}
_TAKES_A_PATTERN = re.compile(r"\b(?:split|matches|replace(?:All|First)|Pattern|Scanner)\b")
_BOUNDARY = re.compile(r"\\[bB]")
_WRITTEN_BOUNDARY = re.compile(r"\\\\[bB]")


def counting(invoke: Invoke, text: str, has_jars: bool, counts: Counter[str]) -> Invoke:
    code = _TEXT_OR_COMMENT.sub('""', text)
    always = [kind for kind, words in _IN_CODE.items() if words.search(code)]
    always += ["results_of_jars"] * has_jars
    takes_pattern = _TAKES_A_PATTERN.search(code)
    if not (always or takes_pattern):
        return invoke
    is_written = _WRITTEN_BOUNDARY.search(text)

    def counted(*values: Value) -> Sequence[Value]:
        kinds = always
        if takes_pattern and (is_written or _holds_boundary(list(values))):
            kinds = [*always, "word_boundaries"]
        for kind in kinds:
            counts[f"{kind}_may_differ_unless_run_on_java_{REFERENCE}"] += 1
        return invoke(*values)

    return counted


def _holds_boundary(value: Value) -> bool:
    return any(isinstance(leaf, str) and _BOUNDARY.search(leaf) for leaf in leaves(value))
