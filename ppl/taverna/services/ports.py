"""Matches the ports that a service declares with those that its processor connects."""

from collections.abc import Iterable

from ppl.runtime.activities.base import Port
from ppl.runtime.activities.failing import Failing
from ppl.taverna.services.base import Site


def connected(declared: Iterable[Port], used: Iterable[Port]) -> tuple[Port, ...]:
    names = {port.name for port in used}
    return tuple(port for port in declared if port.name in names)


def failure_without(site: Site, required: Iterable[str]) -> Failing | None:
    """Taverna accepts a processor that lacks a required input, then fails each invocation."""
    missing = sorted(set(required) - {port.name for port in site.inputs})
    if not missing:
        return None
    reason = f"Nothing is linked to {', '.join(missing)}"
    site.warn(
        "required-input",
        f"{reason}, so every invocation fails, as it does in Taverna.",
        "Link each to a workflow input, a constant or another processor.",
    )
    return Failing(outputs=site.outputs, reason=reason)
