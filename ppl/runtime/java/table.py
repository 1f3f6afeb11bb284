"""How the library says what it has. Whatever it does not list, the compiler declines.

    define("java.io.File", File, extends="Comparable", members={
        "new(String)": File,
        "String? getParent()": File.parent,
        "boolean exists()": Member(File.exists, Effect.READS),
        "static String separator": "'/'",
    })

**A member** is implemented by a function, a class or a method, which gets the receiver and then
the arguments; or by a Python expression over builtins with `{0}`, `{1}` in their place; or by None,
which declines an overload that Java would prefer to the listed ones. A field may also be an enum's
member. Members are inherited. Where null makes overloads tie, the first one listed is taken,
unless one has the parameter `null`.

**Values.** null is None. A String is a str of UTF-16 units (see `utf16`), a char a str of length 1,
`byte[]` a bytearray and any other array a list. Primitives are bool, int and float. Where Java has
an object, Integer is int and the other wrappers are those in `boxes`. `toString` is `__str__`,
`equals` is `__eq__`, `hashCode` is `hash_code`, and what an output port takes from a file or URL
is `content() -> bytes`. Exceptions are those in `throwables`.

**Types.** Simple names are looked up in the class's package, java.lang, java.util and java.io.
A result names the exact classes that it can have: `Element|Text`. `T?` can be null, and `This` is
the receiver. A null argument throws NullPointerException before the call, unless the parameter is
`T?`, `Object` or a type variable. An `Object` argument is sure to have `__str__`.

**Type variables** tell the compiler what a container holds. `E`, `K` and `C` stand for its first
kind of content: anything, what can be hashed, and what can be sorted. `V` is a map's values. So
`add(E)` stores, `E get(int)` fetches, `Iterator<E>` is a view and `ArrayList<String>` a new list.
"""

import importlib
from collections.abc import Callable, Mapping
from enum import Enum
from functools import cache
from importlib.util import find_spec
from typing import Any

from ppl.runtime.activities.base import Effect
from ppl.runtime.frozen import Frozen
from ppl.runtime.java.throwables import Throwable

type Implementation = str | Callable[..., Any] | Enum | None


class Member(Frozen):
    implementation: Implementation
    effect: Effect = Effect.NONE
    # Gets the text of each argument that is a string literal, and None for any other. If it
    # returns False, as for a pattern that the implementation cannot honour, the call is declined.
    accepts: Callable[..., bool] | None = None
    # An expression that may raise IndexError instead of Java's exception. It is used where no
    # script can catch that, and no argument can be negative.
    quick: str | None = None


class JavaClass(Frozen):
    name: str
    # None for a class without instances of its own.
    python: type | None
    # Every direct supertype that the library has.
    extends: tuple[str, ...]
    members: Mapping[str, Member]
    # Exceptions that its methods throw with other words than Java's. A script that may catch one
    # and read its message is declined.
    rewords: tuple[type[Throwable], ...]


_CLASSES: dict[str, JavaClass] = {}


def define(
    name: str,
    python: type | None = None,
    *,
    extends: str = "",
    members: Mapping[str, Member | Implementation] | None = None,
    rewords: tuple[type[Throwable], ...] = (),
) -> None:
    """Adds a class. A nested or private one has a `$` in its name, as in `java.util.Map$Entry`."""
    listed = {
        signature: member if isinstance(member, Member) else Member(member)
        for signature, member in (members or {}).items()
    }
    _CLASSES[name] = JavaClass(name, python, tuple(extends.split()), listed, rewords)


@cache
def has_package(package: str) -> bool:
    module = f"{__package__}.packages.{package.replace('.', '_')}"
    return bool(package and find_spec(module) and importlib.import_module(module))


def find(name: str) -> JavaClass | None:
    """The class with this qualified name. Its package's table is loaded on demand."""
    return _CLASSES.get(name) if has_package(name.rpartition(".")[0]) else None


def classes(package: str) -> list[JavaClass]:
    has_package(package)
    return [found for name, found in _CLASSES.items() if name.rpartition(".")[0] == package]


def define_exceptions(*exceptions: type[Throwable], causes: bool = False) -> None:
    """Each gets `new()` and `new(String)`, and with `causes` those that take a cause."""
    for exception in exceptions:
        members: dict[str, Implementation] = {"new()": exception, "new(String?)": exception}
        if causes:
            members["new(String?, Throwable?)"] = exception
            members["new(Throwable?)"] = exception
        parent = next(base for base in exception.__bases__ if issubclass(base, Throwable))
        define(exception.java_name, exception, extends=parent.java_name, members=members)
