"""Makes the user's own Python modules importable where a task runs."""

import hashlib
import importlib
import re
import sys
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="ppl-modules-")


_installed: dict[str, str] = {}


def unique_name(path: Path) -> str:
    """A file's own name might be that of a library, or of another pipeline in this process."""
    return f"{path.stem.replace('.', '_')}-{hashlib.sha256(path.read_bytes()).hexdigest()[:12]}"


def own_name(file: str) -> str:
    """The name under which the user knows an installed file."""
    return re.sub(r"-[0-9a-f]{12}\.py$", ".py", Path(file).name)


def install(sources: Mapping[str, str]) -> None:
    """Takes each file's source by its path under the import root."""
    changed = {path: text for path, text in sources.items() if _installed.get(path) != text}
    if not changed:
        return
    # A folder of its own, so that neither Python's caches nor an earlier job's files interfere.
    root = Path(tempfile.mkdtemp(dir=_folder().name))
    for path, text in sources.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")
        if not _installed.keys().isdisjoint(changed):
            name = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            sys.modules.pop(name, None)
    _installed.update(sources)
    sys.path.insert(0, str(root))
    importlib.invalidate_caches()
