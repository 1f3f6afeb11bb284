"""Finds the user's Hadoop, and reads what its clients print."""

import os
import re
import shutil
from pathlib import Path

_JOB = re.compile(r"(?:Running job|HadoopJobId): (job_\d+_\d+)")
# Hadoop tries ten times, and then starts over for a quarter of an hour.
_NO_ANSWER = re.compile(r"Retrying connect to server: (\S+)\. Already tried 9 time")
_REFUSED = re.compile(r"Call From \S+ to (\S+) failed on connection exception")
_EXIT_STATUS = re.compile(
    r"(?:subprocess failed with code|failed with exit status:|non-zero exit status) (\d+)"
    r"|died with <Signals.\w+: (\d+)>"
)
# The most telling first.
_CAUSES = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^STDERR: (.+)",
        r"(Container \[.* is running .* beyond .*)",
        r"^Caused by: (.+)",
        r"\bERROR \d+: (.+)",
        r"(?:\berror|^Error): (.+)",
        r"^([\w.]*(?:Error|Exception)\b.*)",
        r"^(\S.*)",
    )
]


def find_program(name: str) -> str | None:
    """In $NAME_HOME/bin, else on the PATH."""
    home = os.environ.get(f"{name.upper()}_HOME")
    found = (home and shutil.which(name, path=Path(home, "bin"))) or shutil.which(name)
    return found and str(Path(found).absolute())


def jobs_in(log: str) -> list[str]:
    """Those that were submitted to a cluster."""
    return _JOB.findall(log)


def silent_server(log: str) -> str | None:
    """The address that keeps the first job from being submitted."""
    match = None if jobs_in(log) else _NO_ANSWER.search(log)
    return match and match[1].rpartition("/")[2]


def worker_status(log: str) -> int | None:
    """The exit status of a task's program that failed, as the shell would give it."""
    match = _EXIT_STATUS.search(log)
    return match and (int(match[1]) if match[1] else 128 + int(match[2]))


def cause_in(log: str) -> str:
    if not jobs_in(log) and (refused := _REFUSED.search(log)):
        return f"{refused[1]} does not answer"
    found = next(filter(None, (pattern.findall(log) for pattern in _CAUSES)), ["no reason given"])
    return str(found[-1]).strip()
