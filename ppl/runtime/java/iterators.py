"""Java's iterators, and BeanShell's loop over them."""

from abc import ABC, abstractmethod
from collections import abc
from typing import Any

from ppl.runtime.java.failures import EvalError
from ppl.runtime.java.throwables import Throwable, UnsupportedOperationException


class Iterator(ABC):
    """Also an Enumeration."""

    __slots__ = ()

    @abstractmethod
    def has_next(self) -> bool: ...

    @abstractmethod
    def next(self) -> Any: ...

    def remove(self) -> None:
        raise UnsupportedOperationException("remove")

    def iterator(self) -> Iterator:
        return self


def each(source: Any) -> abc.Iterator[Any]:
    """The items of a collection or an iterator. No script can catch what goes wrong in here."""
    iterator = source.iterator()
    has_next, take = iterator.has_next, iterator.next
    try:
        while has_next():
            yield take()
    except Throwable as error:
        raise EvalError(str(error)) from None
