"""Why a pipeline's file could not be loaded, as a diagnostic."""

import re
from pathlib import Path

from ppl.runtime.errors import UsageError
from ppl.taverna.diagnostics import Diagnostic, Position


def _lacks_a_module(error: BaseException | None) -> bool:
    return error is not None and (
        isinstance(error, ModuleNotFoundError) or _lacks_a_module(error.__context__)
    )


def diagnostic_of(error: UsageError, path: Path) -> Diagnostic:
    reason, line = str(error), None
    if place := re.match(rf"{re.escape(str(path.absolute()))}(?::(\d+))?: ", reason):
        reason = reason[place.end() :]
        line = int(place[1]) if place[1] else getattr(error.__cause__, "lineno", None)
    reason = reason.rstrip(".") + "."
    if _lacks_a_module(error):
        advice = "Check it again once that is installed."
        return Diagnostic("missing-library", "blocked", reason, advice, position=Position(line))
    return Diagnostic("pipeline", "invalid", reason, "Correct the file.", position=Position(line))
