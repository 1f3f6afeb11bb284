"""Activities that need a server, a person or a Taverna plug-in, and so need a stand-in."""

from dataclasses import dataclass
from typing import NoReturn

from ppl.taverna.services.base import Service, Site

STAND_IN = (
    "Give it a stand-in with --overrides FILE, or recorded results with --replay FILE. "
    "`ppl check --write-overrides FILE` writes a starter."
)

_NO_CLIENT = "and ppl has no client for this kind of web service"
# By kind: the diagnostic's code, and its reason.
_OBSTACLES = {
    "wsdl": ("web-service", f"It calls the SOAP operation {{}}, {_NO_CLIENT}."),
    "soaplab": ("web-service", f"It calls the Soaplab service {{}}, {_NO_CLIENT}."),
    "biomart": ("web-service", f"It queries the BioMart data set {{}}, {_NO_CLIENT}."),
    "biomoby": ("web-service", f"It depends on the BioMoby entry {{}}, {_NO_CLIENT}."),
    "rshell": ("web-service", "It sends a script to the R server {}, and ppl has no R client."),
    "interaction": ("interaction", "It waits for a person to fill in the web page {}."),
    "apiconsumer": ("plug-in", "It calls {} through the API consumer plug-in, which ppl lacks."),
    "plug-in": ("plug-in", "It is run by the Taverna plug-in {}, which ppl lacks."),
}


@dataclass(frozen=True)
class External(Service):
    protocol: str
    # What it calls, and where that is if the file says so.
    target: str
    address: str = ""

    @property
    def kind(self) -> str:
        return self.protocol

    def build(self, site: Site) -> NoReturn:
        code, reason = _OBSTACLES[self.protocol]
        called = " at ".join(filter(None, (self.target, self.address))) or "(unnamed)"
        raise site.blocked(code, reason.format(called), STAND_IN)
