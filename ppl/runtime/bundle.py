"""What travels, in job packages and to a cluster's workers: the runtime and its libraries."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
lazy import zipfile
lazy from importlib import metadata

from ppl.runtime.errors import UsageError
lazy from ppl.runtime.extras import wheel_name

# What any job needs, besides the wheels of its activities and its engine.
WHEELS = (
    "cloudpickle>=3.1",
    "deflate>=0.9",
    "fsspec>=2027.1",
    "isal>=1.9",
    "loky>=3.7",
    "numpy>=2.6",
    "pyarrow>=27.0",
    "requests>=2.34",
    "tqdm>=4.70",
)
# The folder of a job package that holds its wheels, installed.
LIBRARIES = "libraries"

# The folder that holds this copy of `ppl`.
ROOT = Path(__file__).absolute().parents[2]

# An older Python could not even parse the rest.
_TOP = '''\
"""Only what a job needs of ppl is here."""

import sys

if sys.version_info < (3, 15):
    sys.stderr.write(
        "ppl: error: this job needs Python 3.15, and %s is older. Name another in PPL_PYTHON, "
        "or for the workers with --worker-python.\\n" % sys.executable
    )
    sys.exit(2)
'''
# A worker is this shell script followed by a zip, which Python can start.
_LAUNCHER = """\
for python in {pythons}; do
    "$python" -S -c 'import sys; sys.exit(sys.version_info[:2] != {version})' \\
        </dev/null 2>/dev/null && exec "$python" "$0"
done
exit 127
"""
# Neither native code nor a module's data files can be used from within a zip.
_MAIN = """\
import os, sys, tempfile, zipfile

folder = os.path.abspath(tempfile.mkdtemp(dir="."))
zipfile.ZipFile(sys.path[0]).extractall(folder)
sys.path[:1] = [folder, *(path for path in {paths!a} if path not in sys.path)]

from ppl.runtime.engines.worker import main

main()
"""


def files_in(folder: Path, prefix: str = "") -> Iterator[tuple[str, bytes]]:
    for path in sorted(folder.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            yield prefix + path.relative_to(folder).as_posix(), path.read_bytes()


def runtime_files(*, pipelines: bool = True) -> Iterator[tuple[str, bytes]]:
    """Each file's path, starting with ppl/, and its content. Pipelines need their library too."""
    yield "ppl/__init__.py", _TOP.encode()
    for folder in ("runtime", "pipeline", "plan") if pipelines else ("runtime",):
        yield from files_in(ROOT / "ppl" / folder, f"ppl/{folder}/")


def write_zip(path: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """After whatever the file holds already. Equal files give equal bytes."""
    with zipfile.ZipFile(path, "a") as archive:
        for name, content in files:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content)


def write_worker(
    path: Path, pythons: Sequence[str], files: Iterable[tuple[str, bytes]], paths: Sequence[str]
) -> None:
    """One file for `sh`, which runs in the first of `pythons` that is the same version as this.

    It imports from the `files` that it carries, and then from `paths`.
    """
    launcher = _LAUNCHER.format(pythons=shlex.join(pythons), version=sys.version_info[:2])
    path.write_bytes(os.fsencode(launcher))
    write_zip(path, [("__main__.py", _MAIN.format(paths=list(paths)).encode())])
    write_zip(path, files)


def _as_installed(requirement: str) -> Iterator[str]:
    yield requirement
    name = wheel_name(requirement)
    with suppress(metadata.PackageNotFoundError):
        yield f"{name}=={metadata.version(name)}"


def install_libraries(requirements: Iterable[str], folder: Path) -> None:
    """In the versions that are installed here, so that workers and driver agree."""
    wanted = [line for requirement in requirements for line in _as_installed(requirement)]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    options = ["--only-binary", ":all:", "--no-compile", "--target", str(folder), "--"]
    done = subprocess.run([*pip, *options, *wanted], capture_output=True, text=True)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise UsageError(f"pip could not bundle the wheels: {cause}")
    # These scripts name this computer's Python.
    shutil.rmtree(folder / "bin", ignore_errors=True)
