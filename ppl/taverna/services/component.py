"""A component: a workflow that is kept in a registry and runs as a nested one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NoReturn

from ppl.taverna.services.base import Service, Site


@dataclass(frozen=True)
class Component(Service):
    registry: str
    family: str
    name: str
    # None means the newest.
    version: int | None

    kind = "component"

    def build(self, site: Site) -> NoReturn:
        version = "VERSION" if self.version is None else self.version
        raise site.blocked(
            "component",
            f"It is the component '{self.name}', whose workflow is kept in the registry "
            f"{self.registry}.",
            f"Save that workflow as 'DIR/{self.family}/{self.name}/{version}/dataflow.t2flow' "
            "and pass --registry DIR.",
        )
