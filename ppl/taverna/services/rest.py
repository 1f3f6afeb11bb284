"""The REST activity."""

from collections.abc import Mapping
from dataclasses import dataclass

from ppl.runtime.activities import rest
from ppl.runtime.activities.base import Activity, Port
from ppl.taverna.services.base import Service, Site
from ppl.taverna.services.ports import connected, failure_without


@dataclass(frozen=True)
class Rest(Service):
    """Raises ValueError for a method or a template that Taverna refuses."""

    method: str
    url: str
    # All that are sent, but for the body's Content-Type.
    headers: Mapping[str, str]
    content_type: str
    binary: bool
    escape: bool

    kind = "rest"

    def __post_init__(self) -> None:
        if self.method not in ("GET", "POST", "PUT", "DELETE"):
            raise ValueError(f"its method {self.method!r} is not GET, POST, PUT or DELETE")
        for template in self._templates():
            names = rest.PLACEHOLDER.findall(template)
            if len(set(names)) < len(names):
                raise ValueError(f"{template!r} has the same {{name}} twice")
            if {"{", "}"} & set(rest.PLACEHOLDER.sub("", template)):
                raise ValueError(f"{template!r} has a brace that encloses no name")

    def build(self, site: Site) -> Activity:
        names = [name for text in self._templates() for name in rest.PLACEHOLDER.findall(text)]
        if failure := failure_without(site, names):
            return failure
        site.warn(
            "rest-service",
            f"It calls {self.method} {self.url} for each item. More workers would only overload "
            "that service, so it keeps to the processor's own limit on parallel jobs.",
            "If the service is gone, give it a stand-in with --overrides FILE or --replay FILE.",
        )
        inputs = {name: Port(name) for name in names}
        content_type = None
        if self.method in ("POST", "PUT"):
            inputs.setdefault(rest.BODY, Port(rest.BODY, leaf="bytes" if self.binary else "text"))
            content_type = self.content_type or (
                "application/octet-stream" if self.binary else "text/plain"
            )
        return rest.Rest(
            inputs=connected(inputs.values(), site.inputs),
            outputs=connected(rest.OUTPUTS, site.outputs),
            method=self.method,
            url=self.url,
            headers=dict(self.headers),
            content_type=content_type,
            escape=self.escape,
        )

    def _templates(self) -> list[str]:
        return [self.url, *self.headers.values()]
