"""Hadoop and Pig, from their jars on Maven Central.

Their start scripts are not published there, so `hadoop` and `pig` here only start the main classes.
"""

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
# For $HADOOP_OPTS. It suits short jobs, and would slow down long ones.
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def install() -> None:
    if HOME.is_dir():
        return
    new = HOME.with_name(f"{HOME.name}.{os.getpid()}")
    lib = new / "lib"
    copy = ["dependency:copy-dependencies", "-DincludeScope=runtime", f"-DoutputDirectory={lib}"]
    maven = ["mvn", "--batch-mode", "--quiet", "--file", str(_HERE / "pom.xml")]
    subprocess.run([*maven, *copy, "package", f"-Dlib={lib}"], check=True, stdout=2)
    for folder, name in [("bin", "hadoop"), ("bin", "pig"), ("etc", "log4j.properties")]:
        (new / folder).mkdir(exist_ok=True)
        shutil.copy(_HERE / name, new / folder)
    # The jars lack HDFS's status pages. WebHDFS needs only their folders.
    for name in ("hdfs", "datanode"):
        (new / "etc" / "webapps" / name).mkdir(parents=True)
    try:
        new.rename(HOME)
    except OSError:
        # Another process was quicker.
        shutil.rmtree(new)


def environment() -> dict[str, str]:
    """What a user with this installation has set."""
    if not HOME.is_dir():
        raise FileNotFoundError("Hadoop and Pig are not installed: python -m tools.cluster install")
    return {"HADOOP_HOME": str(HOME), "PIG_HOME": str(HOME)}
