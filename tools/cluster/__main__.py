"""Installs Hadoop and Pig (with Maven and Java 25), or runs a cluster until Ctrl-C."""

import argparse
import shlex
import signal
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from tools.cluster import installation, standalone, yarn


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.cluster", description=__doc__)
    parser.add_argument("action", choices=("install", "hadoop", "spark"))
    action = parser.parse_args().action
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as cleanup:
        if action != "spark":
            installation.install()
        if action == "install":
            return
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="ppl-cluster-")))
        if action == "spark":
            variables = {"MASTER": cleanup.enter_context(standalone.start(folder)).master}
        else:
            hadoop = cleanup.enter_context(yarn.start(folder))
            variables = {**hadoop.environment, "HDFS": hadoop.hdfs}
        for name, value in variables.items():
            print(f"export {name}={shlex.quote(value)}")
        print(f"# Ready. The logs are in {folder}.", flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
