"""What is known about a script so far. It only grows, so compiling again and again ends."""

from collections.abc import Hashable, Iterable

from ppl.beanshell.python.types import NOTHING, UNSET, Cell, Declined, Type, Types, is_subtype

# The classes of each variable at one point. One that is not listed is unset.
type State = dict[Hashable, Types]


def join(*states: State | None) -> State | None:
    """What holds where these paths meet. None stands for a path that is never taken."""
    live = [state for state in states if state is not None]
    if len(live) < 2:
        return dict(live[0]) if live else None
    return {
        key: NOTHING.union(*(state.get(key, UNSET) for state in live))
        for key in set[Hashable]().union(*live)
    }


class Facts:
    def __init__(self) -> None:
        self._types: dict[Hashable, Types] = {}
        self._states: dict[Hashable, State] = {}
        self._used: set[Hashable] = set()
        self.outdated = True
        # The cells of containers that are ever changed, and of those taken to be constant.
        self._changed: set[Cell] = set()
        self._trusted: set[Cell] = set()

    def start_pass(self) -> None:
        if self._trusted & self._changed:
            # What followed from that mistake does not hold either.
            self._types.clear()
            self._states.clear()
        self._trusted.clear()
        self._used.clear()
        self.outdated = False

    def change(self, *cells: Cell) -> None:
        self._changed.update(cells)
        self.outdated |= not self._trusted.isdisjoint(cells)

    def treat_alike(self, types: Types) -> None:
        """No test could tell a constant list from another, so one value must not be either."""
        cells = [type.cells[0] for type in types if type.name == "java.util.ArrayList"]
        if not self._changed.isdisjoint(cells):
            self.change(*cells)

    def is_constant(self, type: Type) -> bool:
        """Whether this is a list that nothing in the script changes."""
        if type.name != "java.util.ArrayList" or type.cells[0] in self._changed:
            return False
        self._trusted.add(type.cells[0])
        return True

    def types(self, key: Hashable) -> Types:
        self._used.add(key)
        return self._types.get(key, NOTHING)

    def add(self, key: Hashable, types: Iterable[Type]) -> None:
        known = self._types.get(key, NOTHING)
        if (grown := known.union(types)) != known:
            self._types[key] = grown
            self.outdated |= key in self._used

    def store(self, cell: Cell, types: Types) -> None:
        if not all(is_subtype(type.name, cell.bound) for type in types):
            raise Declined("an array that may be given items of another class")
        self.add(cell, types)

    def state(self, key: Hashable) -> State:
        self._used.add(key)
        return dict(self._states[key])

    def reach(self, key: Hashable, state: State | None) -> None:
        known = self._states.get(key)
        if (grown := join(known, state)) is not None and grown != known:
            self._states[key] = grown
            self.outdated |= key in self._used
