"""How a job package is recognised. It carries its own runtime, so any release can start it."""

from pathlib import Path

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
ENTRY_POINT = "job.py"


def is_package(path: Path) -> bool:
    return (path / MANIFEST).is_file() and (path / ENTRY_POINT).is_file()
