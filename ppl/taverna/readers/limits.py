"""Bounds on what a file can make a reader do. Each lies far above any real workflow."""

from __future__ import annotations

from ppl.taverna.diagnostics import Diagnostic, Position, WorkflowError

DOCUMENT_BYTES = 32 * 2**20
# Tags and attributes in one document. These, not its bytes, decide how much memory its tree takes.
MARKUP = 1_000_000
# The same, in all RDF documents of a bundle together. These are far slower to read.
RDF_MARKUP = 250_000
# Of a namespace or a base, which every name below it repeats.
URI_LENGTH = 1000
# Followed in reading one bundle.
REFERENCES = 500_000
PORT_DEPTH = 32
STRATEGY_DEPTH = 32
NESTING_DEPTH = 32
# With each use of a nested workflow counted in full.
PROCESSORS = 20_000


def enforce(amount: int, limit: int, what: str, position: Position) -> None:
    if amount > limit:
        raise WorkflowError(
            Diagnostic(
                "limit",
                "invalid",
                f"{what} is past the limit of {limit:,}.",
                "If the workflow is genuine, divide it into smaller ones.",
                position=position,
            )
        )
