"""org.apache.commons.io."""

from ppl.runtime.activities.base import Effect
from ppl.runtime.java import charsets, commons_io
from ppl.runtime.java.table import Member, define

READS, WRITES = Effect.READS, Effect.WRITES

define(
    "org.apache.commons.io.IOUtils",
    members={
        "static int copy(InputStream, OutputStream)": commons_io.copy,
        "static long copyLarge(InputStream, OutputStream)": commons_io.copy_large,
        "static byte[] toByteArray(InputStream)": "{0}.read_all()",
        "static String toString(Reader)": "{0}.read_rest()",
        "static String toString(InputStream)": commons_io.stream_text,
        "static String toString(InputStream, String)": Member(
            commons_io.stream_text, accepts=charsets.accepts
        ),
        **{
            f"static void closeQuietly({kind}?)": commons_io.close_quietly
            for kind in ("InputStream", "OutputStream", "Reader", "Writer")
        },
    },
)
define(
    "org.apache.commons.io.FileUtils",
    members={
        "static byte[] readFileToByteArray(File)": Member(commons_io.file_bytes, READS),
        "static String readFileToString(File)": Member(commons_io.file_text, READS),
        "static String readFileToString(File, String)": Member(
            commons_io.file_text, READS, charsets.accepts
        ),
        "static void writeByteArrayToFile(File, byte[])": Member(commons_io.write_bytes, WRITES),
        "static void writeStringToFile(File, String?)": Member(commons_io.write_text, WRITES),
        "static void writeStringToFile(File, String?, String)": Member(
            commons_io.write_text, WRITES, charsets.accepts
        ),
    },
)
