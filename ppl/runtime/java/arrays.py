"""Java's arrays, and java.util.Arrays."""

from collections.abc import Callable, Iterable, Iterator, MutableSequence, Sequence
from functools import cmp_to_key
from typing import Any

from ppl.runtime.java.boxes import compare_reals
from ppl.runtime.java.failures import EvalError
from ppl.runtime.java.integers import int8
from ppl.runtime.java.objects import to_string
from ppl.runtime.java.throwables import (
    ArrayIndexOutOfBoundsException,
    NegativeArraySizeException,
    Throwable,
)


def allocate(filler: object, *sizes: int) -> Any:
    """A byte[] has the filler b'\\0'."""
    if (negative := next((size for size in sizes if size < 0), None)) is not None:
        raise NegativeArraySizeException(str(negative))
    if len(sizes) > 1:
        return [allocate(filler, *sizes[1:]) for _ in range(sizes[0])]
    return bytearray(sizes[0]) if isinstance(filler, bytes) else [filler] * sizes[0]


def size[T](expression: Callable[[], T]) -> T:
    try:
        return expression()
    except Throwable as error:
        raise EvalError(str(error)) from None


def byte_array(values: Iterable[int]) -> bytearray:
    return bytearray(value & 0xFF for value in values)


def signed(data: bytearray) -> Iterator[int]:
    return map(int8, data)


def item[T](array: Sequence[T], index: int) -> T:
    if 0 <= index < len(array):
        return array[index]
    raise ArrayIndexOutOfBoundsException


def peek[T](array: Sequence[T], index: int) -> T:
    """Like `item`, but what it raises is not for scripts to catch."""
    return array[index if index >= 0 else len(array)]


def store[T](array: MutableSequence[T], index: int, value: T) -> None:
    array[index if index >= 0 else len(array)] = value


def listing(items: Iterable[object] | None) -> str:
    return "null" if items is None else f"[{', '.join(map(to_string, items))}]"


def sort_reals(array: list[float]) -> None:
    array.sort(key=cmp_to_key(compare_reals))


def fill[T](array: list[T], value: T) -> None:
    array[:] = [value] * len(array)
