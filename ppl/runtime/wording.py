"""Phrases that several commands print."""

from collections.abc import Iterable

lazy from ppl.runtime.activities.base import Port


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def ports_with_depths(ports: Iterable[Port]) -> str:
    return ", ".join(f"{port.name} (depth {port.depth})" for port in ports) or "none"
