"""Java's exceptions. A subclass names its package, and then that package's table lists it."""

import sys
from typing import ClassVar


class Throwable(Exception):
    java_name: ClassVar[str] = "java.lang.Throwable"

    def __init_subclass__(cls, package: str = "java.lang", name: str = "") -> None:
        cls.java_name = f"{package}.{name or cls.__name__}"

    def __init__(
        self, message: str | Throwable | None = None, cause: Throwable | None = None
    ) -> None:
        super().__init__(message)
        self.message = None if message is None else str(message)
        self.cause = cause

    def __str__(self) -> str:
        return self.java_name if self.message is None else f"{self.java_name}: {self.message}"

    def print_stack_trace(self) -> None:
        print(self, file=sys.stderr)


class JavaException(Throwable, name="Exception"): ...


class InterruptedException(JavaException): ...


class RuntimeException(JavaException): ...


class ArithmeticException(RuntimeException): ...


class ClassCastException(RuntimeException): ...


class IllegalArgumentException(RuntimeException): ...


class IllegalStateException(RuntimeException): ...


class IndexOutOfBoundsException(RuntimeException): ...


class ArrayIndexOutOfBoundsException(IndexOutOfBoundsException): ...


class StringIndexOutOfBoundsException(IndexOutOfBoundsException): ...


class NegativeArraySizeException(RuntimeException): ...


class NullPointerException(RuntimeException): ...


class NumberFormatException(IllegalArgumentException): ...


class UnsupportedOperationException(RuntimeException): ...


class ConcurrentModificationException(RuntimeException, package="java.util"): ...


class EmptyStackException(RuntimeException, package="java.util"): ...


class IllegalFormatException(IllegalArgumentException, package="java.util"): ...


class NoSuchElementException(RuntimeException, package="java.util"): ...


class IOException(JavaException, package="java.io"): ...


class UnsupportedEncodingException(IOException, package="java.io"): ...
