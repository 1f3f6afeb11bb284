"""The XPath activity."""

from collections.abc import Mapping
from dataclasses import dataclass

from ppl.runtime.activities import xpath
from ppl.runtime.activities.base import Activity
from ppl.runtime.xml.parsing import XmlError
from ppl.runtime.xml.query import Query
from ppl.taverna.services.base import Service, Site
from ppl.taverna.services.ports import connected, failure_without


@dataclass(frozen=True)
class XPath(Service):
    expression: str
    namespaces: Mapping[str, str]

    kind = "xpath"

    def build(self, site: Site) -> Activity:
        if failure := failure_without(site, ["xml_text"]):
            return failure
        try:
            query = Query(self.expression, self.namespaces)
        except XmlError as error:
            raise site.invalid("xpath-syntax", f"{error}.", "Write it in XPath 1.0.") from error
        if unbound := sorted(query.unbound_prefixes()):
            site.warn(
                "xpath-prefix",
                f"Its XPath fails once it reaches an unmapped prefix: {', '.join(unbound)}.",
                "Add each prefix to the activity's namespace map.",
            )
        return xpath.XPath(
            expression=self.expression,
            namespaces=dict(self.namespaces),
            outputs=connected(xpath.OUTPUTS, site.outputs),
        )
