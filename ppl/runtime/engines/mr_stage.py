"""One stage of a job, as a map-only mrjob job. The driver starts it once for each stage.

Each line of the input describes a task: a range of the stage's rows. The mapper, ppl-worker, reads
those rows from the run folder, processes them and commits its own parts there.
"""

import shlex
import shutil
import sys
from pathlib import Path
from types import ModuleType
from typing import Any


def _provide(name: str, **members: object) -> None:
    sys.modules[name] = ModuleType(name)
    vars(sys.modules[name]).update(members)


def _version(text: str) -> list[int]:
    return [int(number) for number in text.split("-")[0].split(".") if number.isdigit()]


# mrjob imports these, which Python no longer has.
_provide("pipes", quote=shlex.quote)
_provide("distutils")
_provide("distutils.spawn", find_executable=lambda name, path=None: shutil.which(name, path=path))
_provide("distutils.version", LooseVersion=_version)
# A package that bundles its wheels has mrjob here.
sys.path.insert(1, str(Path("libraries").absolute()))

from mrjob.hadoop import HadoopJobRunner  # noqa: E402
from mrjob.job import MRJob  # noqa: E402
from mrjob.step import MRStep  # noqa: E402


class Streaming(HadoopJobRunner):  # type: ignore[misc]
    """mrjob's runner starts `hadoop` eight times a job, and this one four times."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # All that depends on it is whether Hadoop has YARN.
        self.fs.hadoop._hadoop_version = "3.0.0"

    def _copy_files_to_wd_mirror(self) -> None:
        """Hadoop uploads them itself."""

    def _dest_in_wd_mirror(self, path: str, name: str) -> str:
        return path if "://" in path else Path(path).absolute().as_uri()


class Stage(MRJob):  # type: ignore[misc]
    FILES = ["ppl-worker"]  # noqa: RUF012
    # A few short lines would otherwise all go to one mapper.
    HADOOP_INPUT_FORMAT = "org.apache.hadoop.mapred.lib.NLineInputFormat"
    # A second attempt beside the first would repeat side effects.
    JOBCONF = {"mapreduce.map.speculative": "false"}  # noqa: RUF012

    def steps(self) -> list[Any]:
        return [MRStep(mapper_cmd="sh ppl-worker")]

    def _runner_class(self) -> Any:
        return Streaming if self.options.runner == "hadoop" else super()._runner_class()

    def run_job(self) -> None:
        self.set_up_logging(verbose=self.options.verbose, stream=sys.stderr)
        # The mapper has no use for mrjob.
        self.options.bootstrap_mrjob = False
        with self.make_runner() as runner:
            runner.run()
            # Fetching output from HDFS is slow, so it is done only if there is something in it.
            if any("ppl" in counters for counters in runner.counters()):
                Path("receipts.tsv").write_bytes(b"".join(runner.cat_output()))


if __name__ == "__main__":
    Stage.run()
