"""java.nio.charset."""

from ppl.runtime.java import charsets
from ppl.runtime.java.table import Member, define

define(
    "java.nio.charset.Charset",
    charsets.Charset,
    extends="Comparable",
    members={
        "static Charset forName(String)": Member(charsets.named, accepts=charsets.accepts),
        "String name()": "str({0})",
    },
)
define(
    "java.nio.charset.StandardCharsets",
    members={
        f"static Charset {name}": charsets.Charset[name]
        for name in ("UTF_8", "US_ASCII", "ISO_8859_1", "UTF_16", "UTF_16BE", "UTF_16LE")
    },
)
