"""What every task of a run is told."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ppl.runtime.sizes import Sizes


@dataclass(frozen=True)
class Settings:
    # Shared by the driver and all tasks.
    work_folder: Path
    # Where tools get their folders. Each machine has its own.
    scratch: Path
    # Counts from 0, and goes up with each --resume.
    round: int
    format: str
    keep_going: bool
    record: bool
    time_limit: float | None
    max_failures: float | None
    jars: tuple[Path, ...]
    # The job starts programs, so its values may name scratch folders.
    uses_scratch: bool
    modules: Mapping[str, str]
    sizes: Sizes
