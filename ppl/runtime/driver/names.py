"""What a run folder holds besides its outputs."""

from pathlib import Path

WORK = ".work"
REPORT = "run.json"
FAILURES = "failures.jsonl"


def is_folder_name(port: str) -> bool:
    """Whether an output of this name can have its folder there."""
    return port not in ("", REPORT, FAILURES) and port[0] != "." and not {"/", "\0"} & set(port)


def is_run(path: Path) -> bool:
    return (path / REPORT).is_file() or (path / WORK).is_dir()
