"""Taverna's dispatch layers for a single invocation. Each wraps one `Invoke` in another."""

import time
from collections import Counter
from collections.abc import Sequence

from ppl.runtime.activities.base import ActivityError, Invoke
from ppl.runtime.steps import Call, Retry, Step
from ppl.runtime.values import Value


def convert(value: Value, leaf: str, counts: Counter[str]) -> Value:
    """Text and bytes become each other through UTF-8, with Java's replacements."""
    if isinstance(value, list):
        return value if leaf == "any" else [convert(item, leaf, counts) for item in value]
    if leaf == "bytes" and isinstance(value, str):
        return value.encode(errors="replace")
    if leaf == "text" and isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            counts["undecodable_inputs"] += 1
            return value.decode(errors="replace")
    return value


def result_positions(step: Step, call: Call) -> list[int]:
    """Where each of the step's outputs stands among those of the call's target."""
    names = [port.name for port in call.target.outputs]
    return [names.index(call.result_for(port)) for port in step.outputs]


def adapt(invoke: Invoke, step: Step, call: Call, counts: Counter[str]) -> Invoke:
    """Gives an activity the ports of its step."""
    names = [port.name for port in step.inputs]
    sources = [(names.index(call.source_of(port)), port.leaf) for port in call.target.inputs]
    positions = result_positions(step, call)

    def adapted(*arguments: Value) -> Sequence[Value]:
        results = invoke(*[convert(arguments[i], leaf, counts) for i, leaf in sources])
        return [results[i] for i in positions]

    return adapted


def with_retries(invoke: Invoke, retry: Retry, counts: Counter[str]) -> Invoke:
    def retried(*arguments: Value) -> Sequence[Value]:
        for delay in retry.delays():
            try:
                return invoke(*arguments)
            except ActivityError:
                counts["retries"] += 1
                time.sleep(delay)
        return invoke(*arguments)

    return retried if retry.max_retries else invoke


def with_failover(invokes: Sequence[Invoke], counts: Counter[str]) -> Invoke:
    def first_that_works(*arguments: Value) -> Sequence[Value]:
        for invoke in invokes[:-1]:
            try:
                return invoke(*arguments)
            except ActivityError:
                counts["failovers"] += 1
        return invokes[-1](*arguments)

    return first_that_works if len(invokes) > 1 else invokes[0]
