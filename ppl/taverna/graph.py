"""Walks a workflow's links backwards into a dependency graph, and checks that they make sense."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import networkx as nx

from ppl.taverna.diagnostics import Findings
from ppl.taverna.model import End, Link, Processor, Workflow

_REPAIR = "Repair the workflow in Taverna Workbench or a text editor."


@dataclass(frozen=True)
class Feed:
    """What a port is linked to. A merge of even one source makes a list."""

    sources: tuple[End, ...]
    merge: bool


@dataclass(frozen=True)
class Graph:
    # Each after all that it depends on. A cycle's members are in no particular order.
    processors: tuple[Processor, ...]
    feeds: Mapping[End, Feed]
    controllers: Mapping[str, list[str]]


def _check_names(workflow: Workflow, findings: Findings) -> None:
    groups = {
        "processor": [processor.name for processor in workflow.processors],
        "input port": [port.name for port in workflow.inputs],
        "output port": list(workflow.outputs),
    }
    for what, names in groups.items():
        for name in (name for name, count in Counter(names).items() if count > 1):
            findings.invalid(
                "duplicate-name",
                f"More than one {what} is called '{name}'.",
                "Rename one.",
                workflow,
            )
    if not workflow.processors and not workflow.outputs:
        findings.invalid(
            "empty-workflow",
            "The workflow has neither processors nor outputs, so Taverna does not run it.",
            "Check that this is the file you meant.",
            workflow,
        )


def _sound_links(workflow: Workflow, findings: Findings) -> Iterator[Link]:
    sources = {End(None, port.name) for port in workflow.inputs}
    sinks = {End(None, name) for name in workflow.outputs}
    for processor in workflow.processors:
        sources.update(End(processor.name, port.name) for port in processor.outputs)
        sinks.update(End(processor.name, port.name) for port in processor.inputs)
    for link in workflow.links:
        if link.source in sources and link.sink in sinks:
            yield link
            continue
        absent = link.sink if link.source in sources else link.source
        findings.invalid(
            "dangling-link",
            f"The link from '{link.source}' to '{link.sink}' names a missing port, '{absent}'.",
            _REPAIR,
            link,
            link.sink.processor,
        )


def _feeds(workflow: Workflow, findings: Findings) -> dict[End, Feed]:
    into: defaultdict[End, list[Link]] = defaultdict(list)
    for link in _sound_links(workflow, findings):
        into[link.sink].append(link)
    for sink, links in into.items():
        if len(links) > 1 and not all(link.merge for link in links):
            findings.invalid(
                "missing-merge",
                f"Port '{sink}' has {len(links)} links, such as from '{links[0].source}' and "
                f"'{links[1].source}', and they do not all go through a merge.",
                "Put them all through a merge, or remove all but one.",
                links[-1],
                sink.processor,
            )
    linked = {link.sink for link in workflow.links}
    for name in (name for name in workflow.outputs if End(None, name) not in linked):
        findings.invalid(
            "unlinked-port",
            f"The workflow's output '{name}' has no link.",
            "Link it or remove it.",
            workflow,
        )
    for processor in workflow.processors:
        for port in (p.name for p in processor.inputs if End(processor.name, p.name) not in linked):
            findings.invalid(
                "unlinked-port",
                f"Its input '{port}' has no link.",
                "Link it, or remove it from the processor's ports and iteration strategy.",
                processor,
                processor.name,
            )
    return {
        sink: Feed(tuple(link.source for link in links), links[0].merge)
        for sink, links in into.items()
    }


def walk(workflow: Workflow, findings: Findings) -> Graph:
    _check_names(workflow, findings)
    feeds = _feeds(workflow, findings)
    processors = {processor.name: processor for processor in workflow.processors}
    # Edges lead from a processor to those that it depends on. The empty name is the outputs.
    needs: nx.DiGraph[str] = nx.DiGraph()
    needs.add_nodes_from(["", *processors])
    for sink, feed in feeds.items():
        needs.add_edges_from(
            (sink.processor or "", s.processor) for s in feed.sources if s.processor
        )
    controllers: defaultdict[str, list[str]] = defaultdict(list)
    for control in workflow.controls:
        if control.controller in processors and control.target in processors:
            needs.add_edge(control.target, control.controller)
            controllers[control.target].append(control.controller)
        else:
            findings.invalid(
                "dangling-link",
                f"The control link from '{control.controller}' to '{control.target}' names a "
                "processor that does not exist.",
                _REPAIR,
                control,
            )
    # The walk starts at the outputs. Taverna also runs what reaches none, so those are roots too.
    order = [name for name in nx.dfs_postorder_nodes(needs) if name]
    place = {name: number for number, name in enumerate(order)}
    if any(name and place[name] <= place[needed] for name, needed in needs.edges):
        cycle = [edge[0] for edge in nx.find_cycle(needs)][::-1]
        findings.invalid(
            "cycle",
            f"The links form a cycle: {' -> '.join([*cycle, cycle[0]])}.",
            "Remove one of them. To repeat a step, use a loop on a nested workflow.",
            processors[cycle[0]],
            cycle[0],
        )
    return Graph(tuple(processors[name] for name in order), feeds, dict(controllers))
