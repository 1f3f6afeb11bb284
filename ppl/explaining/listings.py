"""A processor's own code, and what it was compiled to."""

from collections.abc import Iterator
from typing import NamedTuple

from ppl.runtime.activities.base import Activity
from ppl.runtime.activities.script import PythonScript
from ppl.runtime.kernels.activity import ColumnScript
from ppl.taverna.analysis import Node, Scope
from ppl.taverna.model import Nested
from ppl.taverna.services.base import Service
from ppl.taverna.services.constant import Constant
from ppl.taverna.services.external import External
from ppl.taverna.services.rest import Rest
from ppl.taverna.services.script import Script
from ppl.taverna.services.tool import ToolService
from ppl.taverna.services.xpath import XPath


class Listing(NamedTuple):
    title: str
    # As Pygments names it.
    language: str
    text: str


def _written(service: Service | Nested) -> Listing | None:
    match service:
        case Script():
            return Listing("BeanShell", "java", service.text)
        case ToolService():
            return Listing("Command", "bash", service.description.command or "")
        case Constant():
            return Listing("Value", "text", service.value)
        case XPath():
            return Listing("XPath", "text", service.expression)
        case Rest():
            return Listing("Request", "text", f"{service.method} {service.url}")
        case External():
            return Listing("Service", "text", f"{service.target}\n{service.address}")
    return None


def _compiled(activity: Activity | Scope | None) -> Listing | None:
    match activity:
        case ColumnScript():
            return Listing("Column formula, run as Arrow kernels", "python", str(activity.formula))
        case PythonScript():
            return Listing("Python", "python", activity.source)
    return None


def listings(node: Node) -> Iterator[list[Listing]]:
    """For each of its activities, and its loop's condition, what belongs side by side."""
    processor = node.processor
    built = dict(enumerate(() if node.stand_in else (target.runs for target in node.targets)))
    parts: list[tuple[str, Service | Nested, Activity | Scope | None]] = [
        (f"Failover {number}: " if number else "", binding.service, built.get(number))
        for number, binding in enumerate(processor.activities)
    ]
    if processor.loop:
        condition = node.loop.condition if node.loop else None
        parts.append(("Loop condition: ", processor.loop.condition, condition))
    for role, service, activity in parts:
        if written := _written(service):
            yield [
                written._replace(title=role + written.title),
                *filter(None, [_compiled(activity)]),
            ]
