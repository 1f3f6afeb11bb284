"""Lowers an analysed workflow onto operations."""

from ppl.taverna.lowering.workflows import lower

__all__ = ["lower"]
