"""This process's one Java virtual machine, and a class loader for each set of jars."""

from __future__ import annotations

import functools
import importlib.util
import threading
from pathlib import Path
from typing import Any

from ppl.runtime.errors import UsageError

# A script that declares a class makes BeanShell reach into whatever it calls.
_OPENED = "lang io math net nio nio.charset nio.file text util util.regex util.zip"
_OPTIONS = (
    "-Dfile.encoding=UTF-8",
    "-Duser.language=en",
    "-Duser.country=US",
    "-Duser.timezone=UTC",
    "-Djava.awt.headless=true",
    "-Xrs",  # signals stay Python's
    "-Xlog:disable",  # Java's own warnings would go to standard output
    "-XX:+DisplayVMOutputToStderr",
    "-XX:+UseSerialGC",  # every worker process has a machine, and one core
    "-XX:-OmitStackTraceInFastThrow",  # or exceptions lose their messages once code is hot
    *(f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in _OPENED.split()),
)
_starting = threading.Lock()


def missing() -> str | None:
    """What JVM mode lacks on this computer, if anything. Starts no JVM."""
    if importlib.util.find_spec("jpype") is None:
        return "JPype is not installed (pip install 'ppl-translator[jvm]')"
    import jpype

    try:
        jpype.getDefaultJVMPath()
    except (jpype.JVMNotFoundException, jpype.JVMNotSupportedException):
        return "Java was not found (install Java 17, or set JAVA_HOME)"
    return None


def class_loader(jars: tuple[Path, ...]) -> Any:
    """The loader that all scripts with these jars share. Starts the machine if need be."""
    with _starting:
        _start()
        return _loader(jars)


@functools.cache
def _loader(jars: tuple[Path, ...]) -> Any:
    from jpype import JClass

    urls = [JClass("java.io.File")(str(jar)).toURI().toURL() for jar in jars]
    return JClass("java.net.URLClassLoader")(urls)


@functools.cache
def _start() -> None:
    if lack := missing():
        raise UsageError(f"A script needs JVM mode, but {lack}")
    import jpype
    import jpype.config

    from ppl.runtime.java.files import when_run_ends
    from ppl.runtime.jvm import exits

    if jpype.isJVMStarted():
        raise UsageError("JVM mode must start Java itself, but JPype is already running here")
    library = jpype.getDefaultJVMPath()
    jpype.startJVM(*_OPTIONS, jvmpath=library, interrupt=False)
    system = jpype.JClass("java.lang.System")
    system.setOut(system.err)
    system.setIn(jpype.JClass("java.io.InputStream").nullInputStream())
    exits.forbid(library)

    # An orderly end would wait for every thread that a script left running. Run only the hooks,
    # which is what `deleteOnExit` needs.
    jpype.config.destroy_jvm = False
    run_hooks = jpype.JClass("java.lang.Shutdown").class_.getDeclaredMethod("shutdown")
    run_hooks.setAccessible(True)
    when_run_ends(lambda: run_hooks.invoke(None))
