"""Runs each stage as one map-only mrjob job, on mrjob's local runner or on Hadoop Streaming."""

import shlex
import sys
from importlib.util import find_spec

from ppl.runtime.engines.batch import BatchEngine, BatchJob
from ppl.runtime.errors import UsageError
from ppl.runtime.extras import install_command


class MapReduceEngine(BatchEngine):
    name = "MapReduce"
    script = "mr_stage.py"

    def _check_installation(self) -> None:
        if not find_spec("mrjob"):
            raise UsageError(
                f"the MapReduce engine needs mrjob. Run: {install_command('mapreduce')}"
            )

    def _command(self, job: BatchJob) -> list[str]:
        if self._local:
            runner = ["--runner", "local", "--num-cores", str(job.width)]
        else:
            lines = -(-job.tasks // job.width)
            runner = [
                *("--runner", "hadoop", "--hadoop-bin", shlex.quote(self._hadoop or "hadoop")),
                # Hadoop's client says why a job failed. mrjob's search for more takes a minute.
                "--no-read-logs",
                *("-D", f"mapreduce.job.name={job.title}"),
                *("-D", f"mapreduce.input.lineinputformat.linespermap={lines}"),
            ]
        tidy = ["--local-tmp-dir", ".", "--cleanup-on-failure", "ALL"]
        options = self._options.engine_options
        return [sys.executable, self.script, "tasks.tsv", *runner, *tidy, *options]
