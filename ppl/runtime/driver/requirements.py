"""Makes sure, before a run starts, that its scripts have what they need."""

from collections.abc import Sequence
from pathlib import Path

from ppl.runtime.errors import UsageError
from ppl.runtime.job import Job
lazy from ppl.runtime.jvm import jars, machine


def _jvm_scripts(job: Job) -> dict[str, str]:
    """The processors that need Java, each with the reason."""
    return {
        step.processor: getattr(activity, "declined", "")
        for step in job.steps()
        for activity in step.activities()
        if activity.mode() == "jvm"
    }


def find_jars(job: Job, folders: Sequence[Path]) -> tuple[Path, ...]:
    if not (scripts := _jvm_scripts(job)):
        return ()
    if lack := machine.missing():
        processor, reason = next(iter(scripts.items()))
        raise UsageError(f"the script of '{processor}' runs in JVM mode ({reason}), but {lack}")
    return jars.resolve(job.needs().jars, folders)
