"""The optional parts of an installation, and the command that adds one."""

import re
import shlex
import sys
from collections.abc import Iterable
from importlib.util import find_spec
lazy from importlib import metadata

from ppl.runtime.errors import UsageError

DISTRIBUTION = "ppl-translator"
# The modules that each extra provides. Each comes in the wheel of its own name, unless listed.
EXTRAS = {
    "spark": ("pyspark",),
    "mapreduce": ("mrjob",),
    "jvm": ("jpype", "jgo"),
    "bio": ("fastavro", "pysam"),
    "plot": ("matplotlib",),
    "web": ("fastwarc", "py3langid", "resiliparse", "scipy", "sentencex", "textblob"),
}
_WHEELS = {"jpype": "jpype1"}


def wheel_name(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0]


def install_command(extra: str) -> str:
    """It names this Python, where the installer finds ppl as it is and adds only what is missing.

    So it works for a checkout or a git URL too. A job package has no ppl, and needs the wheels.
    """
    if any(metadata.distributions(name=DISTRIBUTION)):
        wanted = [f"{DISTRIBUTION}[{extra}]"]
    else:
        wanted = [_WHEELS.get(module, module) for module in EXTRAS[extra]]
    if find_spec("pip"):
        return shlex.join([sys.executable, "-m", "pip", "install", *wanted])
    return shlex.join(["uv", "pip", "install", "--python", sys.executable, *wanted])


def _lack(module: str) -> UsageError | None:
    for extra, modules in EXTRAS.items():
        if module in modules:
            return UsageError(f"this needs {module}. Install it with: {install_command(extra)}")
    return None


def require(wheels: Iterable[str]) -> None:
    """Raises UsageError if one of these pip requirements belongs to an extra and is missing."""
    optional = {module for modules in EXTRAS.values() for module in modules}
    for module in sorted(optional & set(map(wheel_name, wheels))):
        if not find_spec(module) and (lack := _lack(module)):
            raise lack


def missing_extra(error: BaseException) -> UsageError | None:
    """What to tell the user, if the error is that a module of an extra could not be imported."""
    module = (error.name or "").partition(".")[0] if isinstance(error, ModuleNotFoundError) else ""
    return _lack(module)
