"""Hadoop and Pig, from their jars on Maven Central.

Their start scripts are not published there, so `hadoop` and `pig` here only start the main classes.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
from pathlib import Path

_HERE = Path(__file__).parent
_SOURCES = [_HERE / name for name in ("pom.xml", "hadoop", "pig", "log4j.properties")]
_VERSION = hashlib.sha256(b"".join(map(Path.read_bytes, _SOURCES))).hexdigest()[:8]
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")

HOME = _CACHE / "ppl" / f"test-cluster-{_VERSION}"


def install() -> None:
    if HOME.is_dir():
        return
    new = HOME.with_name(f"{HOME.name}.{os.getpid()}")
    copy = ["dependency:copy-dependencies", "-DincludeScope=runtime"]
    maven = ["mvn", "--batch-mode", "--quiet", "--file", str(_HERE / "pom.xml")]
    subprocess.run([*maven, *copy, f"-DoutputDirectory={new / 'lib'}"], check=True)
    for folder, name in [("bin", "hadoop"), ("bin", "pig"), ("etc", "log4j.properties")]:
        (new / folder).mkdir(exist_ok=True)
        shutil.copy(_HERE / name, new / folder)
    # The jars lack HDFS's status pages. WebHDFS needs only their folders.
    for name in ("hdfs", "datanode"):
        (new / "etc" / "webapps" / name).mkdir(parents=True)
    new.rename(HOME)


def environment() -> dict[str, str]:
    """What a user with this installation has set."""
    if not HOME.is_dir():
        raise FileNotFoundError("Hadoop and Pig are not installed: python -m tools.cluster install")
    return {"HADOOP_HOME": str(HOME), "PIG_HOME": str(HOME)}
