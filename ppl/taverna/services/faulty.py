"""Activities whose configuration cannot be used. The rest of their file is still checked."""

from dataclasses import dataclass
from typing import NoReturn

from ppl.taverna.services.base import Service, Site
from ppl.taverna.services.external import STAND_IN


@dataclass(frozen=True)
class Misconfigured(Service):
    intended_kind: str
    fault: str

    @property
    def kind(self) -> str:
        return self.intended_kind

    def build(self, site: Site) -> NoReturn:
        raise site.invalid(
            "bad-configuration",
            f"Its {self.kind} configuration is faulty: {self.fault}.",
            "Correct it, or replace the processor with --overrides FILE.",
        )


@dataclass(frozen=True)
class Unconfigured(Service):
    """Some versions of Taverna lost configurations when they saved a bundle."""

    intended_kind: str

    @property
    def kind(self) -> str:
        return self.intended_kind

    def build(self, site: Site) -> NoReturn:
        raise site.blocked(
            "missing-configuration",
            f"The bundle does not hold its {self.kind} configuration.",
            f"Use the .t2flow that the bundle was made from, if you have it. {STAND_IN}",
        )
