"""The table of the functions that a formula calls."""

from collections.abc import Callable
from dataclasses import dataclass

from ppl.runtime.kernels.arrays import Array


@dataclass(frozen=True)
class Function:
    """Takes an array and further columns. Never throws for a row: it leaves the row unknown."""

    body: Callable[..., Array]
    # How many of the last arguments are plain Python values, the same for all rows.
    fixed: int
    # Whether the first argument may be a scalar too, so long as one of them is an array.
    symmetric: bool


FUNCTIONS: dict[str, Function] = {}


def function[Body: Callable[..., Array]](
    name: str = "", *, fixed: int = 0, symmetric: bool = False
) -> Callable[[Body], Body]:
    def register(body: Body) -> Body:
        FUNCTIONS[name or body.__name__] = Function(body, fixed, symmetric)
        return body

    return register
