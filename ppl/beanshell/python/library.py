"""Calls into the Java library: the code, the classes of the result, and what containers gain."""

from collections.abc import Hashable, Iterator, Sequence
from enum import Enum
from functools import cache

from ppl.beanshell.python.code import (
    VOID_CODE,
    Outcome,
    Value,
    call,
    fill,
    helper,
    sequence,
    thrown,
)
from ppl.beanshell.python.conversions import convert
from ppl.beanshell.python.facts import Facts
from ppl.beanshell.python.signatures import (
    VARIABLES,
    Alternatives,
    Pattern,
    Signature,
    members,
    most_specific,
)
from ppl.beanshell.python.types import (
    NULL,
    OBJECT,
    STRING,
    UNSET,
    UNWRAPPED,
    Cell,
    Declined,
    Type,
    Types,
    boxed,
    is_array,
    is_object,
    is_subtype,
    is_throwable,
    only,
    python_class,
    short_name,
)
from ppl.runtime.activities.base import Effect
from ppl.runtime.java import table
from ppl.runtime.java.table import Implementation
from ppl.runtime.java.throwables import NullPointerException, Throwable

# Exceptions that a script may catch, and whose message would not be Java's word for word.
_REWORDED = "reworded"
# Methods that change no container. Any other may change its receiver or, if static, its arguments.
_READERS = {
    *("new", "size", "isEmpty", "get", "contains", "containsAll", "indexOf", "lastIndexOf"),
    *("iterator", "hasNext", "next", "toArray", "toString", "equals", "join"),
}


@cache
def _overload(owner: str, name: str, arguments: tuple[str, ...], static: bool) -> Signature:
    methods = [found for found in members(owner, name) if found.parameters is not None]
    best = [methods[at] for at in most_specific(arguments, [found.erased for found in methods])]
    settled = len(best) == 1 or (best and "null" in arguments)
    if settled and best[0].member.implementation is not None and best[0].static >= static:
        return best[0]
    called = f"new {short_name(owner)}" if name == "new" else f"{short_name(owner)}.{name}"
    raise Declined(f"{called}({', '.join(map(short_name, arguments))})")


def _template(implementation: Implementation, arguments: Sequence[str], static: bool) -> str:
    assert implementation is not None
    if isinstance(implementation, Enum):
        return f"{helper(type(implementation))}.{implementation.name}"
    if isinstance(implementation, str):
        return fill(implementation, *arguments)
    if static or "." not in implementation.__qualname__:
        return call(implementation, *arguments)
    return f"{arguments[0]}.{implementation.__name__}({', '.join(arguments[1:])})"


class Library:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.effects = Effect.NONE

    def field(self, site: Hashable, owner: str, name: str) -> Outcome:
        for found in members(owner, name):
            if found.parameters is None and found.static and found.member.implementation:
                self.effects |= found.member.effect
                code = _template(found.member.implementation, (), True)
                return Outcome(code, _Use(self, site, None).instances(found.result))
        raise Declined(f"{short_name(owner)}.{name}")

    def invoke(
        self,
        site: Hashable,
        target: Type | str,
        name: str,
        arguments: Sequence[Type],
        values: Sequence[Value],
        careful: bool,
    ) -> Outcome:
        """A method of an object, which is then the first hole, or of the class with this name."""
        receiver, owner = (None, target) if isinstance(target, str) else (target, target.name)
        found = _overload(owner, name, tuple(type.name for type in arguments), not receiver)
        if receiver and name == "iterator" and self.facts.is_constant(receiver):
            return Outcome(
                "{0}[::-1]", frozenset({Type("java.util.Iterator$Rest", receiver.cells)})
            )
        if name not in _READERS:
            for changed in [receiver] if receiver else arguments:
                self.facts.change(*changed.cells)
        literals = (value.literal if value.names == {STRING} else None for value in values)
        if found.member.accepts and not found.member.accepts(*literals):
            raise Declined(f"this argument of {short_name(owner)}.{name}")
        if (
            receiver
            and name != "printStackTrace"
            and (found.owner == OBJECT or is_throwable(owner))
        ):
            self.require_text(receiver)
        for involved in (owner, *(type.name for type in arguments)) if careful else ():
            self.reword(*listed.rewords if (listed := table.find(involved)) else ())
        use = _Use(self, site, None if found.static else receiver)
        codes = [] if found.static else ["{0}"]
        for position, (type, parameter) in enumerate(
            zip(arguments, found.parameters or (), strict=True)
        ):
            erased = found.erased[position]
            if type == NULL and erased != OBJECT and Pattern("null") not in parameter:
                if careful:
                    self.reword(NullPointerException)
                return thrown(NullPointerException, f"{name} got null")
            converted = convert(type, erased, cast=False)
            if not converted.types:
                raise Declined(f"{short_name(type.name)} as an argument of {name}")
            codes.append(fill(converted.template, f"{{{position + bool(receiver)}}}"))
            use.take(parameter[0], boxed(type), sharing=found.static and name != "new")
        self.effects |= found.member.effect
        safe = not careful and all(value.natural for value in values)
        implementation = (safe and found.member.quick) or found.member.implementation
        code = _template(implementation, codes, found.static)
        if name == "new":
            return Outcome(code, frozenset({use.constructed(owner)}))
        types = use.instances(found.result)
        return Outcome(sequence(code, VOID_CODE) if types == UNSET else code, types)

    def reword(self, *exceptions: type[Throwable]) -> None:
        self.facts.add(_REWORDED, only(*(exception.java_name for exception in exceptions)))

    def contents(self, *types: Type) -> Iterator[Type]:
        """These objects' classes, and those of all that they hold."""
        seen, pending = set(), list(types)
        while pending:
            if (type := pending.pop()) not in seen and is_object(type.name):
                seen.add(type)
                yield type
                pending += (held for cell in type.cells for held in self.facts.types(cell))

    def require_text(self, *types: Type) -> None:
        """Declines unless these print and compare as in Java."""
        for name, _ in self.contents(*types):
            if is_array(name) or (name not in UNWRAPPED and not _prints(python_class(name))):
                raise Declined(f"the text or identity of a {short_name(name)}")
            reworded = self.facts.types(_REWORDED) if is_throwable(name) else ()
            if any(is_subtype(other.name, name) for other in reworded):
                raise Declined("the JVM's own wording of an exception")

    def require_hash(self, *types: Type) -> None:
        for name, _ in self.contents(*types):
            python = python_class(name)
            if is_array(name) or not (python in (str, int) or hasattr(python, "hash_code")):
                raise Declined(f"the hash code of a {short_name(name)}")


