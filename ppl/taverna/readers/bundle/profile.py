"""What a profile says about a processor: its activities, and the settings of its layers."""

import json
from dataclasses import dataclass
from typing import Any

from ppl.runtime.activities.base import Port
from ppl.taverna.readers.bundle import configurations
from ppl.taverna.readers.bundle.configurations import Configuration
from ppl.taverna.readers.bundle.rdf import Graph, Resource, last_segment
from ppl.taverna.readers.documents import number, port_depth, unreadable
from ppl.taverna.services.base import Service

_ACTIVITY_TYPES = "http://ns.taverna.org.uk/2010/activity/"


@dataclass(frozen=True)
class Layers:
    # By "parallelize", "retry" and "loop". None where a layer is there but its settings are lost.
    settings: dict[str, dict[str, Any] | None]
    # Whether the profile configures the processor or any of its layers.
    configured: bool


def ports(owner: Resource, side: str) -> tuple[Port, ...]:
    return tuple(Port(port.text("name"), depth_of(port)) for port in owner.all(side))


def depth_of(port: Resource) -> int:
    depth = port.optional("portDepth")
    return port_depth(depth.node, port.position) if depth else 0


def type_name(activity: Resource) -> str:
    specific = (uri for uri in activity.types() if not uri.endswith("#Activity"))
    return next(specific, "").removeprefix(_ACTIVITY_TYPES)


class Profile:
    """The main profile. It is the only one in the graph."""

    def __init__(self, graph: Graph, profile: Resource | None) -> None:
        self._graph = graph
        self._active = {c.node for c in profile.all("activateConfiguration")} if profile else set()
        self._activities = {a.last_segment: a for a in graph.instances("Activity")}

    def bindings(self, processor: Resource) -> list[Resource]:
        """In failover order."""

        def rank(binding: Resource) -> int:
            given = binding.optional("activityPosition")
            return number(int, given.node, "activityPosition", binding.position) if given else 0

        return sorted(processor.referrers("bindProcessor"), key=rank)

    def activity_named(self, name: object) -> Resource | None:
        return self._activities.get(last_segment(name)) if isinstance(name, str) else None

    def service(self, activity: Resource) -> Service:
        return configurations.service(
            type_name(activity),
            self.configuration(activity),
            ports(activity, "inputActivityPort"),
            ports(activity, "outputActivityPort"),
        )

    def layers(self, processor: Resource) -> Layers:
        settings: dict[str, dict[str, Any] | None] = {}
        stack = processor.optional("dispatchStack")
        for layer in stack.members("dispatchStackLayers") if stack else ():
            configuration = self.configuration(layer)
            for kind in layer.types():
                name = last_segment(kind).lower().replace("parallelise", "parallelize")
                settings[name] = dict(configuration.settings) if configuration else None
        own = self.configuration(processor)
        if own:
            settings |= {
                name: part for name, part in own.settings.items() if isinstance(part, dict)
            }
        return Layers(settings, bool(own) or any(part is not None for part in settings.values()))

    def configuration(self, target: Resource) -> Configuration | None:
        candidates = target.referrers("configure")
        if not candidates:
            return None
        chosen = max(candidates, key=lambda candidate: candidate.node in self._active)
        # In the transitional generation a configuration's own URI is its file.
        files = [file for file in (*chosen.see_also(), chosen) if file.label.endswith(".json")]
        if not files:
            return Configuration(chosen.as_json(), inline=True)
        entry = files[0].entry()
        if (content := self._graph.archive.read(entry)) is None:
            return None
        try:
            settings = json.loads(content)
            # An escape can spell half a surrogate pair, which no output could hold.
            json.dumps(settings, ensure_ascii=False).encode()
        except (ValueError, RecursionError) as error:
            raise unreadable(f"{entry} is not valid JSON: {error}.", chosen.position) from error
        if not isinstance(settings, dict):
            raise unreadable(f"{entry} does not hold a JSON object.", chosen.position)
        return Configuration(settings)
