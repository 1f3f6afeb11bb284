"""Errors that end a command with a message instead of a traceback."""

from collections.abc import Iterable
lazy from difflib import get_close_matches


class PplError(Exception):
    exit_status = 2


class UsageError(PplError):
    """The request cannot be carried out as given. Nothing was run."""


class RunError(PplError):
    """The run broke off: the engine failed, or data is damaged."""

    exit_status = 3


def suggestion(name: str, choices: Iterable[str]) -> str:
    """A sentence for a name that is not among the choices."""
    known = sorted(choices)
    other_case = [choice for choice in known if choice.lower() == name.lower()]
    if close := other_case or get_close_matches(name, known, 1):
        return f"Did you mean '{close[0]}'?"
    if not known:
        return "There are none."
    return f"There are: {', '.join(known[:12])}{', ...' if len(known) > 12 else ''}."
