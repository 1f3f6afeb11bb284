"""The activity for a script that was compiled to Python."""

from __future__ import annotations

import re
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ppl.runtime.activities.base import Activity, ActivityError, Effect, Invoke, Needs, Workspace
from ppl.runtime.java.failures import EvalError
from ppl.runtime.java.throwables import Throwable
from ppl.runtime.java.utf16 import well_formed
from ppl.runtime.values import Value

_FILE_NAME = "<script>"


@dataclass(frozen=True, kw_only=True)
class PythonScript(Activity):
    # A module whose function `run` is an `Invoke`. A comment ends each statement with its line in
    # the script.
    source: str
    touches: Effect = Effect.NONE
    # Why the script is not in column mode.
    declined: str = ""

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
