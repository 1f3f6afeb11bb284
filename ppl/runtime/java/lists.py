"""Java's lists. The usual ones are Python lists, so that adding and measuring cost nothing."""

from collections import abc
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from ppl.runtime.java.containers import Collection, in_order
from ppl.runtime.java.integers import int32
from ppl.runtime.java.iterators import Iterator
from ppl.runtime.java.objects import hash_code
from ppl.runtime.java.throwables import (
    ArrayIndexOutOfBoundsException,
    ConcurrentModificationException,
    EmptyStackException,
    IllegalArgumentException,
    IllegalStateException,
    IndexOutOfBoundsException,
    NoSuchElementException,
    Throwable,
)

_WORTH_INDEXING = 24


class List(Collection):
    __slots__ = ()

    # With the length, this tells iterators that the list has changed. Appending leaves it alone.
    edits = 0

    if TYPE_CHECKING:

        def __getitem__(self, index: Any) -> Any: ...

    def splice(self, start: int, end: int, items: list[Any]) -> None:
        """The one way, besides appending, in which the length changes."""
        raise NotImplementedError

    def put(self, index: int, item: Any) -> None:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return isinstance(other, List) and list(self) == list(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(tuple(self))

    def hash_code(self) -> int:
        code = 1
        for item in self:
            code = int32(code * 31 + hash_code(item))
        return code

    def no_item(self, index: int) -> Throwable:
        return IndexOutOfBoundsException(f"Index {index} out of bounds for length {len(self)}")

    def no_place(self, index: int) -> Throwable:
        return IndexOutOfBoundsException(f"Index: {index}, Size: {len(self)}")

    def get(self, index: int) -> Any:
        if 0 <= index < len(self):
            return self[index]
        raise self.no_item(index)

    def set(self, index: int, item: Any) -> Any:
        old = self.get(index)
        self.put(index, item)
        return old

    def add_at(self, index: int, item: Any) -> None:
        self.add_all_at(index, [item])

    def add_all(self, items: Iterable[Any]) -> bool:
        return self.add_all_at(len(self), items)

    def add_all_at(self, index: int, items: Iterable[Any]) -> bool:
        if not 0 <= index <= len(self):
            raise self.no_place(index)
        self.splice(index, index, added := list(items))
        return bool(added)

    def remove_at(self, index: int) -> Any:
        old = self.get(index)
        self.splice(index, index + 1, [])
        return old

    def remove_item(self, item: object) -> bool:
        if (index := self.index_of(item)) >= 0:
            self.remove_at(index)
        return index >= 0

    def remove_if(self, unwanted: Callable[[Any], bool]) -> bool:
        kept = [item for item in self if not unwanted(item)]
        if changed := len(kept) < len(self):
            self.splice(0, len(self), kept)
        return changed

    def remove_every(self) -> None:
        self.splice(0, len(self), [])

    def index_of(self, item: object) -> int:
        return _position(self if isinstance(self, list) else list(self), item)

    def last_index_of(self, item: object) -> int:
        position = _position(list(self)[::-1], item)
        return position if position < 0 else len(self) - 1 - position

    def rewrite(self, items: Iterable[Any]) -> None:
        for index, item in enumerate(items):
            self.put(index, item)

    def sort_items(self) -> None:
        self.rewrite(in_order(self))

    def reverse_items(self) -> None:
        self.rewrite(list(self)[::-1])

    def iterator(self) -> ListIterator:
        return ListIterator(self)


def _position(items: list[Any], item: object) -> int:
    try:
        return items.index(item)
    except ValueError:
        return -1


class ArrayList(List, list[Any]):  # type: ignore[misc]
    # The strings among the first `_indexed` items. Java scans faster, so Python must not scan.
    _strings: abc.MutableSet[str]
    _indexed = 0

    def splice(self, start: int, end: int, items: list[Any]) -> None:
        self[start:end] = items
        self.edits += end - start + 1
        if start < self._indexed:
            self._indexed = -1

    def put(self, index: int, item: Any) -> None:
        self[index] = item
        if index < self._indexed:
            self._indexed = -1

    def contains(self, item: object) -> bool:
        if (size := len(self)) < _WORTH_INDEXING or (indexed := self._indexed) < 0:
            return item in self
        if not indexed:
            self._strings = set()
        strings = self._strings
        while indexed < size:
            if type(held := self[indexed]) is str:
                strings.add(held)
            indexed = self._indexed = indexed + 1
        return item in (strings if type(item) is str else self)

    def sort_items(self) -> None:
        self.splice(0, len(self), in_order(self))

    def copy_list(self) -> ArrayList:
        return type(self)(self)


def array_list(capacity: int) -> ArrayList:
    return ArrayList(_nothing(capacity))


def vector(capacity: int) -> Vector:
    return Vector(_nothing(capacity))


def _nothing(capacity: int) -> tuple[()]:
    if capacity < 0:
        raise IllegalArgumentException(f"Illegal Capacity: {capacity}")
    return ()


class Vector(ArrayList):
    def no_item(self, index: int) -> Throwable:
        return ArrayIndexOutOfBoundsException(f"Array index out of range: {index}")

    def no_place(self, index: int) -> Throwable:
        return ArrayIndexOutOfBoundsException(f"{index} > {len(self)}")

    def element_at(self, index: int) -> Any:
        if 0 <= index < len(self):
            return self[index]
        raise ArrayIndexOutOfBoundsException(f"{index} >= {len(self)}")

    def set_element_at(self, item: Any, index: int) -> None:
        self.element_at(index)
        self.put(index, item)

    def remove_element_at(self, index: int) -> None:
        self.element_at(index)
        self.remove_at(index)

    def elements(self) -> Iterator:
        return _Elements(self)


class Stack(Vector):
    def peek(self) -> Any:
        if not self:
            raise EmptyStackException
        return self[-1]

    def take(self) -> Any:
        self.peek()
        return self.remove_at(len(self) - 1)


class LinkedList(ArrayList):
    def no_item(self, index: int) -> Throwable:
        return self.no_place(index)

    def add_all_at(self, index: int, items: Iterable[Any]) -> bool:
        added = list(items)
        return bool(added or not 0 <= index <= len(self)) and super().add_all_at(index, added)

    def sort_items(self) -> None:
        List.sort_items(self)

    def iterator(self) -> ListIterator:
        return _LinkedIterator(self)

    def poll(self) -> Any:
        return self.remove_at(0) if self else None


def first(items: list[Any]) -> Any:
    if not items:
        raise NoSuchElementException
    return items[0]


def last(items: ArrayList) -> Any:
    first(items)
    return items[-1]


def take_last(items: list[Any]) -> Any:
    first(items)
    return items.pop()


def remove_first(items: ArrayList) -> Any:
    first(items)
    return items.remove_at(0)


def remove_last(items: ArrayList) -> Any:
    first(items)
    return items.remove_at(len(items) - 1)


class ListIterator(Iterator):
    __slots__ = ("cursor", "items", "last", "version")

    def __init__(self, items: List) -> None:
        self.items = items
        self.cursor = 0
        self.last = -1
        self.version = len(items) + items.edits

    def has_next(self) -> bool:
        return self.cursor != len(self.items)

    def next(self) -> Any:
        items, cursor = self.items, self.cursor
        if (size := len(items)) + items.edits != self.version:
            raise ConcurrentModificationException
        if cursor >= size:
            raise NoSuchElementException
        self.last = cursor
        self.cursor = cursor + 1
        return items[cursor]

    def remove(self) -> None:
        if self.last < 0:
            raise IllegalStateException
        if len(self.items) + self.items.edits != self.version:
            raise ConcurrentModificationException
        self.items.remove_at(self.last)
        self.cursor, self.last = self.last, -1
        self.version = len(self.items) + self.items.edits


class _LinkedIterator(ListIterator):
    def has_next(self) -> bool:
        return self.cursor < len(self.items)


class _Elements(_LinkedIterator):
    """Unlike an iterator, it does not mind changes."""

    def next(self) -> Any:
        if not self.has_next():
            raise NoSuchElementException("Vector Enumeration")
        self.cursor += 1
        return self.items[self.cursor - 1]
