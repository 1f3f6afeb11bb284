"""Runs a Python program in a Spark session that has started, and notes how long it took.

python -m tools.benchmark.warm_spark REPORT (SCRIPT | -m MODULE) ARGUMENT...
"""

import json
import os
import runpy
import sys
import time
from pathlib import Path

from pyspark.sql import SparkSession


def main(report: str, *words: str) -> None:
    os.environ["PYSPARK_PYTHON"] = sys.executable
    builder = SparkSession.builder.master("local[*]").config("spark.ui.enabled", "false")
    with builder.config("spark.driver.host", "127.0.0.1").getOrCreate() as session:
        # Starts the Python workers and Spark SQL, for whichever the program uses.
        session.sparkContext.parallelize(range(64)).map(str).count()
        session.range(64).selectExpr("sum(id)").collect()
        is_module = words[0] == "-m"
        sys.argv = list(words[is_module:])
        started = time.perf_counter()
        try:
            (runpy.run_module if is_module else runpy.run_path)(sys.argv[0], run_name="__main__")
        finally:
            Path(report).write_text(json.dumps(time.perf_counter() - started))


if __name__ == "__main__":
    main(*sys.argv[1:])
