"""Bounds on what a file can make ppl do. Each lies far above any real workflow."""

from ppl.taverna.diagnostics import Diagnostic, Position, WorkflowError

DOCUMENT_BYTES = 32 * 2**20
# Tags and attributes in one document. These, not its bytes, decide how much memory its tree takes.
MARKUP = 1_000_000
# The same, in all RDF documents of a bundle together. These are far slower to read.
RDF_MARKUP = 250_000
# Of a zip. zipfile makes an object for each.
ENTRIES = 50_000
# Of a namespace or a base, which every name below it repeats.
URI_LENGTH = 1000
# Followed in reading one bundle.
REFERENCES = 500_000
# Of a port, and of a value once iteration and merges have deepened it.
PORT_DEPTH = 32
STRATEGY_DEPTH = 32
NESTING_DEPTH = 32
# With each use of a nested workflow counted in full.
PROCESSORS = 20_000
# Characters of one script, or of one command with its constants pasted.
CODE = 500_000
# Characters of names, settings and constants that are gone through again for each use.
REPEATED = 16_000_000


class LimitError(WorkflowError):
    """Ends the check of the whole file."""


def refusal(reason: str, position: Position) -> LimitError:
    advice = "If the workflow is genuine, divide it into smaller ones."
    return LimitError(Diagnostic("limit", "invalid", reason, advice, position=position))


def enforce(amount: int, limit: int, what: str, position: Position) -> None:
    if amount > limit:
        raise refusal(f"{what} is past the limit of {limit:,}.", position)
