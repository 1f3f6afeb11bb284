"""Lists that show part of another list, or an array."""

from collections import abc
from collections.abc import Callable, Iterable
from typing import Any

from ppl.runtime.java.iterators import Iterator
from ppl.runtime.java.lists import List, ListIterator
from ppl.runtime.java.throwables import (
    ArrayIndexOutOfBoundsException,
    ConcurrentModificationException,
    IllegalArgumentException,
    IndexOutOfBoundsException,
    Throwable,
    UnsupportedOperationException,
)


class _View(List):
    def __iter__(self) -> abc.Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, item: object) -> bool:
        return item in list(self)

    def contains(self, item: object) -> bool:
        return item in self

    def append(self, item: Any) -> None:
        self.add_at(len(self), item)

    def add_all_at(self, index: int, items: Iterable[Any]) -> bool:
        added = list(items)
        return bool(added or not 0 <= index <= len(self)) and super().add_all_at(index, added)


class SubList(_View):
    def __init__(self, whole: List, start: int, end: int) -> None:
        if start < 0:
            raise IndexOutOfBoundsException(f"fromIndex = {start}")
        if end > len(whole):
            raise IndexOutOfBoundsException(f"toIndex = {end}")
        if start > end:
            raise IllegalArgumentException(f"fromIndex({start}) > toIndex({end})")
        self.whole, self.start, self.size = whole, start, end - start
        self.version = len(whole) + whole.edits

    def __len__(self) -> int:
        if len(self.whole) + self.whole.edits != self.version:
            raise ConcurrentModificationException
        return self.size

    def __getitem__(self, index: int) -> Any:
        return self.whole[self.start + index]

    def put(self, index: int, item: Any) -> None:
        self.whole.put(self.start + index, item)

    def splice(self, start: int, end: int, items: list[Any]) -> None:
        self.whole.splice(self.start + start, self.start + end, items)
        self.size += len(items) - (end - start)
        self.edits += end - start + 1
        self.version = len(self.whole) + self.whole.edits


class FixedList(_View):
    """What Arrays.asList gives."""

    def __init__(self, array: list[Any]) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> abc.Iterator[Any]:
        return iter(self.array)

    def __getitem__(self, index: int) -> Any:
        return self.array[index]

    def put(self, index: int, item: Any) -> None:
        self.array[index] = item

    def splice(self, start: int, end: int, items: list[Any]) -> None:
        if items or start < end:
            raise UnsupportedOperationException

    def no_item(self, index: int) -> Throwable:
        return ArrayIndexOutOfBoundsException(super().no_item(index).message)

    def add_at(self, index: int, item: Any) -> None:
        raise UnsupportedOperationException

    def remove_at(self, index: int) -> Any:
        raise UnsupportedOperationException

    def remove_item(self, item: object) -> bool:
        return self.remove_if(lambda held: bool(held == item))

    def remove_if(self, unwanted: Callable[[Any], bool]) -> bool:
        if any(map(unwanted, self.array)):
            raise UnsupportedOperationException("remove")
        return False

    def iterator(self) -> ListIterator:
        return _FixedIterator(self)


class _FixedIterator(ListIterator):
    remove = Iterator.remove
