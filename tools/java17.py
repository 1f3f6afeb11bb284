"""Compiled scripts behave as on Java 17, so that is the Java to compare them with."""

import os
from pathlib import Path
from unittest.mock import patch

from ppl.runtime.jvm import machine


def use_in_this_process() -> None:
    """Other processes keep the default Java. $JAVA17_HOME names one that is not Debian's."""
    debian = next(Path("/usr/lib/jvm").glob("java-17-openjdk-*"), None)
    home = os.environ.get("JAVA17_HOME") or debian
    if not home:
        raise FileNotFoundError("Java 17 was not found. Install it, and set JAVA17_HOME.")
    with patch.dict(os.environ, JAVA_HOME=str(home)):
        library = machine.find_library()
    machine.find_library = lambda: library
