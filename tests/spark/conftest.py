import os
import sys

import pytest


@pytest.fixture(scope="session")
def spark():
    """One real Spark context, which the engine takes up instead of starting its own."""
    from pyspark import SparkConf, SparkContext

    os.environ["PYSPARK_PYTHON"] = sys.executable
    settings = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1"}
    # Two attempts at each task, as on a cluster.
    with SparkContext("local[2,2]", "tests", conf=SparkConf().setAll(settings.items())) as context:
        yield context
