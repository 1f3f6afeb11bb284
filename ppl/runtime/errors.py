"""Errors that end a command with a message instead of a traceback."""


class PplError(Exception):
    exit_status = 2


class UsageError(PplError):
    """The request cannot be carried out as given. Nothing was run."""


class RunError(PplError):
    """The run broke off: the engine failed, or data is damaged."""

    exit_status = 3
