"""Binds a loop's condition to the ports of its processor."""

from collections.abc import Sequence
from dataclasses import replace

from ppl.runtime.activities.base import Activity, Port
from ppl.runtime.steps import Loop
from ppl.taverna import model
from ppl.taverna.services.base import Site
from ppl.taverna.services.script import Script

_EDIT = "Correct the loop's condition in Taverna Workbench or a text editor."


def fed_back(processor: model.Processor) -> set[str]:
    """The names under which a loop may replace the processor's inputs."""
    condition = processor.loop and processor.loop.condition
    return {port.name for port in condition.outputs} if isinstance(condition, Script) else set()


def _condition(script: Script, known: Sequence[Port], site: Site) -> Activity:
    # Of two ports with one name, the later is the body's output.
    depths = {port.name: port.depth for port in known}
    inputs = tuple(
        Port(port.name, depths[port.name]) for port in script.inputs if port.name in depths
    )
    return script.build(replace(site, inputs=inputs, outputs=script.outputs, constants={}))


def build_loop(loop: model.Loop, site: Site) -> Loop:
    script, site = loop.condition, replace(site, position=loop.position)
    if not isinstance(script, Script):
        script.build(site)
        raise site.blocked("loop", "Its loop's condition is not a BeanShell script.", _EDIT)
    depths = {port.name: port.depth for port in site.inputs}
    for port in script.outputs:
        if port.depth != depths.get(port.name, port.depth):
            raise site.blocked(
                "loop",
                f"Its loop feeds a value of depth {port.depth} back to '{port.name}', "
                f"which has depth {depths[port.name]}.",
                _EDIT,
            )
    first_test = (
        None if loop.run_first else _condition(script, site.inputs, replace(site, warnings=[]))
    )
    return Loop(_condition(script, (*site.inputs, *site.outputs), site), first_test)