def _prints(python: type) -> bool:
    return any("__str__" in vars(base) for base in python.__mro__[:-1])


class _Use:
    """The type variables of one call."""

    def __init__(self, library: Library, site: Hashable, receiver: Type | None) -> None:
        self.library, self.facts = library, library.facts
        self.site, self.receiver = site, receiver
        self.cells = dict(enumerate(receiver.cells if receiver else ()))
        self.filled: Type | None = None

    def cell(self, position: int) -> Cell:
        return self.cells.setdefault(position, Cell((self.site, position)))

    def take(self, parameter: Pattern, argument: Type, sharing: bool) -> None:
        if parameter.name in VARIABLES:
            self.store(parameter.name, frozenset({argument}))
        elif parameter.name == OBJECT:
            self.library.require_text(argument)
        elif parameter.name == "That[]":
            self.filled = argument
            self.facts.store(argument.cells[0], self.facts.types(self.cell(0)) | {NULL})
        elif argument.cells:
            for (item, *_), cell in zip(parameter.arguments, argument.cells, strict=False):
                held = self.facts.types(cell)
                if item.name in VARIABLES:
                    if sharing:
                        self.cells.setdefault(VARIABLES[item.name], cell)
                    self.store(item.name, held)
                elif not all(is_subtype(type.name, item.name) for type in held):
                    raise Declined(f"items that may not be of the class {short_name(item.name)}")
                elif item.name == OBJECT:
                    self.library.require_text(*held)

    def store(self, variable: str, types: Types) -> None:
        cell = self.cell(VARIABLES[variable])
        self.facts.store(cell, types)
        if variable == "K":
            self.library.require_hash(*types)
        elif variable == "C":
            names = {type.name for type in self.facts.types(cell)} - {"null"}
            if len(names) > 1 or not names <= {STRING, *UNWRAPPED}:
                raise Declined(f"the order of {' and '.join(sorted(map(short_name, names)))}")

    def constructed(self, name: str) -> Type:
        count = 2 if is_subtype(name, "java.util.Map") else is_subtype(name, "java.util.Collection")
        return Type(name, tuple(map(self.cell, range(count))))

    def instances(self, patterns: Alternatives) -> Types:
        found: set[Type] = set()
        for name, arguments in patterns:
            if name in VARIABLES:
                found |= self.facts.types(self.cell(VARIABLES[name]))
            elif name in ("This", "That"):
                same = self.receiver if name == "This" else self.filled
                assert same
                found.add(same)
            elif is_array(name) and not is_object(name[:-2]):
                found.add(Type(name))
            else:
                found.add(Type(name, tuple(self.holder(name, held) for held in arguments)))
        return frozenset(found)

    def holder(self, container: str, held: Alternatives) -> Cell:
        if len(held) == 1 and held[0].name in VARIABLES:
            return self.cell(VARIABLES[held[0].name])
        cell = Cell((self.site, held), container[:-2] if is_array(container) else OBJECT)
        self.facts.store(cell, self.instances(held))
        return cell
