"""Matches the ports that a service declares with those that its processor connects."""

from __future__ import annotations

from collections.abc import Iterable

from ppl.runtime.activities.base import Port
from ppl.taverna.services.base import Site


def connected(declared: Iterable[Port], used: Iterable[Port]) -> tuple[Port, ...]:
    names = {port.name for port in used}
    return tuple(port for port in declared if port.name in names)


def require_inputs(site: Site, names: Iterable[str]) -> None:
    if missing := sorted(set(names) - {port.name for port in site.inputs}):
        raise site.invalid(
            "required-input",
            f"It cannot run without an input that has no link: {', '.join(missing)}.",
            "Link each to a workflow input, a constant or another processor.",
        )
