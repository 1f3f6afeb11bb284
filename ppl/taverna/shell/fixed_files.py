"""Finds a file of a fixed name that every call of a command overwrites.

Such a command was written for one call at a time. Side by side, its calls would read each other's
data, so it keeps the processor's limit on parallel jobs.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from ppl.taverna.shell.evaluation import Analysis
from ppl.taverna.shell.syntax import ASSIGNMENT, EXPANSION, Simple, Word

_OUTPUT_OPTIONS = ("-o", "-O", "-out", "-output", "--output")
_OUTSIDE = re.compile(r"(?!/dev/(?!shm/))[/~].*[^/]", re.S)
_LOG = re.compile(r".*[./_-](log|err)", re.S)
_TEMPORARY = re.compile(r"/(tmp|var/tmp|dev/shm)/[^/]*\.\w+")


def _variables(commands: Sequence[Simple]) -> dict[str, str]:
    """Those that are set once, to a fixed text."""
    words = (word for command in commands for word in command.assignments)
    settings = [(found[1], word) for word in words if (found := ASSIGNMENT.match(word.text))]
    times = Counter(name for name, _ in settings)
    fixed = {name: word.text.partition("=")[2] for name, word in settings if word.literal}
    return {"HOME": "~"} | {name: text for name, text in fixed.items() if times[name] == 1}


def _fixed_text(word: Word, variables: Mapping[str, str]) -> str:
    """Empty if it may differ between calls."""
    known = [variables[name] for name in word.variables if name in variables]
    if word.markers or word.substitutions or len(known) != word.text.count(EXPANSION):
        return ""
    pieces = zip(word.text.split(EXPANSION), [*known, ""], strict=True)
    return "".join(text + value for text, value in pieces)


def _overwritten(command: Simple) -> Iterator[Word]:
    yield from command.redirected(">", ">|")
    yield from (word for flag, word in pairwise(command.words) if flag.text in _OUTPUT_OPTIONS)
    if command.name == "tee" and not any(word.text.startswith("-") for word in command.words):
        yield from command.words[1:]


def fixed_file_warning(cause: str) -> tuple[str, str]:
    return (
        f"{cause}, so the processor keeps its own limit on parallel jobs.",
        "To use all workers, give each call a file of its own, or if that file does not matter, "
        "set max_jobs in an overrides file.",
    )


def fixed_file(analysis: Analysis) -> str | None:
    # Those without a program still assign and redirect.
    commands = [*analysis.commands, *(one for one in analysis.script.commands if not one.words)]
    variables = _variables(commands)
    written = [_fixed_text(word, variables) for one in commands for word in _overwritten(one)]
    # Which argument a program writes is unknown, but a temporary file that two of them name is one.
    named = Counter(_fixed_text(word, variables) for one in commands for word in one.words[1:])
    written += [path for path, times in named.items() if times > 1 and _TEMPORARY.fullmatch(path)]
    outside = filter(_OUTSIDE.fullmatch, written)
    return next((path for path in outside if not _LOG.fullmatch(path) or path in named), None)
