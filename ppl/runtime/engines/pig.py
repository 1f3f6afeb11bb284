"""Runs each stage as one Pig script, which streams its tasks through the runtime."""

from ppl.runtime.engines.batch import BatchEngine, BatchJob
from ppl.runtime.engines.hadoop import find_program
from ppl.runtime.errors import UsageError


class PigEngine(BatchEngine):
    name = "Pig"
    script = "stage.pig"

    def _check_installation(self) -> None:
        if not find_program("pig"):
            raise UsageError(
                "the Pig engine needs Apache Pig: put `pig` on the PATH, or set PIG_HOME"
            )

    def _leftovers(self, job: BatchJob) -> list[str]:
        return [job.id]

    def _command(self, job: BatchJob) -> list[str]:
        # Pig pastes parameters into the script, so they are only a number and a name of our own.
        return [
            find_program("pig") or "pig",
            *self._options.engine_options,
            *("-x", "local" if self._local else "mapreduce", "-stop_on_failure", "-verbose"),
            *("-param", f"folder={job.id}", "-param", f"width={job.width}"),
            *("-file", self.script),
        ]
