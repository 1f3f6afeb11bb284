"""BeanShell's undefined value, and failing in the middle of an expression."""

import enum
from typing import NoReturn


class _Void(enum.Enum):
    VOID = "void"

    def __str__(self) -> str:
        return "void"


VOID = _Void.VOID


class EvalError(Exception):
    """Fails the invocation. No script can catch it, and no `finally` runs."""


class Unsupported(EvalError):
    """An argument, known only now, asks for something that the library cannot do exactly."""

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} needs real BeanShell: run with --force-jvm")


def fail(reason: str) -> NoReturn:
    raise EvalError(reason)


def throw(exception: Exception) -> NoReturn:
    raise exception


def present[T](value: T | None) -> T:
    if value is None:
        raise EvalError("a value is null")
    return defined(value)


def defined[T](value: T) -> T:
    if value is VOID:
        raise EvalError("a variable is undefined")
    return value
