"""System and Thread. A script's output goes to standard error, never to a data stream."""

import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from ppl.runtime.java.failures import EvalError
from ppl.runtime.java.objects import to_string
from ppl.runtime.java.throwables import IllegalArgumentException
from ppl.runtime.java.utf16 import well_formed
lazy from ppl.runtime.java.charsets import from_system
lazy from ppl.runtime.java.formatter import format_text

PROPERTIES = {
    "line.separator": "\n",
    "file.separator": "/",
    "path.separator": ":",
    "file.encoding": "UTF-8",
    "java.io.tmpdir": "/tmp",
}
_FOLDERS = {"user.dir": Path.cwd, "user.home": Path.home}


class Console:
    def write(self, value: object) -> None:
        sys.stderr.write(well_formed(to_string(value)))

    def write_line(self, value: object = "") -> None:
        self.write(f"{to_string(value)}\n")

    def write_formatted(self, template: str, arguments: Sequence[object] | None) -> Console:
        self.write(format_text(template, arguments))
        return self

    def flush(self) -> None:
        sys.stderr.flush()


def knows_property(name: str | None, *_: object) -> bool:
    return name in PROPERTIES or name in _FOLDERS


def get_property(name: str, _default: str | None = None) -> str:
    return PROPERTIES.get(name) or from_system(str(_FOLDERS[name]()))


def get_variable(name: str) -> str | None:
    value = os.environ.get(well_formed(name))
    return value and from_system(value)


def milliseconds() -> int:
    return time.time_ns() // 1_000_000


def sleep(duration: int) -> None:
    if duration < 0:
        raise IllegalArgumentException("timeout value is negative")
    time.sleep(duration / 1000)


def exit_script(status: int) -> NoReturn:
    raise EvalError(f"the script called System.exit({status})")
