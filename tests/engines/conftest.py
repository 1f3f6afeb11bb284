import os
import socket
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.engines.running import PROGRAMS, start
from tools.cluster import installation


@pytest.fixture(autouse=True)
def no_hadoop_of_the_users(monkeypatch):
    for name in ("HADOOP_HOME", "HADOOP_CONF_DIR", "PIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", PROGRAMS)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("HADOOP_OPTS", installation.QUICK_START)


@pytest.fixture(scope="session")
def spark():
    """One real Spark context, which the engine takes up instead of starting its own."""
    from pyspark import SparkConf, SparkContext

    # Two attempts at each task, as on a cluster.
    conf = SparkConf().setMaster("local[2,2]").setAppName("tests").setExecutorEnv("PATH", PROGRAMS)
    conf.setAll([("spark.ui.enabled", "false"), ("spark.driver.host", "127.0.0.1")])
    conf.set("spark.ui.showConsoleProgress", "false")
    with SparkContext(conf=conf) as context:
        context.pythonExec = sys.executable
        yield context


@pytest.fixture
def pig(monkeypatch):
    installation.install()
    monkeypatch.setenv("PIG_HOME", str(installation.HOME))


@pytest.fixture
def engine(request):
    """The name of a real engine, which is ready to run on this computer."""
    if request.param in ("spark", "pig"):
        request.getfixturevalue(request.param)
    return request.param


@pytest.fixture(scope="session")
def bare_python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bare")
    venv.create(folder, symlinks=True)
    return folder / "bin" / "python"


@pytest.fixture(scope="session")
def other_python(tmp_path_factory):
    """It has every library but ppl."""
    folder = tmp_path_factory.mktemp("python")
    venv.create(folder, symlinks=True)
    (libraries,) = folder.glob("lib/*/site-packages")
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "ppl" not in entry.name:
            (libraries / entry.name).symlink_to(entry)
    assert start(folder, folder / "bin" / "python", "-c", "import ppl").returncode
    return folder / "bin" / "python"


@pytest.fixture
def without_ppl(other_python, monkeypatch):
    for name in list(os.environ):
        if name.startswith("PYSPARK") or name in ("PYTHONPATH", "SPARK_HOME"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", f"{other_python.parent}{os.pathsep}{PROGRAMS}")


@pytest.fixture
def closed_port():
    """It is ours, and nothing listens there."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
