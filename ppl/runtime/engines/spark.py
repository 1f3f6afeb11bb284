"""Runs tasks on Spark. Spark carries only their descriptions and commit records.

Tasks read their own byte ranges and write their own parts, so no row passes through the JVM, and
nothing is ever recomputed from lineage.
"""

import os
import queue
import re
import shlex
import socket
import sys
import zlib
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

lazy from py4j.protocol import Py4JError
lazy from pyspark import SparkConf, SparkContext
lazy from pyspark.errors import PySparkException
lazy from pyspark.java_gateway import launch_gateway

from ppl.runtime.bundle import write_zip
from ppl.runtime.engines.cluster import ClusterEngine
from ppl.runtime.engines.hadoop import find_program
from ppl.runtime.errors import RunError, UsageError
from ppl.runtime.execution.commits import Commit, Task
from ppl.runtime.execution.work import Work, run_shared
from ppl.runtime.extras import install_command

# Speculation would repeat side effects.
_FIXED = {"spark.speculation": "false", "spark.ui.showConsoleProgress": "false"}
_CONNECT_SECONDS = 10
_SILENT_SECONDS = 60


class _Arrivals:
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


def _find_pyspark() -> None:
    """Without pip's pyspark, that of the site's Spark is used."""
    if find_spec("pyspark"):
        return
    submit = find_program("spark-submit")
    if home := os.environ.get("SPARK_HOME") or (submit and Path(submit).resolve().parents[1]):
        sys.path += map(str, sorted(Path(home, "python", "lib").glob("*.zip")))
        os.environ["SPARK_HOME"] = str(home)
    if not find_spec("pyspark"):
        raise UsageError(
            f"the Spark engine needs Spark. Set SPARK_HOME, or run: {install_command('spark')}"
        )


def _refusal(master: str) -> str | None:
    """Spark itself takes a minute to give up on a standalone master."""
    refusal = None
    addresses = master.removeprefix("spark://") if master.startswith("spark://") else ""
    for host, port in re.findall(r"\[?([^,\[\]]+)\]?:(\d+)", addresses):
        try:
            socket.create_connection((host, int(port)), _CONNECT_SECONDS).close()
            return None
        except (OSError, OverflowError) as error:
            refusal = f"{master} does not answer ({error})"
    return refusal


def _cause(text: str) -> str | None:
    """The last line that is neither a frame of a traceback nor Java's wrapping."""
    if "Python worker exited unexpectedly" in text:
        return "a task was killed. It may have run out of memory."
    lines = re.findall(r"^(?:[\w.]*(?:Error|Exception)\b.*)", text, re.MULTILINE)
    python = [line for line in lines if not line.startswith(("org.apache.", "py4j."))]
    jobs = re.findall(r"^: (org\.apache\.spark\.SparkException: .*)", text, re.MULTILINE)
    return next(reversed(python or lines or jobs), None)


