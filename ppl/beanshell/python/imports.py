"""Finds the class that a name means, given the imports so far."""

from functools import cache
from importlib.resources import files

from ppl.beanshell import syntax as s
from ppl.beanshell.python.types import Declined, library_class
from ppl.runtime.java import table

# As BeanShell searches them.
_DEFAULT_PACKAGES = (
    *("java.lang", "java.io", "java.util", "java.net"),
    *("java.awt", "java.awt.event", "javax.swing", "javax.swing.event"),
)


@cache
def jdk_classes() -> dict[str, frozenset[str]]:
    """Every class of some packages. A name is undefined only if it is none of these."""
    text = files(__package__).joinpath("jdk_classes.txt").read_text("ascii")
    sections = (section.split() for section in text.split("\n\n"))
    return {package: frozenset(names) for package, *names in sections}


class Imports:
    def __init__(self, has_jars: bool) -> None:
        self.has_jars = has_jars
        self.classes = {"EvalError": "bsh.EvalError", "Interpreter": "bsh.Interpreter"}
        self.packages = list(_DEFAULT_PACKAGES)

    def add(self, node: s.Import) -> None:
        if node.wildcard:
            self.packages.insert(0, node.name)
        else:
            self.classes[node.name.rpartition(".")[2]] = node.name

    def lookup(self, name: str) -> str | None:
        """The qualified name for a simple one, or None if it is surely no class."""
        if name in self.classes:
            return self.classes[name]
        if not name[0].isupper():
            return None
        uncertain = self.has_jars
        for package in self.packages:
            if package in jdk_classes():
                if name in jdk_classes()[package]:
                    return f"{package}.{name}"
            elif table.find(f"{package}.{name}"):
                return f"{package}.{name}"
            elif table.has_package(package):
                uncertain = True
            else:
                raise Declined(f"the package {package}")
        if uncertain:
            raise Declined(f"the class {name}")
        return None

    def split(self, dotted: str) -> tuple[str, list[str]]:
        """The library class that a dotted name starts with, and the parts after it."""
        first, *rest = dotted.split(".")
        parts = [*(self.lookup(first) or first).split("."), *rest]
        for count in range(1, len(parts) + 1):
            if table.find(name := ".".join(parts[:count])):
                while count < len(parts) and table.find(f"{name}${parts[count]}"):
                    name, count = f"{name}${parts[count]}", count + 1
                return name, parts[count:]
        raise Declined(f"the class {'.'.join(parts)}")

    def resolve(self, type: s.Type) -> str:
        name = type.name
        if name not in s.PRIMITIVES and name != "void":
            name, rest = self.split(name)
            name = library_class(".".join([name, *rest])).name
        return name + "[]" * type.dimensions
