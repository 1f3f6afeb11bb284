"""java.nio.file. Most of it takes variable arguments, which BeanShell cannot pass."""

from ppl.runtime.activities.base import Effect
from ppl.runtime.java import files
from ppl.runtime.java.table import Member, define

define("java.nio.file.NoSuchFileException", files.NoSuchFileException, extends="IOException")
define(
    "java.nio.file.Path",
    files.Path,
    extends="Comparable Iterable",
    members={"File toFile()": "{0}.file"},
)
define(
    "java.nio.file.Files",
    members={
        "static byte[] readAllBytes(Path)": Member("{0}.read_bytes()", Effect.READS),
    },
)
