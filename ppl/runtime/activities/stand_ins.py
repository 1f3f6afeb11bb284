"""Activities that the user puts in place of a processor's own."""

import json
import sys
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePath
from types import ModuleType
from typing import Any

from ppl.runtime.activities.base import Activity, ActivityError, Effect, Invoke, Workspace
from ppl.runtime.errors import RunError
from ppl.runtime.modules import install
from ppl.runtime.values import Error, Value, as_text, to_json


@dataclass(frozen=True, kw_only=True)
class Fixed(Activity):
    """The same outputs for every job."""

    values: tuple[Value, ...]

    def open(self, workspace: Workspace) -> Invoke:
        return lambda *_: self.values


@dataclass(frozen=True, kw_only=True)
class Replay(Activity):
    """Recorded invocations, each as its inputs and its outputs."""

    invocations: tuple[tuple[list[Value], list[Value]], ...]

    def open(self, workspace: Workspace) -> Invoke:
        known = {json.dumps(to_json(inputs)): outputs for inputs, outputs in self.invocations}

        def invoke(*inputs: Value) -> Sequence[Value]:
            outputs = known.get(json.dumps(to_json(list(inputs))))
            if outputs is None:
                raise ActivityError("the replay file has no invocation with these inputs")
            errors = [output for output in outputs if isinstance(output, Error)]
            if errors and len(errors) == len(outputs):
                raise ActivityError(f"as recorded: {errors[0].message}")
            return outputs

        return invoke


@cache
def _load(file: str, source: str, modules: tuple[tuple[str, str], ...]) -> ModuleType:
    install(dict(modules))
    module = ModuleType(f"ppl_stand_in_{len(sys.modules)}")
    module.__file__ = file
    # Dataclasses and pickle look a class's module up by name.
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, file, "exec"), vars(module))
    except Exception as error:
        raise RunError(f"the stand-ins in {file} cannot be loaded: {error!r}") from error
    return module


def _given(value: Value) -> Value:
    if isinstance(value, list):
        return [_given(item) for item in value]
    return as_text(value) if isinstance(value, bytes) else value


def _returned(result: Any, depth: int, port: str) -> Value:
    match result:
        case list() | tuple() if depth:
            return [_returned(item, depth - 1, port) for item in result]
        case str() | PurePath() if not depth:
            return str(result)
        case bytes() if not depth:
            return bytes(result)
        case bool() | int() | float() if not depth:
            return json.dumps(result)
    wanted = "a list" if depth else "text, bytes or a number"
    raise ActivityError(f"the stand-in gave {result!r:.60} where port '{port}' needs {wanted}")


@dataclass(frozen=True, kw_only=True)
class PythonFunction(Activity):
    """Takes the inputs as keyword arguments. Returns {port: value}, or a sole port's value."""

    file: str
    function: str
    source: str
    # The user's own modules that it imports, by path.
    modules: Mapping[str, str] = field(default_factory=dict)
    pure: bool = False

    def effects(self) -> Effect:
        return Effect.NONE if self.pure else Effect.READS | Effect.WRITES

    def open(self, workspace: Workspace) -> Invoke:
        module = _load(self.file, self.source, tuple(self.modules.items()))
        function = getattr(module, self.function, None)
        if not callable(function):
            raise RunError(f"{self.file} defines no function '{self.function}'")
        names = [port.name for port in self.inputs]

        def invoke(*inputs: Value) -> Sequence[Value]:
            try:
                result = function(**dict(zip(names, map(_given, inputs), strict=True)))
            except (Exception, SystemExit) as error:
                trace = "".join(traceback.format_exception(error))
                raise ActivityError(f"{self.function} raised {error!r}", stderr=trace) from None
            return self._outputs(result)

        return invoke

    def _outputs(self, result: Any) -> list[Value]:
        if not isinstance(result, Mapping):
            if len(self.outputs) > 1:
                raise ActivityError(f"{self.function} must return a dict of its output ports")
            result = {port.name: result for port in self.outputs}
        return [
            Error("the stand-in gave no value")
            if result.get(port.name) is None
            else _returned(result[port.name], port.depth, port.name)
            for port in self.outputs
        ]
