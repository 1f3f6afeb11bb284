"""What a pipeline's operations are, as parts of a plan. Nothing here loads Arrow or NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

# A dataclass would carry out lazy imports to read its annotations.
if TYPE_CHECKING:
    from ppl.runtime.formats.base import Loader, Saver
    from ppl.runtime.steps import Step

type Aggregate = Literal["sum", "mean", "count"]


@dataclass(frozen=True)
class Function:
    """A function, class or instance of the user's or of the library's."""

    name: str
    kind: Literal["filter", "map", "transform", "split", "summarize"]
    target: Any

    @property
    def batched(self) -> bool:
        return bool(getattr(self.target, "batched", False))


@dataclass(frozen=True)
class Sort:
    """The first half of a shuffle: gives sorted runs, combined if they are to be aggregated."""

    name: str
    aggregate: Aggregate | None = None


@dataclass(frozen=True)
class Embedded:
    """A Taverna workflow, applied to each record."""

    name: str
    # With an input port each record is its value. Otherwise it is a dict of ports. So for `output`.
    input: str | None
    output: str | None
    constants: Mapping[str, Any]
    step: Step


@dataclass(frozen=True)
class Execute:
    """A shell command for each group."""

    name: str
    command: str
    saver: Saver
    loader: Loader[Any]
    settings: Mapping[str, Any] = field(default_factory=dict)


type Operator = Function | Sort | Embedded
# Without one, a group's records simply come out in key order.
type Reducer = Function | Execute | Aggregate | None
