"""What lists, sets and views of maps share, and java.util.Collections."""

from collections import abc
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ppl.runtime.java.iterators import Iterator
from ppl.runtime.java.objects import to_string
from ppl.runtime.java.throwables import NoSuchElementException, NullPointerException


class Collection:
    """Python's `len`, `in` and iteration work too, but notice no concurrent changes."""

    __slots__ = ()

    if TYPE_CHECKING:

        def __len__(self) -> int: ...
        def __iter__(self) -> abc.Iterator[Any]: ...
        def __contains__(self, item: object) -> bool: ...
        def iterator(self) -> Iterator: ...

    def __str__(self) -> str:
        texts = ("(this Collection)" if item is self else to_string(item) for item in self)
        return f"[{', '.join(texts)}]"

    def contains_all(self, other: Collection) -> bool:
        return all(item in self for item in other)

    def remove_all(self, other: Collection) -> bool:
        return self.remove_if(other.__contains__)

    def retain_all(self, other: Collection) -> bool:
        return self.remove_if(lambda item: item not in other)

    def remove_if(self, unwanted: Callable[[Any], bool]) -> bool:
        size, iterator = len(self), self.iterator()
        for verdict in [unwanted(item) for item in self]:
            iterator.next()
            if verdict:
                iterator.remove()
        return len(self) < size

    def to_array(self, array: list[Any]) -> list[Any]:
        if len(array) < len(self):
            return list(self)
        array[: len(self) + 1] = [*self, None][: len(array)]
        return array


def in_order(items: abc.Iterable[Any]) -> list[Any]:
    try:
        return sorted(items)
    except TypeError:
        raise NullPointerException from None


def sort_array(array: list[Any]) -> None:
    array[:] = in_order(array)


def _extreme(items: Collection, position: int) -> Any:
    if not len(items):
        raise NoSuchElementException
    return in_order(items)[position]


def least(items: Collection) -> Any:
    return _extreme(items, 0)


def greatest(items: Collection) -> Any:
    return _extreme(items, -1)
