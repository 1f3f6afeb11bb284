"""Reads the signatures in the library's tables, and picks among overloads as BeanShell does."""

import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from ppl.beanshell.python.types import (
    OBJECT,
    UNWRAPPED,
    WRAPPERS,
    ancestry,
    is_array,
    is_subtype,
    library_class,
    qualified,
)
from ppl.beanshell.syntax import PRIMITIVES
from ppl.runtime.frozen import Frozen
from ppl.runtime.java.table import Member

# Which of a container's cells each type variable stands for.
VARIABLES = {"E": 0, "K": 0, "C": 0, "V": 1}


class Pattern(NamedTuple):
    """One class in a signature. An array's one argument is its item."""

    name: str
    arguments: tuple[Alternatives, ...] = ()


type Alternatives = tuple[Pattern, ...]


class Signature(Frozen):
    owner: str
    static: bool
    result: Alternatives
    # None for a field.
    parameters: tuple[Alternatives, ...] | None
    member: Member

    @cached_property
    def erased(self) -> tuple[str, ...]:
        return tuple(_erase(parameter[0].name) for parameter in self.parameters or ())


def _erase(name: str) -> str:
    return OBJECT if name in VARIABLES else f"{OBJECT}[]" if name == "That[]" else name


def _read(text: str, owner: str) -> tuple[Alternatives, ...]:
    tokens = re.findall(r"[\w.$]+|\[\]|\S", text)[::-1]

    def accept(token: str) -> bool:
        return tokens[-1:] == [token] and bool(tokens.pop())

    def pattern() -> Alternatives:
        name = tokens.pop()
        if name not in (*VARIABLES, "This", "That"):
            name = qualified(name, owner)
        found: Alternatives = (Pattern(name, listed(">") if accept("<") else ()),)
        while True:
            if accept("?"):
                found = (*found, Pattern("null"))
            elif accept("[]"):
                found = (Pattern(f"{_erase(found[0].name)}[]", (found,)),)
            else:
                return (*found, *pattern()) if accept("|") else found

    def listed(closer: str) -> tuple[Alternatives, ...]:
        items = []
        while tokens and not accept(closer):
            items.append(pattern())
            accept(",")
        return tuple(items)

    return listed("")


@cache
def members(owner: str, name: str) -> tuple[Signature, ...]:
    """The overloads of a method or of "new", or a field, with those that are inherited."""
    found: dict[object, Signature] = {}
    owners = (OBJECT,) if is_array(owner) else (owner,) if name == "new" else ancestry(owner)
    for parent in owners:
        for text, member in library_class(parent).members.items():
            if name not in text:
                continue
            head, is_method, parameters = text.removesuffix(")").partition("(")
            result, _, member_name = head.removeprefix("static ").rpartition(" ")
            if member_name == name:
                signature = Signature(
                    parent,
                    head.startswith("static ") or name == "new",
                    _read(result or parent, parent)[0],
                    _read(parameters, parent) if is_method else None,
                    member,
                )
                found.setdefault((is_method, signature.erased), signature)
    return tuple(found.values())


def _by_widening(argument: str, parameter: str | None) -> bool:
    return parameter is not None and is_subtype(argument, parameter)


def _by_boxing(argument: str, parameter: str | None) -> bool:
    if parameter == "java.lang.Number":
        return argument not in ("char", "boolean")
    return parameter == OBJECT or argument in (
        WRAPPERS.get(parameter or ""),
        UNWRAPPED.get(parameter or ""),
    )


def _by_any_means(argument: str, parameter: str | None) -> bool:
    if parameter is None or parameter == OBJECT:
        return True
    if parameter in PRIMITIVES:
        return is_subtype(UNWRAPPED.get(argument, argument), parameter)
    if parameter in UNWRAPPED and (argument in PRIMITIVES or argument in UNWRAPPED):
        return True
    return is_subtype(argument, parameter)


_ROUNDS: tuple[Callable[[str, str | None], bool], ...] = (_by_widening, _by_boxing, _by_any_means)


def most_specific(arguments: Sequence[str], overloads: Sequence[Sequence[str | None]]) -> list[int]:
    """The overloads that fit best. If several do, BeanShell's choice depends on the JVM.

    None stands for a parameter without a type.
    """
    for fits in _ROUNDS:
        fitting = [
            position
            for position, parameters in enumerate(overloads)
            if len(parameters) == len(arguments) and all(map(fits, arguments, parameters))
        ]
        if fitting:
            return [
                position
                for position in fitting
                if not any(_is_narrower(overloads[other], overloads[position]) for other in fitting)
            ]
    return []


def _is_narrower(these: Sequence[str | None], those: Sequence[str | None]) -> bool:
    pairs = zip(these, those, strict=True)
    return these != those and all(this and _by_widening(this, that) for this, that in pairs)
