"""Real BeanShell, called with plain Python values."""

from ppl.runtime.activities.base import Port, Workspace
from ppl.runtime.jvm.script import JvmScript


def depth_of(value):
    return 1 + max(map(depth_of, value), default=0) if isinstance(value, list) else 0


def ports(values):
    return tuple(Port(name, depth_of(value)) for name, value in values.items())


def run(text, depth=0, **inputs):
    """The value that the script leaves in `out`."""
    script = JvmScript(text=text, inputs=ports(inputs), outputs=(Port("out", depth),))
    return script.open(Workspace())(*inputs.values())[0]
