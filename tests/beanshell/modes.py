"""Builds a script as a workflow would, and runs it in each mode that accepts it."""

import pyarrow as pa

from ppl.runtime.activities.base import ActivityError, Port, Workspace
from ppl.runtime.activities.script import FAULT
from ppl.runtime.values import Error
from ppl.taverna.services.base import Site
from ppl.taverna.services.script import Script
from tests.column.harness import arrow_type
from tests.jvm.oracle import depth_of

FAILS = "the invocation fails"
# For an argument, known only at run time, that the library says it cannot honour.
REFUSED = "the invocation asks for the JVM"
ERROR = Error("")
OUT = (Port("out"),)


def build(text, inputs=(), outputs=OUT, **options):
    site = Site("script", tuple(inputs), tuple(outputs), **options)
    activity = Script(text, tuple(inputs), tuple(outputs)).build(site)
    assert FAULT not in activity.declined
    return activity


def ports(values):
    return tuple(
        Port(name, depth_of(value), "bytes" if isinstance(value, bytes) else "text")
        for name, value in values.items()
    )


def without_messages(value):
    if isinstance(value, list | tuple):
        return [without_messages(item) for item in value]
    return ERROR if isinstance(value, Error) else value


def outcome(invoke, values):
    try:
        return without_messages(invoke(*values))
    except ActivityError as error:
        assert FAULT not in str(error)
        return REFUSED if "--force-jvm" in str(error) else FAILS


def by_kernel(activity, rows):
    """The outputs for each row, or None for a row that column mode hands to Python mode."""

    def column(position, port):
        return pa.array([row[position] for row in rows], arrow_type(port.depth))

    kernel = activity.kernel()
    if not kernel or any(port.leaf == "bytes" for port in activity.inputs):
        return [None] * len(rows)
    arrays = kernel([column(*pair) for pair in enumerate(activity.inputs)], len(rows))
    if arrays is None:
        return [None] * len(rows)
    results = zip(*(array.to_pylist() for array in arrays), strict=True)
    return [None if None in result else list(result) for result in results]


def compiled_outcomes(activity, rows):
    """For each row, the outcome in each mode that takes it without a JVM."""
    if activity.mode() == "jvm":
        return [{} for _ in rows]
    invoke = activity.open(Workspace())
    return [
        {"python": outcome(invoke, row)} | ({} if column is None else {"column": column})
        for row, column in zip(rows, by_kernel(activity, rows), strict=True)
    ]


def run(text, depth=0, **inputs):
    """The value of `out` in Python mode, which must accept the script."""
    activity = build(text, ports(inputs), [Port("out", depth)])
    assert activity.mode() != "jvm", activity.declined
    return activity.open(Workspace())(*inputs.values())[0]
