"""The contract between the stage runner and an activity.

An activity sees one invocation at a time and knows nothing of iteration, retries or engines. It is
a frozen dataclass of plain data (text, numbers, enums, tuples, dicts, other such dataclasses), so
that it can be sent to a worker and printed as source in a job package. `ppl check` imports these
modules, so they import NumPy, Arrow and other slow libraries only once they run.
"""

import enum
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

lazy import pyarrow as pa

from ppl.runtime.values import Value

# Takes one value for each input port and returns one for each output port, in declared order.
# Arguments hold no errors, their leaves have the port's type, and they must not be changed.
# An `Error` in the result fails that port alone. Raising `ActivityError` fails the invocation.
type Invoke = Callable[..., Sequence[Value]]

# Takes one Arrow array (large_string, inside large_list for each depth) or scalar for each input
# port, and the number of rows. Returns one array for each output port. A row that is null in any
# input or output is invoked on its own instead, and so is every row if the result is None.
type Kernel = Callable[[Sequence[pa.Array | pa.Scalar], int], Sequence[pa.Array] | None]


class ActivityError(Exception):
    """One invocation failed. The run goes on, with errors in place of its outputs."""

    def __init__(self, reason: str, *, exit_code: int | None = None, stderr: str = "") -> None:
        super().__init__(reason)
        self.exit_code = exit_code
        self.stderr = stderr


class Effect(enum.Flag):
    """What an activity touches besides its ports. With no effect it is pure."""

    NONE = 0
    # Files, the clock or random numbers: repeating it is harmless, but may give another value.
    READS = enum.auto()
    WRITES = enum.auto()
    NETWORK = enum.auto()
    PROCESS = enum.auto()


@dataclass(frozen=True)
class Port:
    name: str
    depth: int = 0
    # Leaves of an input are converted to this type, through UTF-8. "any" leaves them as they are.
    leaf: Literal["text", "bytes", "any"] = "text"


@dataclass(frozen=True)
class Needs:
    """What must be installed where an activity runs."""

    wheels: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()
    # Maven coordinates (group:artifact:version) or the names of local jar files.
    jars: tuple[str, ...] = ()

    def __or__(self, other: Needs) -> Needs:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Needs(*(tuple(sorted({*mine, *theirs})) for mine, theirs in pairs))


@dataclass(frozen=True)
class ListRule:
    """A law that an activity obeys for one list input and its single output.

    - "flatten" and "itemwise": the output is the concatenation of the outputs for each leaf of
      that input, passed alone in lists of the port's depth. For "flatten" that is the leaf itself.
    - "distinct": applying the activity to pieces of the list, then to their concatenated outputs,
      gives the same output.
    - "merge": the items are joined into one text.
    """

    port: str
    law: Literal["flatten", "itemwise", "distinct", "merge"]


@dataclass(frozen=True)
class Workspace:
    """What a running task offers to one processor's activities."""

    processor: str = ""
    # Returns a new empty folder, somewhere under the given one if there is an argument. The runner
    # removes it once no later step can need it.
    new_folder: Callable[..., Path] = Path
    # Says that no result names the newest folder, which was made under this parent.
    reuse_folder: Callable[[str | None], None] = lambda _: None
    # Seconds that one tool call or request may take, if the user set a limit.
    time_limit: float | None = None
    # The files for every `Needs.jars` entry of the job, with their dependencies.
    jars: tuple[Path, ...] = ()
    # Noteworthy events, by snake_case name. They are summed in run.json and shown to the user.
    counts: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True, kw_only=True)
class Activity(ABC):
    # Connected inputs only. Every declared output, connected or not.
    inputs: tuple[Port, ...] = ()
    outputs: tuple[Port, ...] = ()

    @abstractmethod
    def open(self, workspace: Workspace) -> Invoke:
        """Prepare, once a task, what all invocations share."""

    def kernel(self) -> Kernel | None:
        """A faster way through a whole batch, if there is one."""
        return None

    def effects(self) -> Effect:
        return Effect.NONE

    def needs(self) -> Needs:
        return Needs()

    def list_rule(self) -> ListRule | None:
        return None

    def mode(self) -> Literal["column", "python", "jvm"] | None:
        """How a script runs. Other activities have no mode."""
        return None