class SparkEngine(ClusterEngine):
    name = "Spark"

    def _submit_words(self) -> list[str]:
        master = ["--master", self._options.master] if self._options.master else []
        fixed = [word for pair in _FIXED.items() for word in ("--conf", "=".join(pair))]
        return [*master, "--name", self._title, *self._options.engine_options, *fixed]

    def commands(self) -> str:
        command = shlex.join(["spark-submit", *self._submit_words(), "pyspark-shell"])
        return (
            f"# One application, which this process drives, with a job for each stage:\n{command}"
        )

    @contextmanager
    def _reporting(self, doing: str) -> Iterator[None]:
        start = self._log.end()
        try:
            yield
        except (Py4JError, PySparkException, OSError) as error:
            # If Java did not even start, the log alone says why.
            log = self._log.since(start)
            said = re.findall(r"^(?!\$ |WARNING).+", log, re.MULTILINE)
            cause = _cause(str(error)) or _cause(log) or next(iter(said), str(error))
            raise self._failure(doing, cause, str(error)) from error

    def _start(self) -> None:
        _find_pyspark()
        options = self._options
        if options.engine_options and (
            SparkContext._gateway or "PYSPARK_GATEWAY_PORT" in os.environ
        ):
            raise UsageError("Spark is running already, so it is too late for --engine-options")
        if refusal := _refusal(options.master or ""):
            raise RunError(f"Spark failed to start: {refusal}")
        with self._reporting("to start"):
            self._spark = SparkContext._active_spark_context or self._new_context()
            # A session that is not ours may have it on.
            if self._spark.getConf().get("spark.speculation", "false").lower() == "true":
                raise UsageError("this Spark session has spark.speculation on; turn it off")
            self._ship()
            if not str(self._spark.master).startswith("local"):
                self._await_workers()
        self.workers = options.workers or self._spark.defaultParallelism

    def _launch_java(self) -> None:
        users = os.environ.get("PYSPARK_SUBMIT_ARGS", "pyspark-shell")
        words = f"{shlex.join(self._submit_words())} {users}"
        self._log.write(f"$ spark-submit {words}")
        os.environ["PYSPARK_SUBMIT_ARGS"] = words
        try:
            with self._log.path.open("ab") as log:
                gateway = launch_gateway(popen_kwargs={"stdout": log, "stderr": log})  # type: ignore[no-untyped-call]
        finally:
            os.environ["PYSPARK_SUBMIT_ARGS"] = users
        SparkContext._ensure_initialized(gateway=gateway)

    def _new_context(self) -> SparkContext:
        if not SparkContext._gateway:
            self._launch_java()
        conf = SparkConf().setAppName(self._title).setAll(list(_FIXED.items()))
        if self._options.master:
            conf.setMaster(self._options.master)
        conf.setIfMissing("spark.master", "local[*]").setIfMissing("spark.log.level", "WARN")
        if conf.get("spark.master", "").startswith("local"):
            conf.setIfMissing("spark.ui.enabled", "false")
            conf.setIfMissing("spark.driver.host", "127.0.0.1")
        spark = SparkContext(conf=conf)
        self._cleanup.callback(spark.stop)
        spark.pythonExec = (
            self._options.worker_python
            or conf.get("spark.pyspark.python")
            or os.environ.get("PYSPARK_PYTHON", sys.executable)
        )
        return spark

    def _ship(self) -> None:
        spark = self._spark
        local = re.fullmatch(r"local(\[.*\])?", str(spark.master)) is not None
        paths = self._code_in_place(local=local, python=spark.pythonExec)
        if not paths:
            # A session that serves several runs is sent each set of libraries once.
            bundled = repr(self._options.bundle_wheels and sorted(self._wheels))
            paths = [f"ppl-{zlib.crc32(bundled.encode())}"]
            # Spark reads it for as long as the session lives, and then removes this folder.
            archive = Path(spark._temp_dir, f"{paths[0]}.zip")
            if not archive.exists():
                write_zip(archive, list(self._code_to_send()))
                # Unlike addPyFile, this unpacks it, which native code and data files need.
                spark.addArchive(f"{archive.as_uri()}#{paths[0]}")
        spark._python_includes = list(dict.fromkeys([*(spark._python_includes or ()), *paths]))

    def _await_workers(self) -> None:
        """Until some have joined, Spark does not know how many tasks it can run."""
        with ThreadPoolExecutor(1) as thread:
            answer = thread.submit(self._spark.parallelize([0], 1).collect)
            try:
                if not wait([answer], _SILENT_SECONDS).done:
                    note = f"Spark has granted no worker yet. Its log is {self._log.path}"
                    print(f"ppl: {note}", file=sys.stderr)
                answer.result()
            finally:
                if not answer.done():
                    self._spark.stop()

    def on_workers[T](self, function: Callable[[], T]) -> list[T]:
        count = 2 * self._spark.defaultParallelism
        with self._reporting("to reach its workers"):
            return self._spark.parallelize(range(count), count).map(lambda _: function()).collect()

    def _submit(self, work: Work, tasks: Sequence[Task], width: int) -> Generator[Commit]:
        spark, shared = self._spark, work.share()
        merger: Any = _Arrivals()
        inbox = merger.inbox = queue.SimpleQueue[Any]()
        arrivals = spark.accumulator(list[Any](), merger)

        def run_task(task: Task) -> Commit | RunError:
            result = run_shared(shared, task)
            arrivals.add([result])
            return result

        def run_all() -> None:
            try:
                spark.setJobGroup(shared, work.name, interruptOnCancel=True)
                for result in spark.parallelize(tasks, width).map(run_task).collect():
                    inbox.put(result)
            finally:
                inbox.put(None)

        seen: set[int] = set()
        with ThreadPoolExecutor(1) as thread, self._reporting(f"in {work.name}"):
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
