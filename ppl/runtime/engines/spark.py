"""Runs tasks on Spark. Spark carries only their descriptions and commit records.

Tasks read their own byte ranges and write their own parts, so no row passes through the JVM, and
nothing is ever recomputed from lineage.
"""

from __future__ import annotations

import os
import queue
import re
import sys
import tempfile
import zipfile
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from ppl.runtime.bundle import runtime_files
from ppl.runtime.engines import Engine
from ppl.runtime.errors import RunError, UsageError
from ppl.runtime.execution.commits import Commit, Task
from ppl.runtime.execution.work import Work, run_shared

try:
    from py4j.protocol import Py4JError
    from pyspark import AccumulatorParam, SparkConf, SparkContext
    from pyspark.errors import PySparkException
except ImportError:
    raise UsageError(
        "the Spark engine needs pyspark: pip install 'ppl-translator[spark]', "
        "or start a job package's job.py with spark-submit"
    ) from None

T = TypeVar("T")


class _Arrivals(AccumulatorParam[list[Any]]):
    """Spark merges an accumulator as each task ends, long before `collect` returns."""

    # Set on the driver alone.
    inbox: queue.SimpleQueue[Any] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {}

    def zero(self, value: list[Any]) -> list[Any]:
        return []

    def addInPlace(self, value1: list[Any], value2: list[Any]) -> list[Any]:
        if self.inbox is None:
            return value1 + value2
        for result in value2:
            self.inbox.put(result)
        return value1


@contextmanager
def _spark_errors(doing: str) -> Iterator[None]:
    try:
        yield
    except (Py4JError, PySparkException, OSError) as error:
        # The cause is the last line that is neither a frame of a traceback nor Java's wrapping.
        lines = re.findall(r"^[\w.]+(?:Error|Exception)\b.*", str(error), re.MULTILINE)
        python = [line for line in lines if not line.startswith(("org.apache.", "py4j."))]
        cause = (python or lines or [str(error).strip()])[-1]
        raise RunError(f"Spark failed {doing}: {cause[:500]}") from error


class SparkEngine(Engine):
    def __init__(self, master: str | None, workers: int | None, title: str) -> None:
        self._cleanup = ExitStack()
        self._limit = workers
        with _spark_errors("to start (it needs Java 17 or later)"):
            self._spark = SparkContext._active_spark_context or self._start(master, title)
        # Speculation would repeat side effects, and a session that is not ours may have it on.
        if self._spark.getConf().get("spark.speculation", "false").lower() == "true":
            raise UsageError("this Spark session has spark.speculation on; turn it off")
        self._ship_runtime()
        self.workers = workers or self._spark.defaultParallelism

    def _start(self, master: str | None, title: str) -> SparkContext:
        # Spark's own settings for this take precedence.
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        SparkContext._ensure_initialized()
        conf = SparkConf().setAppName(title).set("spark.speculation", "false")
        conf.set("spark.ui.showConsoleProgress", "false").setIfMissing("spark.log.level", "ERROR")
        if master:
            conf.setMaster(master)
        conf.setIfMissing("spark.master", "local[*]")
        if conf.get("spark.master", "").startswith("local"):
            conf.setIfMissing("spark.ui.enabled", "false")
            conf.setIfMissing("spark.driver.host", "127.0.0.1")
        spark = SparkContext(conf=conf)
        self._cleanup.callback(spark.stop)
        return spark

    def _ship_runtime(self) -> None:
        if any(path.endswith("/ppl-runtime.zip") for path in self._spark.listFiles):
            return
        # Spark reads the file for as long as the session lives, and removes this folder after it.
        archive = Path(tempfile.mkdtemp(dir=self._spark._temp_dir), "ppl-runtime.zip")
        with zipfile.ZipFile(archive, "w") as zipped:
            for name, content in runtime_files():
                zipped.writestr(name, content)
        self._spark.addPyFile(str(archive))

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def on_workers(self, function: Callable[[], T]) -> list[T]:
        count = 2 * self._spark.defaultParallelism
        with _spark_errors("to reach its workers"):
            return self._spark.parallelize(range(count), count).map(lambda _: function()).collect()

    def run(self, work: Work, tasks: Sequence[Task]) -> Generator[Commit]:
        spark, shared, merger = self._spark, work.share(), _Arrivals()
        inbox = merger.inbox = queue.SimpleQueue()
        arrivals = spark.accumulator([], merger)
        slices = min(len(tasks), work.max_tasks or len(tasks), self._limit or len(tasks))

        def run_task(task: Task) -> Commit | RunError:
            result = run_shared(shared, task)
            arrivals.add([result])
            return result

        def run_all() -> None:
            try:
                spark.setJobGroup(shared, work.name, interruptOnCancel=True)
                for result in spark.parallelize(tasks, slices).map(run_task).collect():
                    inbox.put(result)
            finally:
                inbox.put(None)

        seen: set[int] = set()
        with ThreadPoolExecutor(1) as thread, _spark_errors(f"in {work.name}"):
            running = thread.submit(run_all)
            try:
                for result in iter(inbox.get, None):
                    if isinstance(result, RunError):
                        raise result
                    if result.task not in seen:
                        seen.add(result.task)
                        yield result
                running.result()
            finally:
                if not running.done():
                    spark.cancelJobGroup(shared)
