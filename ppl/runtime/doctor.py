"""Looks for what a job needs: on this computer, and on a cluster's workers."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Literal, NamedTuple

from ppl.runtime import engines
from ppl.runtime.activities.base import Needs
from ppl.runtime.bundle import WHEELS
from ppl.runtime.engines.hadoop import find_program
from ppl.runtime.errors import PplError
from ppl.runtime.extras import wheel_name
from ppl.runtime.options import RunOptions
lazy from ppl.runtime.jvm.jars import resolve


class Finding(NamedTuple):
    # "absent" is for what only some runs need.
    status: Literal["ok", "missing", "absent"]
    what: str
    detail: str

    def __str__(self) -> str:
        return f"{self.status:8}{self.what}: {self.detail}"


def _wheel(requirement: str) -> Finding:
    name = wheel_name(requirement)
    try:
        return Finding("ok", f"wheel {name}", metadata.version(name))
    except metadata.PackageNotFoundError:
        return Finding("missing", f"wheel {name}", f"pip install '{requirement}'")


def _program(name: str) -> Finding:
    found = shutil.which(os.path.expanduser(name))  # noqa: PTH111
    advice = "install it, or move it with [paths] in an overrides file"
    return Finding("ok" if found else "missing", f"program {name}", found or advice)


def _engine_program(name: str) -> Finding:
    found, advice = find_program(name), f"put it on the PATH, or set {name.upper()}_HOME"
    return Finding("ok" if found else "missing", f"program {name}", found or advice)


def _java() -> Finding:
    home = os.environ.get("JAVA_HOME")
    found = shutil.which("java", path=home and str(Path(home, "bin")))
    return Finding("ok" if found else "missing", "Java", found or "install Java 25")


def _optional(finding: Finding, purpose: str) -> Finding:
    status = "absent" if finding.status == "missing" else finding.status
    return Finding(status, f"{finding.what} ({purpose})", finding.detail)


def _for_tasks(needs: Needs) -> Iterator[Finding]:
    yield from map(_wheel, sorted({*WHEELS, *needs.wheels}))
    yield from map(_program, needs.programs)
    if needs.jars:
        yield _java()


def _jar(name: str, folders: Sequence[Path]) -> Finding:
    try:
        return Finding("ok", f"jar {name}", str(resolve([name], folders)[0]))
    except PplError as error:
        return Finding("missing", f"jar {name}", str(error))


def _on_a_worker(needs: Needs, probe: Path) -> list[Finding]:
    try:
        probe.with_name(os.urandom(8).hex()).write_bytes(probe.read_bytes())
        storage = Finding("ok", "shared storage", str(probe.parents[1]))
    except OSError as error:
        storage = Finding("missing", "shared storage", f"{probe.parents[1]}: {error.strerror}")
    host = os.uname().nodename
    return [found._replace(what=f"{host}: {found.what}") for found in (*_for_tasks(needs), storage)]


def _cluster(needs: Needs, master: str, out: Path) -> Iterator[Finding]:
    existing = next(
        folder for folder in (out.absolute(), *out.absolute().parents) if folder.is_dir()
    )
    try:
        with (
            tempfile.TemporaryDirectory(prefix=".ppl-doctor-", dir=existing) as folder,
            engines.create(RunOptions(engine="spark", master=master), "ppl doctor") as engine,
        ):
            (probe := Path(folder, "probe")).touch()
            answers = engine.on_workers(partial(_on_a_worker, needs, probe))
            yield Finding("ok", "Spark master", f"{master}, {engine.workers} task(s) at a time")
            yield from dict.fromkeys(finding for answer in answers for finding in answer)
    except (PplError, OSError) as error:
        yield Finding("missing", "Spark master", f"{master}: {error}")


def examine(
    needs: Needs | None, jar_folders: Sequence[Path], master: str | None, out: Path
) -> Iterator[Finding]:
    """Without `needs`, only ppl's own installation is examined."""
    yield Finding("ok", "Python (local engine)", f"{sys.version.split()[0]} at {sys.executable}")
    yield from _for_tasks(needs or Needs())
    yield from (_jar(name, jar_folders) for name in (needs.jars if needs else ()))
    yield _optional(_wheel("pyspark>=4.3"), "for Spark")
    if not (needs and needs.jars):
        yield _optional(_java(), "for Spark and JVM mode")
    if needs is None:
        yield _optional(_wheel("jpype1"), "for JVM mode")
        yield _optional(_wheel("mrjob==0.7.4"), "for MapReduce")
        yield _optional(_engine_program("hadoop"), "for MapReduce and Pig on a cluster")
        yield _optional(_engine_program("pig"), "for Pig")
    if master:
        yield from _cluster(needs or Needs(), master, out)
