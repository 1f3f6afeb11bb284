"""The activity for a script that was compiled to Python."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal
lazy import traceback

from ppl.runtime.activities.base import Activity, ActivityError, Effect, Invoke, Needs, Workspace
from ppl.runtime.java.failures import EvalError
from ppl.runtime.java.throwables import Throwable
from ppl.runtime.java.utf16 import well_formed
from ppl.runtime.values import Value

_FILE_NAME = "<script>"
FAULT = "a fault in ppl's script compiler"
# Java's exceptions have classes of their own, so a script cannot mean to throw any of these.
_FAULTS = (
    ArithmeticError,
    AssertionError,
    AttributeError,
    KeyError,
    NameError,
    TypeError,
    ValueError,
)


class _Deferred:
    """A text field that also takes a function, which is asked for the text."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> str:
        if instance is None:
            raise AttributeError(self._name)  # tells the dataclass that there is no default
        text: str | Callable[[], str] = vars(instance)[self._name]
        return text if isinstance(text, str) else text()

    def __set__(self, instance: object, text: str | Callable[[], str]) -> None:
        vars(instance)[self._name] = text


@dataclass(frozen=True, kw_only=True)
class PythonScript(Activity):
    # A module whose function `run` is an `Invoke`. A comment ends each statement with its line in
    # the script.
    source: _Deferred = _Deferred()
    touches: Effect = Effect.NONE
    # Why the script is not in column mode.
    declined: str = ""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"source": self.source}

    def open(self, workspace: Workspace) -> Invoke:
        module: dict[str, Any] = {}
        exec(compile(self.source, _FILE_NAME, "exec"), module)
        run: Invoke = module["run"]

        def invoke(*values: Value) -> Sequence[Value]:
            try:
                return run(*values)
            except (Throwable, EvalError) as error:
                raise self._failure(error, well_formed(str(error))) from None
            except IndexError as error:
                raise self._failure(
                    error,
                    "there is no such item: an index is out of bounds, or an iterator at its end",
                ) from None
            except RecursionError as error:
                raise self._failure(error, "java.lang.StackOverflowError") from None
            except MemoryError as error:
                raise self._failure(error, "java.lang.OutOfMemoryError") from None
            except _FAULTS as error:
                advice = "Use --force-jvm, and please report it."
                raise self._failure(error, f"{FAULT} ({error!r}). {advice}") from error

        return invoke

    def _failure(self, error: Exception, reason: str) -> ActivityError:
        lines = self.source.split("\n")
        for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
            line = lines[number - 1] if frame.f_code.co_filename == _FILE_NAME else ""
            if mark := re.search(r"  # (line \d+)$", line):
                return ActivityError(f"{mark[1]}: {reason}")
        return ActivityError(reason)

    def effects(self) -> Effect:
        return self.touches

    def needs(self) -> Needs:
        return Needs(wheels=("regex",))

    def mode(self) -> Literal["python"]:
        return "python"
