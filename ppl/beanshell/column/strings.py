"""The methods of String, and regular expressions."""

from collections.abc import Sequence

from ppl.beanshell.column import terms
from ppl.beanshell.column.machine import Machine
from ppl.beanshell.column.terms import BLANK, ONE, ZERO, Declined, call
from ppl.beanshell.column.values import (
    BOOLEAN,
    CHAR,
    INT,
    STRING,
    TEXTS,
    Absent,
    Matcher,
    Term,
    Value,
)
from ppl.runtime.kernels import re2
from ppl.runtime.kernels.tree import Expr, Text

# Methods that take texts, cannot throw, and are one kernel each.
_PLAIN = {
    ("trim", 0): ("trim", STRING),
    ("toLowerCase", 0): ("lower", STRING),
    ("toUpperCase", 0): ("upper", STRING),
    ("startsWith", 1): ("starts_with", BOOLEAN),
    ("endsWith", 1): ("ends_with", BOOLEAN),
    ("contains", 1): ("contains", BOOLEAN),
    ("lastIndexOf", 1): ("last_index_of", INT),
    ("replace", 2): ("replace", STRING),
}


def signature(arguments: Sequence[Term]) -> tuple[str, ...]:
    return tuple(argument.type.primitive for argument in arguments)


def string_method(
    machine: Machine, text: Expr, name: str, arguments: Sequence[Term]
) -> Term | None:
    given = [argument.expr for argument in arguments]
    kinds = signature(arguments)
    if (name, kinds) in (("lastIndexOf", ("char",)), ("replace", ("char", "char"))):
        kinds = ("String",) * len(kinds)
    if (plain := _PLAIN.get((name, len(kinds)))) and set(kinds) <= {"String"}:
        return Term(call(plain[0], text, *given), plain[1])
    match name, *kinds:
        case ("toString" | "intern",):
            return Term(text, STRING)
        case ("length",):
            return Term(terms.length(text), INT)
        case ("isEmpty",):
            return Term(terms.equal(text, BLANK), BOOLEAN)
        case "equals", "String":
            return Term(terms.equal(text, given[0]), BOOLEAN)
        case "equalsIgnoreCase", "String":
            return Term(terms.equal(fold_case(text), fold_case(given[0])), BOOLEAN)
        case "concat", "String":
            return Term(terms.concat(text, given[0]), STRING)
        case ("indexOf", "String" | "char") | ("indexOf", "String" | "char", "int"):
            return Term(call("index_of", text, *given), INT)
        case ("substring", "int") | ("substring", "int", "int"):
            if given[1:] == [terms.length(text)]:
                del given[1]
            return Term(machine.checked(call("substring", text, *given)), STRING)
        case "charAt", "int":
            character = call("substring", text, given[0], terms.add(given[0], ONE))
            return Term(machine.checked(character), CHAR)
        case ("split", "String") | ("split", "String", "int"):
            return split(text, compiled(machine, given[0]), *given[1:])
        case "matches", "String":
            return Term(call("matches", text, compiled(machine, given[0])), BOOLEAN)
        case "replaceAll" | "replaceFirst", "String", "String":
            return _replace(machine, name, text, compiled(machine, given[0]), given[1])
    return None


def fold_case(text: Expr) -> Expr:
    if isinstance(text, Text) and text.value.isascii():
        return Text(text.value.lower())
    return call("fold_case", text)


def split(text: Expr, pattern: Expr, limit: Expr = ZERO) -> Term:
    if limit == ZERO:
        return Term(call("split", text, pattern), TEXTS)
    return Term(call("split_with_limit", text, pattern, limit), TEXTS)


def compiled(machine: Machine, pattern: Expr) -> Expr:
    """A pattern that Java has accepted."""
    if not isinstance(pattern, Text):
        machine.require(call("is_pattern", pattern))
    elif not re2.is_valid(pattern.value):
        raise Declined(f"the pattern {pattern} is faulty or unusual")
    elif re2.translate(pattern.value) is None and not machine.futile:
        machine.futile = Declined(f"the pattern {pattern} has no exact equal in Arrow")
        machine.futile.line = machine.line
    return pattern


def _replace(machine: Machine, name: str, text: Expr, pattern: Expr, replacement: Expr) -> Term:
    function = "replace_all" if name == "replaceAll" else "replace_first"
    return Term(machine.checked(call(function, text, pattern, replacement)), STRING)


def matcher_method(
    machine: Machine, matcher: Matcher, name: str, arguments: Sequence[Term]
) -> Value | None:
    searched = machine.cells[matcher.cell]
    given = [argument.expr for argument in arguments]
    match name, *signature(arguments):
        case ("find" | "matches",):
            if searched is not Absent.NULL:
                raise Declined("a matcher searches more than once")
            group = "found_group" if name == "find" else "matched_group"
            machine.cells[matcher.cell] = Term(Text(group), STRING)
            return Term(call(name, matcher.text, matcher.pattern), BOOLEAN)
        case ("group",) | ("group", "int"):
            function = machine.state(matcher.cell).expr
            if not isinstance(function, Text):
                raise Declined("a matcher searches in different ways")
            machine.hides_nulls = True
            text = call(function.value, matcher.text, matcher.pattern, *(given or [ZERO]))
            return Term(machine.checked(text), STRING)
        case "replaceAll" | "replaceFirst", "String":
            machine.cells[matcher.cell] = Absent.VOID
            return _replace(machine, name, matcher.text, matcher.pattern, given[0])
    return None
