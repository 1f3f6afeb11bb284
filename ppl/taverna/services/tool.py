"""Taverna's tool activity, and the shell command that can stand in for any processor."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from lxml import etree

from ppl.runtime.activities.base import Activity
from ppl.taverna.services.base import Service, Site
from ppl.taverna.services.tool_description import Description, read_bean, read_json

_Source = TypeVar("_Source")


def from_bean(bean: etree._Element) -> Service:
    return _read(read_bean, bean)


def from_json(configuration: Mapping[str, Any]) -> Service | None:
    """None if the command is missing, as it is from the bundles that Taverna converted."""
    service = _read(read_json, configuration)
    if isinstance(service, ToolService) and service.description.command is None:
        return None
    return service


def _read(read: Callable[[_Source], Description], source: _Source) -> Service:
    try:
        return ToolService(read(source))
    except ValueError as error:
        return DamagedTool(str(error))


@dataclass(frozen=True)
class DamagedTool(Service):
    reason: str
    kind = "tool"

    def build(self, site: Site) -> Activity:
        raise site.invalid(
            "tool-configuration",
            f"The tool's configuration cannot be read: {self.reason}.",
            "Repair it, or replace the processor in an overrides file.",
        )


@dataclass(frozen=True)
class ToolService(Service):
    description: Description
    kind = "tool"

    def build(self, site: Site) -> Activity:
        raise site.blocked(
            "tool", "Tools cannot run yet.", "Replace the processor in an overrides file."
        )
