"""The library's tables against the real classes, by reflection."""

import pkgutil
from itertools import product

import pytest
from jpype import JException

from ppl.beanshell.python import signatures, types
from ppl.beanshell.python.imports import jdk_classes
from ppl.beanshell.syntax import PRIMITIVES
from ppl.runtime.java import packages, table
from ppl.runtime.jvm import jars, machine

PACKAGES = [module.name.replace("_", ".") for module in pkgutil.iter_modules(packages.__path__)]
CLASSES = [found for package in PACKAGES for found in table.classes(package)]


@pytest.fixture(scope="module")
def real():
    """The real class with a name, or None for one that the library made up."""
    loader = machine.class_loader(jars.resolve(jars.needed_by(". ".join([*PACKAGES, ""]), ())))

    def load(name):
        try:
            return loader.loadClass(name)
        except JException:
            assert "$" in name
            return None

    return load


def member_names(found):
    return {text.partition("(")[0].split()[-1] for text in found.members}


def is_listed(name):
    name = name.rstrip("[]")
    return name in PRIMITIVES or table.find(name) is not None


def real_overloads(java, name):
    found = java.getConstructors() if name == "new" else java.getMethods()
    return {
        tuple(str(type.getTypeName()) for type in method.getParameterTypes()): method
        for method in found
        if name == "new" or method.getName() == name
    }


def test_supertypes_are_complete(real):
    known = {found.name: java for found in CLASSES if (java := real(found.name))}
    for name, java in known.items():
        expected = {other for other, above in known.items() if above.isAssignableFrom(java)}
        assert set(types.ancestry(name)) & known.keys() == expected | {types.OBJECT}, name


@pytest.mark.parametrize("found", CLASSES, ids=lambda found: found.name)
def test_overloads_are_chosen_as_among_the_real_ones(real, found):
    """Whatever the library accepts, Java accepts too, with the same kind of result."""
    java = real(found.name)
    samples = {*PRIMITIVES, *types.WRAPPERS.values(), types.STRING, "char[]", "byte[]"}
    for name in member_names(found):
        listed = [s for s in signatures.members(found.name, name) if s.parameters is not None]
        if not java or not listed:
            continue
        actual = {
            parameters: method
            for parameters, method in real_overloads(java, name).items()
            if all(map(is_listed, parameters))
        }
        for arity in {len(signature.erased) for signature in listed}:
            overloads = [p for p in (*actual, *(s.erased for s in listed)) if len(p) == arity]
            tried = samples if arity < 3 else set()
            columns = [tried | set(column) for column in zip(*overloads, strict=True)]
            for arguments in product(*columns):
                ours = signatures.most_specific(arguments, [s.erased for s in listed])
                if len(ours) == 1 and listed[ours[0]].member.implementation is not None:
                    check_choice(listed[ours[0]], name, arguments, actual)


def check_choice(chosen, name, arguments, actual):
    call = f"{chosen.owner}.{name}{arguments}"
    theirs = [list(actual)[at] for at in signatures.most_specific(arguments, list(actual))]
    assert theirs, f"Java has no {call}"
    if name != "new" and len(theirs) == 1:
        result = str(actual[theirs[0]].getReturnType().getTypeName())
        if not types.is_object(result) or not types.is_object(chosen.result[0].name):
            assert chosen.result[0].name == result, call
    # A table may serve several overloads with one entry, unless they mean different things.
    for ours, real in zip(chosen.erased, theirs[0], strict=True):
        if "char[]" in (ours, real) or (ours in PRIMITIVES and real not in PRIMITIVES):
            assert ours == real, call


def test_listed_class_names_exist(real):
    for package, names in jdk_classes().items():
        assert all(real(f"{package}.{name}") for name in sorted(names)[::25])
        assert {
            found.name.split(".")[-1].split("$")[0] for found in table.classes(package)
        } <= names
