"""Finds the workflows in folders, and checks many at once."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
lazy from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
lazy from multiprocessing import get_context

from ppl.checking.verdict import Verdict
from ppl.runtime.errors import PplError, RunError, UsageError
from ppl.taverna.diagnostics import Diagnostic
from ppl.taverna.readers import is_unpacked_bundle
from ppl.taverna.report import Report

_SUFFIXES = {".t2flow", ".wfbundle"}
# About as many as are checked in the time that a process takes to get going.
_FILES_PER_TASK = 12


def _workflows(path: Path) -> Iterator[Path]:
    # A stranger's link could lead anywhere, and what it leads to inside is found anyway.
    entries = (e for e in sorted(path.iterdir()) if e.name[0] != "." and not e.is_symlink())
    for entry in entries:
        named_so = entry.suffix.lower() in _SUFFIXES and (entry.is_file() or entry.is_dir())
        if named_so or is_unpacked_bundle(entry):
            yield entry
        elif entry.is_dir() and entry.name != "__MACOSX":
            yield from _workflows(entry)


def find_workflows(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for every Taverna workflow beneath it. Loading a pipeline executes it."""
    found: list[Path] = []
    for path in paths:
        try:
            if not path.exists():
                raise UsageError(f"there is no file or folder {path}")
            single = (
                not path.is_dir() or path.suffix.lower() in _SUFFIXES or is_unpacked_bundle(path)
            )
            inside = [path] if single else list(_workflows(path))
        except (OSError, RecursionError) as error:
            raise UsageError(f"cannot search {path}: {error}") from None
        if not inside:
            raise UsageError(f"there is no .t2flow or .wfbundle in {path}")
        found += inside
    return list(dict.fromkeys(found))


def _verdict(check: Callable[[Path], Report], path: Path) -> Verdict:
    try:
        return Verdict.of(check(path))
    except PplError, ModuleNotFoundError:
        raise
    except Exception as error:
        # One file must not cost the verdicts of all the others.
        reason = f"Checking it failed with {type(error).__name__}: {error}."
        advice = "This is a fault in ppl. Please report it, with the file."
        return Verdict(path, (Diagnostic("internal-error", "blocked", reason, advice),))


def survey(paths: Sequence[Path], check: Callable[[Path], Report]) -> list[Verdict]:
    """In the order of `paths`."""
    processes = min(os.process_cpu_count() or 1, len(paths) // _FILES_PER_TASK)
    if processes < 2:
        return [_verdict(check, path) for path in paths]
    # Bundles are slow to read, and the first one that a process meets most of all.
    ordered = sorted(paths, key=lambda path: path.suffix.lower() != ".wfbundle")
    quiet_on_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    # A forked process has the translator imported already.
    pool = ProcessPoolExecutor(processes, get_context("fork"), quiet_on_ctrl_c)
    try:
        done = pool.map(partial(_verdict, check), ordered, chunksize=_FILES_PER_TASK)
        verdicts = dict(zip(ordered, done, strict=True))
        return [verdicts[path] for path in paths]
    except BrokenProcessPool:
        raise RunError("a process was killed, perhaps for lack of memory") from None
    finally:
        pool.shutdown(cancel_futures=True)
