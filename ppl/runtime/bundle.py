"""The runtime's own files, for job packages and for a cluster's workers."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

# What any job needs, besides the wheels of its activities and its engine.
WHEELS = ("fsspec>=2024.6", "loky>=3.5", "numpy>=2.0", "pyarrow>=18", "tqdm>=4.66")


def runtime_files() -> Iterator[tuple[str, bytes]]:
    """Each file's path, starting with ppl/, and its content."""
    folder = Path(__file__).parent
    yield "ppl/__init__.py", b'"""Only the runtime of ppl is here."""\n'
    for path in sorted(folder.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            yield f"ppl/runtime/{path.relative_to(folder).as_posix()}", path.read_bytes()
