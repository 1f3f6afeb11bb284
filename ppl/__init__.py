"""Check, translate and run Taverna workflows.

>>> import ppl
>>> ppl.run("sample_workflows/demonstration.t2flow", {"Input": "cut here"}).outputs
{'Output': 'cutbench'}
"""

from typing import TYPE_CHECKING, Any

from ppl.runtime import __version__

if TYPE_CHECKING:
    from ppl.api import (
        Error,
        File,
        Lines,
        PplError,
        Result,
        RunError,
        UsageError,
        check,
        explain,
        run,
        translate,
    )

__all__ = [
    "Error",
    "File",
    "Lines",
    "PplError",
    "Result",
    "RunError",
    "UsageError",
    "__version__",
    "check",
    "explain",
    "run",
    "translate",
]


def __getattr__(name: str) -> Any:
    # Worker processes import this package too, and need none of the translator.
    if name not in __all__:
        raise AttributeError(f"module 'ppl' has no attribute '{name}'")
    from ppl import api

    return getattr(api, name)
