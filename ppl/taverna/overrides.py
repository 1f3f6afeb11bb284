"""The overrides file (TOML): stand-ins for processors, and paths that have moved."""

import ast
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from ppl.plan.modules import local_modules
from ppl.runtime.errors import UsageError, suggestion

VERSION = 1
_MARKS = ("word", "words", "shell")
_FILE_KEYS = {"version": int, "paths": dict, "processors": dict}
_PROCESSOR_KEYS = {
    "python": str,
    "command": str,
    "constants": dict,
    "pure": bool,
    "local": bool,
    "ports": dict,
    "max_jobs": int,
}
_TYPE_NAMES = {str: "text", dict: "a table", bool: "true or false", int: "a whole number"}


@dataclass(frozen=True)
class Function:
    file: Path
    name: str
    source: str
    # The sources of the modules that it imports from its own folder, by path.
    modules: Mapping[str, str]
    # The keywords that it takes and those that it needs, if its definition shows them.
    takes: frozenset[str] | None = None
    needs: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Override:
    python: Function | None = None
    command: str | None = None
    constants: Mapping[str, Any] | None = None
    pure: bool = False
    local: bool = False
    ports: Mapping[str, Literal["word", "words", "shell"]] = field(default_factory=dict)
    max_jobs: int | None = None

    def identity(self, constants: Collection[str]) -> dict[str, object]:
        """What the results depend on, and so must not change before --resume.

        The job limit is no part of that. Nor is the mark `word`, which only lets failed calls
        through, unless its port is one of `constants` and would otherwise be pasted.
        """
        marks = {p: mark for p, mark in self.ports.items() if mark != "word" or p in constants}
        code = self.python and [self.python.name, self.python.source, self.python.modules]
        settings = vars(self) | {"python": code, "ports": marks, "max_jobs": None}
        return {key: value for key, value in settings.items() if value}


def _whole_name(old: str, new: str) -> str:
    """A pattern that finds /tmp in /tmp/a, but neither in /tmpfs nor in /var/tmp."""
    start = r"(?<![\w.~-])"
    if old.startswith("/"):
        # In ${HOME}/tmp, $(pwd)/tmp and %%folder%%/tmp, the path has begun already.
        start += r"(?<![})])(?<!%%)"
    elif new.startswith("/"):
        # An absolute path cannot replace the end of another.
        start += "(?<!/)"
    return start + re.escape(old) + (r"(?![\w-]|\.\w)" if old[-1].isalnum() else "")


@dataclass(frozen=True)
class Overrides:
    processors: Mapping[str, Override] = field(default_factory=dict)
    paths: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def _old_paths(self) -> re.Pattern[str]:
        longest_first = sorted(self.paths, key=len, reverse=True)
        return re.compile("|".join(_whole_name(old, self.paths[old]) for old in longest_first))

    def relocate(self, text: str) -> str:
        return self._old_paths.sub(lambda old: self.paths[old[0]], text) if self.paths else text


def _check_keys(table: Any, keys: Mapping[str, type], where: str) -> None:
    if not isinstance(table, dict):
        raise ValueError(f"{where} must be a table")
    for key, value in table.items():
        if key not in keys:
            raise ValueError(f"{where} has an unknown key '{key}'. {suggestion(key, keys)}")
        if type(value) is not keys[key]:
            raise ValueError(f"'{key}' in {where} must be {_TYPE_NAMES[keys[key]]}")


def _function(reference: str, folder: Path) -> Function:
    file, _, name = reference.rpartition(":")
    if not file or not name.isidentifier():
        raise ValueError(f"python = '{reference}' must have the form 'file.py:function'")
    path = (folder / file).resolve()
    modules = local_modules(path, path.parent)
    source = modules[path.name]
    tree = ast.parse(source, file)
    # Only running the file could tell for sure, and `check` runs nothing.
    mentions = [
        node
        for node in ast.walk(tree)
        if name in (getattr(node, key, None) for key in ("name", "id", "asname"))
    ]
    if not mentions:
        raise ValueError(f"{file} defines no '{name}'")
    function = Function(path, name, source, modules if len(modules) > 1 else {})
    match mentions:
        case [ast.FunctionDef(args=given, decorator_list=[])]:
            return _with_parameters(function, given)
    return function


def _with_parameters(function: Function, given: ast.arguments) -> Function:
    names = [parameter.arg for parameter in given.args]
    keywords = dict(zip((p.arg for p in given.kwonlyargs), given.kw_defaults, strict=True))
    needs = names[: len(names) - len(given.defaults)] + [k for k, d in keywords.items() if not d]
    takes = None if given.kwarg else frozenset([*names, *keywords])
    return replace(function, takes=takes, needs=frozenset(needs))


def _override(path: str, table: dict[str, Any], folder: Path) -> Override:
    where = f'[processors."{path}"]'
    _check_keys(table, _PROCESSOR_KEYS, where)
    if len(kinds := [key for key in ("python", "command", "constants") if key in table]) > 1:
        raise ValueError(f"{where} has both {kinds[0]} and {kinds[1]}; keep one")
    for port, mark in table.get("ports", {}).items():
        if mark not in _MARKS:
            raise ValueError(f"port '{port}' in {where} must be one of {', '.join(_MARKS)}")
    if table.get("max_jobs", 1) < 1:
        raise ValueError(f"max_jobs in {where} must be at least 1")
    if "pure" in table and "python" not in table:
        raise ValueError(f"'pure' in {where} applies only to a Python function")
    if "python" in table:
        table = table | {"python": _function(table["python"], folder)}
    return Override(**table)


def read_overrides(path: Path) -> Overrides:
    try:
        data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        _check_keys(data, _FILE_KEYS, "the file")
        if data.get("version", VERSION) > VERSION:
            raise ValueError("it is for a later release of ppl")
        paths = data.get("paths", {})
        for old, new in paths.items():
            if not old or not isinstance(new, str):
                raise ValueError(f'[paths] takes "old" = "new", both in quotes; see \'{old}\'')
        tables = data.get("processors", {}).items()
        return Overrides({name: _override(name, t, path.parent) for name, t in tables}, paths)
    except (OSError, ValueError, SyntaxError, RecursionError) as error:
        raise UsageError(f"cannot use the overrides in {path}: {error}") from None
