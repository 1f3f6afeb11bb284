"""This process's one Java virtual machine, and a class loader for each set of jars."""

import contextlib
import functools
import importlib.util
import locale
import os
import shutil
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

lazy import jpype
lazy import jpype.config
lazy from jpype import JClass, JString

from ppl.runtime.errors import UsageError
from ppl.runtime.extras import install_command
lazy from ppl.runtime.java.files import when_run_ends
lazy from ppl.runtime.jvm import exits, interrupts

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
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
    # Or Java 25 warns about JPype and old jars. A Java that lacks these options ignores them.
    "--enable-native-access=ALL-UNNAMED",
    "--sun-misc-unsafe-memory-access=allow",
)
_starting = threading.Lock()


def missing() -> str | None:
    """What JVM mode lacks on this computer, if anything. Starts no JVM."""
    if importlib.util.find_spec("jpype") is None:
        return f"JPype is not installed ({install_command('jvm')})"
    try:
        find_library()
    except jpype.JVMNotFoundException, jpype.JVMNotSupportedException:
        return "Java was not found (install Java 25, or set JAVA_HOME)"
    return None


def find_library() -> str:
    """That of $JAVA_HOME, or else of the `java` on the PATH, where JPype does not look."""
    if not os.environ.get("JAVA_HOME") and (java := shutil.which("java")):
        for library in Path(java).resolve().parent.parent.glob("lib/server/libjvm.*"):
            if library.suffix in (".so", ".dylib"):
                return str(library)
    return str(jpype.getDefaultJVMPath())


def class_loader(jars: tuple[Path, ...]) -> Any:
    """The loader that all scripts with these jars share. Starts the machine if need be."""
    with _starting:
        _start()
        return _loader(jars)


@functools.cache
def version() -> int:
    """Such as 25. Needs a running machine."""
    return int(JClass("java.lang.Runtime").version().feature())


@functools.cache
def _loader(jars: tuple[Path, ...]) -> Any:
    urls = [JClass("java.io.File")(str(jar)).toURI().toURL() for jar in jars]
    return JClass("java.net.URLClassLoader")(urls)


@functools.cache
def _start() -> None:
    if lack := missing():
        raise UsageError(f"A script needs JVM mode, but {lack}")
    if jpype.isJVMStarted():
        raise UsageError("JVM mode must start Java itself, but JPype is already running here")
    library = find_library()
    with _utf8_locale():
        jpype.startJVM(*_OPTIONS, jvmpath=library, ignoreUnrecognized=True, interrupt=False)
    _open_every_package()
    system = JClass("java.lang.System")
    system.setOut(system.err)
    system.setIn(JClass("java.io.InputStream").nullInputStream())
    exits.forbid(library)
    interrupts.watch(library)

    # An orderly end would wait for every thread that a script left running. Run only the hooks,
    # which is what `deleteOnExit` needs.
    jpype.config.destroy_jvm = False
    run_hooks = JClass("java.lang.Shutdown").class_.getDeclaredMethod("shutdown")
    run_hooks.setAccessible(True)
    when_run_ends(lambda: run_hooks.invoke(None))


@contextlib.contextmanager
def _utf8_locale() -> Iterator[None]:
    """Java takes the encoding of file names from the environment, and sets the process's locale."""
    variable, current = os.environ.get("LC_ALL"), locale.setlocale(locale.LC_ALL)
    os.environ["LC_ALL"] = "C.UTF-8"
    try:
        yield
    finally:
        del os.environ["LC_ALL"]
        os.environ.update({} if variable is None else {"LC_ALL": variable})
        locale.setlocale(locale.LC_ALL, current)


def _open_every_package() -> None:
    """BeanShell predates modules. Once a script declares a class, it reaches into all it calls."""
    opener = JClass("java.lang.Module").class_.getDeclaredMethod(
        "implAddOpensToAllUnnamed", JString
    )
    opener.setAccessible(True)
    for module in JClass("java.lang.ModuleLayer").boot().modules():
        for package in module.getPackages().toArray():
            opener.invoke(module, package)
