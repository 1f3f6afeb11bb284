"""Check, translate and run Taverna workflows.

>>> import ppl
>>> ppl.run("sample_workflows/demonstration.t2flow", {"Input": "cut here"}).outputs
{'Output': 'cutbench'}
"""

from ppl.runtime import __version__

# Worker processes import this package too, and need none of the translator.
lazy from ppl.api import (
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
