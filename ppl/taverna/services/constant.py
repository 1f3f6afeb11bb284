"""The string constant."""

from dataclasses import dataclass

from ppl.runtime.activities import constant
from ppl.taverna.services.base import Service, Site


@dataclass(frozen=True)
class Constant(Service):
    value: str

    kind = "constant"

    def build(self, site: Site) -> constant.Constant:
        return constant.Constant(value=self.value)
