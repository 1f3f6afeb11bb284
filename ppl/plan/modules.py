"""Finds the user's own modules that a Python file imports, without running anything."""

import ast
import tokenize
from collections.abc import Iterator
from pathlib import Path


def _imported(source: str, file: Path, package: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    for node in ast.walk(ast.parse(source, file)):
        if isinstance(node, ast.Import):
            yield from (tuple(alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            base += tuple(node.module.split(".")) if node.module else ()
            yield from ((*base, alias.name) for alias in node.names)


def _files_of(name: tuple[str, ...], root: Path) -> Iterator[Path]:
    for length in range(1, len(name) + 1):
        place = root.joinpath(*name[:length])
        candidates = place / "__init__.py", place.with_name(f"{place.name}.py")
        yield from [path for path in candidates if path.is_file()][:1]


def local_modules(file: Path, root: Path) -> dict[str, str]:
    """The source of the file and of all that it imports from under `root`, by relative path."""
    sources: dict[str, str] = {}
    waiting = [file, *_files_of(file.relative_to(root).parts[:-1], root)]
    for path in waiting:
        relative = path.relative_to(root)
        if relative.as_posix() in sources:
            continue
        with tokenize.open(path) as text:
            source = sources[relative.as_posix()] = text.read()
        for name in _imported(source, path, relative.parts[:-1]):
            waiting += _files_of(name, root) if name[0] != "ppl" else ()
    return sources
