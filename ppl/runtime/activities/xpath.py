"""The XPath activity."""

from collections.abc import Mapping
from dataclasses import dataclass

from ppl.runtime.activities.base import Activity, ActivityError, Invoke, Needs, Port, Workspace
from ppl.runtime.java import floats
from ppl.runtime.values import Error, Value
lazy from ppl.runtime.xml.nodes import DocumentNode
lazy from ppl.runtime.xml.parsing import XmlError, parse
lazy from ppl.runtime.xml.query import Query

OUTPUTS = (Port("nodelist", 1), Port("nodelistAsXML", 1), Port("firstNode"), Port("firstNodeAsXML"))


@dataclass(frozen=True, kw_only=True)
class XPath(Activity):
    expression: str
    namespaces: Mapping[str, str]
    inputs: tuple[Port, ...] = (Port("xml_text"),)
    # Those left out are not computed.
    outputs: tuple[Port, ...] = OUTPUTS

    def open(self, workspace: Workspace) -> Invoke:
        query = Query(self.expression, self.namespaces)
        wants_xml = any(port.name.endswith("AsXML") for port in self.outputs)

        def invoke(xml_text: str) -> list[Value]:
            try:
                result = query.select(DocumentNode(parse(xml_text))) if xml_text else []
            except XmlError as error:
                raise ActivityError(str(error)) from error
            if result == []:
                workspace.counts["xpath_no_match"] += 1
            texts: list[Value]
            markup: list[Value] = []
            if isinstance(result, list):
                texts = [text for node in result if (text := node.string_value())]
                if wants_xml:
                    markup = [node.as_xml() for node in result]
            else:
                texts = [_java_text(result)]
            return [
                _output(port, markup if port.name.endswith("AsXML") else texts)
                for port in self.outputs
            ]

        return invoke

    def needs(self) -> Needs:
        return Needs(wheels=("lxml",))


def _output(port: Port, items: list[Value]) -> Value:
    if port.depth:
        return items
    return items[0] if items else Error("No value produced")


def _java_text(result: str | float | bool) -> str:
    if isinstance(result, bool):
        return str(result).lower()
    return floats.double_text(result) if isinstance(result, float) else result
