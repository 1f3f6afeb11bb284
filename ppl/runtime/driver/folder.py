"""The run folder.

Until a run has finished, the folder holds only `.work`. The outputs are then moved into place, and
run.json comes last. `.work` stays only while there is something for --resume to do.
"""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ppl.runtime.driver.names import FAILURES, REPORT, WORK
from ppl.runtime.errors import UsageError
from ppl.runtime.options import RunOptions
from ppl.runtime.storage import locked, move, remove

FORMAT_VERSION = 1
_STATE = "state.json"


@dataclass(frozen=True)
class State:
    """What a resumed run must know of the first."""

    job: str
    inputs: str
    # Tasks are cut for this many workers in every round, so that commits can be matched.
    workers: int
    scratch: str
    round: int = 0
    version: int = FORMAT_VERSION


def write_json(path: Path, data: Any, work_folder: Path) -> None:
    """The file appears whole or not at all."""
    temporary = work_folder / f"{path.name}.new"
    temporary.write_text(json.dumps(data, indent=2) + "\n")
    move(temporary, path)


def _read_json(path: Path) -> dict[str, Any] | None:
    try:
        data: dict[str, Any] = json.loads(path.read_bytes())
        if data["version"] > FORMAT_VERSION:
            raise UsageError(f"{path} was written by a later release of ppl")
    except FileNotFoundError:
        return None
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise UsageError(f"cannot resume, since {path} is damaged: {error}") from None
    return data


class RunFolder:
    def __init__(self, path: Path, job: str, inputs: str) -> None:
        self.path = path
        self.work = path / WORK
        self._job, self._inputs = job, inputs

    def _refuse_changes(self, job: str, inputs: str) -> None:
        changed = "workflow or its stand-ins" if job != self._job else "inputs"
        if (job, inputs) != (self._job, self._inputs):
            raise UsageError(
                f"cannot resume: the {changed} have changed since the run in {self.path} began. "
                "Give --out a new folder."
            )

    def inspect(self, resume: bool) -> dict[str, Any] | None:
        """Refuses a folder that is in use. Returns the report if nothing is left to resume."""
        try:
            names = {entry.name for entry in self.path.iterdir()} if self.path.exists() else set()
        except OSError as error:
            raise UsageError(
                f"cannot use {self.path} for --out: {error.strerror or error}"
            ) from None
        if names and not resume:
            hint = ", or add --resume to continue its run" if WORK in names else ""
            raise UsageError(f"{self.path} is not empty. Give --out a new folder{hint}.")
        if state := _read_json(self.work / _STATE):
            self._refuse_changes(state["job"], state["inputs"])
        elif report := _read_json(self.path / REPORT):
            self._refuse_changes(**report["fingerprints"])
            return report
        elif names - {WORK}:
            raise UsageError(f"{self.path} is not empty, and holds no run to resume")
        return None

    @contextmanager
    def claim(self, options: RunOptions, workers: int) -> Iterator[State]:
        with ExitStack() as held:
            try:
                self.work.mkdir(parents=True, exist_ok=True)
                held.enter_context(locked(self.work / "lock"))
            except BlockingIOError:
                raise UsageError(f"another run is using {self.path}") from None
            except OSError as error:
                raise UsageError(
                    f"cannot write to {self.path}: {error.strerror or error}"
                ) from None
            if earlier := _read_json(self.work / _STATE):
                self.inspect(options.resume)
                state = replace(State(**earlier), round=earlier["round"] + 1)
            else:
                parent = (options.scratch or Path(tempfile.gettempdir())).absolute()
                scratch = str(parent / f"ppl-{os.urandom(8).hex()}")
                state = State(self._job, self._inputs, workers, scratch)
            write_json(self.work / _STATE, asdict(state), self.work)
            yield state

    def publish(self, staged: Path, report: dict[str, Any]) -> None:
        """Moves everything in `staged` into place, instead of an earlier round's outputs."""
        remove(self.path / REPORT)
        earlier = [FAILURES, *(port + end for port in report["outputs"] for end in ("", ".error"))]
        for name in earlier:
            remove(self.path / name)
        for entry in list(staged.iterdir()):
            move(entry, self.path / entry.name)
        write_json(self.path / REPORT, report, self.work)

    def remove_work(self) -> None:
        # Without its state, a half-removed folder is not mistaken for an unfinished run.
        remove(self.work / _STATE)
        # NFS keeps a name for the lock while it is open.
        with suppress(OSError):
            remove(self.work)
