"""Builds the activity that the user has put in a processor's place."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ppl.runtime.activities.base import Activity, Port
from ppl.runtime.activities.stand_ins import Fixed, PythonFunction, Replay
from ppl.runtime.errors import suggestion
from ppl.runtime.values import Error, Value, from_json
from ppl.taverna.overrides import Function, Override
from ppl.taverna.replay import Invocation
from ppl.taverna.services.base import Site
from ppl.taverna.services.tool import command_stand_in


def _has_depth(value: Value, depth: int) -> bool:
    if isinstance(value, list):
        return depth > 0 and all(_has_depth(item, depth - 1) for item in value)
    return depth == 0 or isinstance(value, Error)


def _in_order(
    values: Mapping[str, Value], ports: Sequence[Port], what: str, site: Site
) -> list[Value]:
    for port in ports:
        if port.name not in values:
            raise site.blocked(
                "stand-in", f"{what} has no value for its port '{port.name}'.", "Add one."
            )
        if not _has_depth(values[port.name], port.depth):
            raise site.blocked(
                "stand-in",
                f"{what} has a value of the wrong depth for its port '{port.name}'.",
                f"It must be {port.depth} list(s) deep.",
            )
    return [values[port.name] for port in ports]


def _untyped(site: Site) -> tuple[Port, ...]:
    return tuple(replace(port, leaf="any") for port in site.inputs)


def from_replay(invocations: Sequence[Invocation], site: Site) -> Activity:
    what = "An entry of the replay file"
    unset = {port.name: Error("no value was recorded") for port in site.outputs}
    entries = (
        (
            _in_order(inputs, site.inputs, what, site),
            _in_order(unset | outputs, site.outputs, what, site),
        )
        for inputs, outputs in invocations
    )
    return Replay(inputs=_untyped(site), outputs=site.outputs, invocations=tuple(entries))


def _check_parameters(function: Function, site: Site) -> None:
    ports = [port.name for port in site.inputs]
    if function.needs <= set(ports) and (function.takes is None or function.takes >= set(ports)):
        return
    raise site.blocked(
        "stand-in",
        f"The parameters of '{function.name}' in {function.file.name} are not its linked inputs, "
        f"which are: {', '.join(ports) or 'none'}.",
        "Name a parameter after each, or take **inputs.",
    )


def from_override(override: Override, site: Site) -> Activity | None:
    if function := override.python:
        _check_parameters(function, site)
        return PythonFunction(
            inputs=_untyped(site),
            outputs=site.outputs,
            file=str(function.file),
            function=function.name,
            source=function.source,
            modules=function.modules,
            pure=override.pure,
        )
    if override.command is not None:
        return command_stand_in(override.command, site)
    if override.constants is None:
        return None
    names = [port.name for port in site.outputs]
    try:
        values = {port: from_json(value) for port, value in override.constants.items()}
    except ValueError as error:
        raise site.blocked("stand-in", f"In its constants, {error}.", "Correct it.") from None
    for port in (port for port in values if port not in names):
        site.warn(
            "stand-in", f"It has no output '{port}' for that constant.", suggestion(port, names)
        )
    ordered = _in_order(values, site.outputs, "Its table of constants", site)
    return Fixed(outputs=site.outputs, values=tuple(ordered))
