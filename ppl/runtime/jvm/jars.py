"""Finds the jar files that scripts need: in the user's folders, or else in a Maven repository."""

import fcntl
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

lazy from lxml import etree

from ppl.runtime.errors import UsageError
from ppl.runtime.extras import install_command

# Taverna 2's version. In 2.0b6 a variable first assigned inside a block is lost when the block
# ends, so scripts no longer give the results that Taverna recorded.
BEANSHELL = "org.beanshell:bsh:2.0b4"

# Taverna's own libraries were on every script's class path, so scripts do not declare them.
_AMBIENT = {
    "org.dom4j": ("dom4j:dom4j:1.6.1", "jaxen:jaxen:1.1.6"),
    "org.jaxen": ("jaxen:jaxen:1.1.6",),
    "org.jdom": ("org.jdom:jdom:1.1.3", "jaxen:jaxen:1.1.6"),
    "org.apache.commons.codec": ("commons-codec:commons-codec:1.6",),
    "org.apache.commons.httpclient": ("commons-httpclient:commons-httpclient:3.1",),
    "org.apache.commons.io": ("commons-io:commons-io:2.4",),
    "org.apache.commons.lang": ("commons-lang:commons-lang:2.6",),
    "org.apache.log4j": ("log4j:log4j:1.2.17",),
    "org.apache.xerces": ("xerces:xercesImpl:2.12.2",),
    "org.apache.xml.serialize": ("xerces:xercesImpl:2.12.2",),
}

_COORDINATES = re.compile(r"(\w[\w.-]*):(\w[\w.-]*):(\w[\w.+-]*)", re.ASCII)
_POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>ppl</groupId><artifactId>script</artifactId><version>1</version>
<dependencies><dependency>
<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>
</dependency></dependencies></project>"""


def needed_by(script: str, declared: Sequence[str]) -> tuple[str, ...]:
    """BeanShell, the jars that a script declares, and those of Taverna's that it names."""
    chosen = {jar.rpartition(":")[0] for jar in declared}
    ambient = (
        jar
        for package, jars in _AMBIENT.items()
        if f"{package}." in script
        for jar in jars
        if jar.rpartition(":")[0] not in chosen
    )
    return tuple(dict.fromkeys((BEANSHELL, *declared, *ambient)))


def resolve(
    jars: Iterable[str], folders: Sequence[Path] = (), *, download: bool = True
) -> tuple[Path, ...]:
    """The class path for `jars`, which are Maven coordinates or the names of local files.

    Every jar in `folders` is on it, and one that is found there is taken to have its dependencies
    beside it. So a folder that holds an earlier result gives the same class path, offline.
    Without `download`, an artifact that was never downloaded is left out.
    """
    # The first jar that has a class wins, and a workflow's own should.
    wanted = sorted(set(jars), key=lambda jar: (jar != BEANSHELL, ":" in jar, jar))
    if not wanted:
        return ()
    files = {path.name: path for folder in reversed(folders) for path in _jars_in(folder)}
    given = frozenset(files)
    named = []
    for jar in wanted:
        names = _file_names(jar)
        if given.isdisjoint(names):
            offline = not download and _COORDINATES.fullmatch(jar)
            files = {path.name: path for path in (_kept if offline else _download)(jar)} | files
        named += [name for name in names if name in files][:1]
    return tuple(files[name] for name in dict.fromkeys(named + sorted(files)))


def absent(jars: Iterable[str], class_path: Iterable[Path]) -> list[str]:
    names = {path.name for path in class_path}
    return [jar for jar in jars if names.isdisjoint(_file_names(jar))]


def unobtainable(jars: Iterable[str], folders: Sequence[Path]) -> list[str]:
    """The local jars that are in none of the folders. Nothing could download them."""
    local = [jar for jar in jars if not _COORDINATES.fullmatch(jar)]
    return absent(local, (path for folder in folders for path in _jars_in(folder)))


def _jars_in(place: Path) -> list[Path]:
    if not place.exists():
        raise UsageError(f"There is no jar file or folder of jars at {place}")
    place = place.absolute()
    return list(place.glob("*.jar")) if place.is_dir() else [place]


def _file_names(jar: str) -> tuple[str, ...]:
    if found := _COORDINATES.fullmatch(jar):
        _, artifact, version = found.groups()
        return f"{artifact}-{version}.jar", f"{artifact}.jar"
    return (Path(jar).name,)


def _listing(jar: str) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "ppl" / "jars" / f"{jar}.classpath"


def _kept(jar: str) -> list[Path]:
    """What an earlier download gave, if it is all still there."""
    lines = _listing(jar).read_text(encoding="utf-8").splitlines() if _listing(jar).exists() else []
    paths = [Path(line) for line in lines]
    return paths if all(path.is_file() for path in paths) else []


def _download(jar: str) -> list[Path]:
    """An artifact and its dependencies. The answer is kept, because Maven takes seconds."""
    found = _COORDINATES.fullmatch(jar)
    if not found:
        raise UsageError(
            f"A script needs {jar}, which its author kept in Taverna's lib folder. "
            "Put it in a folder and give that with --jars."
        )
    cache = _listing(jar).parent
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with _listing(jar).open("a", encoding="utf-8") as listing:
            fcntl.flock(listing, fcntl.LOCK_EX)
            if not (paths := _kept(jar)):
                paths = _ask_maven(found) if shutil.which("mvn") else _ask_jgo(jar, cache)
                listing.truncate(0)
                listing.writelines(f"{path}\n" for path in paths)
    except (OSError, RuntimeError, ValueError) as error:
        raise UsageError(
            f"A script needs {jar}, which could not be obtained: {error}\nOr put "
            f"{_file_names(jar)[0]} and its dependencies in a folder and give that with --jars."
        ) from error
    return paths


def _ask_maven(coordinates: re.Match[str]) -> list[Path]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(_POM.format(*coordinates.groups()), encoding="utf-8")
        listing = Path(folder, "classpath")
        command = ["mvn", "--batch-mode", "--quiet", "dependency:build-classpath"]
        done = subprocess.run(
            [*command, "-DincludeScope=runtime", f"-Dmdep.outputFile={listing}"],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            reason = re.search(r"\[ERROR\] (.+)", done.stdout)
            raise RuntimeError(reason[1] if reason else done.stderr.strip())
        return [Path(path) for path in listing.read_text(encoding="utf-8").split(os.pathsep)]


def _ask_jgo(jar: str, cache: Path) -> list[Path]:
    # jgo does not read Maven's settings, and would go past the user's mirror.
    settings = Path.home() / ".m2" / "settings.xml"
    if settings.is_file() and etree.parse(settings).find(".//{*}mirror") is not None:
        raise RuntimeError(f"{settings} names a mirror. Install Maven (mvn) to use it.")
    try:
        from jgo.maven import MavenContext
    except ImportError:
        raise RuntimeError(f"install Maven (mvn), or run: {install_command('jvm')}") from None
    context = MavenContext(repo_cache=cache / "repository")
    direct, transitive = context.resolver.resolve([context.create_dependency(jar)])
    return [dependency.artifact.resolve() for dependency in direct + transitive]
