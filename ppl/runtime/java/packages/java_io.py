"""java.io."""

from ppl.runtime.activities.base import Effect
from ppl.runtime.java import charsets, files, formatter, readers, streams, urls, writers
from ppl.runtime.java.files import File, FileNotFoundException
from ppl.runtime.java.readers import BufferedReader, Reader
from ppl.runtime.java.streams import ByteArrayOutputStream, InputStream, OutputStream
from ppl.runtime.java.table import Implementation, Member, define, define_exceptions
from ppl.runtime.java.throwables import IOException, UnsupportedEncodingException
from ppl.runtime.java.writers import Printer, Writer

READS, WRITES = Effect.READS, Effect.WRITES
CHARSET = "java.nio.charset.Charset"


def _by_path(implementation: Implementation, effect: Effect, rest: str = "") -> dict[str, Member]:
    accepts = charsets.accepts if rest == ", String" else None
    return {
        f"new({path}{rest})": Member(implementation, effect, accepts) for path in ("String", "File")
    }


define_exceptions(IOException, causes=True)
define_exceptions(UnsupportedEncodingException, FileNotFoundException, streams.EOFException)

define(
    "java.io.File",
    File,
    extends="Comparable",
    members={
        "static String separator": "'/'",
        "static char separatorChar": "'/'",
        "static String pathSeparator": "':'",
        "new(String)": File,
        "new(String?, String)": files.child,
        "new(File?, String)": files.child,
        "static File createTempFile(String, String?)": Member(files.create_temporary, WRITES),
        "static File createTempFile(String, String?, File?)": Member(
            files.create_temporary, WRITES
        ),
        "String getName()": File.name,
        "String getPath()": "{0}.path",
        "String? getParent()": File.parent,
        "File? getParentFile()": File.parent_file,
        "boolean isAbsolute()": File.is_absolute,
        "boolean isHidden()": File.is_hidden,
        "String getAbsolutePath()": Member(File.absolute_path, READS),
        "File getAbsoluteFile()": Member(File.absolute_file, READS),
        "String getCanonicalPath()": Member(File.canonical_path, READS),
        "File getCanonicalFile()": Member(File.canonical_file, READS),
        "java.nio.file.Path toPath()": File.to_path,
        "java.net.URI toURI()": Member(urls.file_uri, READS),
        "boolean exists()": Member(File.exists, READS),
        "boolean isFile()": Member(File.is_file, READS),
        "boolean isDirectory()": Member(File.is_directory, READS),
        "boolean canRead()": Member(File.can_read, READS),
        "boolean canWrite()": Member(File.can_write, READS),
        "long length()": Member(File.length, READS),
        "long lastModified()": Member(File.last_modified, READS),
        "String[]? list()": Member(File.names, READS),
        "File[]? listFiles()": Member(File.files, READS),
        "boolean createNewFile()": Member(File.create, WRITES),
        "boolean mkdir()": Member(File.mkdir, WRITES),
        "boolean mkdirs()": Member(File.mkdirs, WRITES),
        "boolean delete()": Member(File.delete, WRITES),
        "void deleteOnExit()": Member(File.delete_on_exit, WRITES),
        "boolean renameTo(File)": Member(File.rename_to, WRITES),
    },
)

define(
    "java.io.InputStream",
    InputStream,
    members={
        "int read()": InputStream.read,
        "int read(byte[])": InputStream.read_into,
        "int read(byte[], int, int)": InputStream.read_into,
        "byte[] readAllBytes()": InputStream.read_all,
        "int available()": InputStream.available,
        "void close()": InputStream.close,
    },
)
define(
    "java.io.ByteArrayInputStream",
    streams.ByteArrayInputStream,
    extends="InputStream",
    members={
        "new(byte[])": streams.ByteArrayInputStream,
    },
)
define(
    "java.io.FileInputStream",
    streams.FileInputStream,
    extends="InputStream",
    members=_by_path(streams.FileInputStream, READS),
)
define(
    "java.io.BufferedInputStream",
    streams.BufferedInputStream,
    extends="InputStream",
    members={
        "new(InputStream)": streams.BufferedInputStream,
        "new(InputStream, int)": streams.BufferedInputStream,
    },
)

define(
    "java.io.DataInputStream",
    streams.DataInputStream,
    extends="InputStream",
    members={
        "new(InputStream)": streams.DataInputStream,
        "void readFully(byte[])": streams.DataInputStream.read_fully,
    },
)

define(
    "java.io.OutputStream",
    OutputStream,
    members={
        "void write(int)": OutputStream.write_byte,
        "void write(byte[])": OutputStream.write,
        "void write(byte[], int, int)": OutputStream.write,
        "void flush()": OutputStream.flush,
        "void close()": OutputStream.close,
    },
)
define(
    "java.io.ByteArrayOutputStream",
    ByteArrayOutputStream,
    extends="OutputStream",
    members={
        "new()": ByteArrayOutputStream,
        "new(int)": ByteArrayOutputStream,
        "byte[] toByteArray()": "{0}.data.copy()",
        "String toString(String)": Member(ByteArrayOutputStream.decoded, accepts=charsets.accepts),
        "int size()": "len({0}.data)",
        "void reset()": "{0}.data.clear()",
        "void writeTo(OutputStream)": ByteArrayOutputStream.write_to,
    },
)
define(
    "java.io.FileOutputStream",
    streams.FileOutputStream,
    extends="OutputStream",
    members={
        **_by_path(streams.FileOutputStream, WRITES),
        **_by_path(streams.FileOutputStream, WRITES, ", boolean"),
    },
)
define(
    "java.io.BufferedOutputStream",
    streams.BufferedOutputStream,
    extends="OutputStream",
    members={
        "new(OutputStream)": streams.BufferedOutputStream,
        "new(OutputStream, int)": streams.BufferedOutputStream,
    },
)

define(
    "java.io.Reader",
    Reader,
    members={
        "int read()": Reader.read,
        "int read(char[])": Reader.read_into,
        "int read(char[], int, int)": Reader.read_into,
        "boolean ready()": Reader.ready,
        "void close()": Reader.close,
    },
)
define(
    "java.io.StringReader",
    readers.StringReader,
    extends="Reader",
    members={
        "new(String)": readers.StringReader,
    },
)
define(
    "java.io.InputStreamReader",
    readers.InputStreamReader,
    extends="Reader",
    members={
        "new(InputStream)": readers.InputStreamReader,
        "new(InputStream, String)": Member(readers.InputStreamReader, accepts=charsets.accepts),
        f"new(InputStream, {CHARSET})": readers.InputStreamReader,
    },
)
define(
    "java.io.FileReader",
    readers.FileReader,
    extends="InputStreamReader",
    members=_by_path(readers.FileReader, READS),
)
define(
    "java.io.BufferedReader",
    BufferedReader,
    extends="Reader",
    members={
        "new(Reader)": BufferedReader,
        "new(Reader, int)": BufferedReader,
        "String? readLine()": BufferedReader.read_line,
    },
)

define(
    "java.io.Writer",
    Writer,
    members={
        "void write(String)": Writer.put,
        "void write(int)": Writer.write_unit,
        "void write(char[])": Writer.write,
        "void write(String, int, int)": Writer.write,
        "void write(char[], int, int)": Writer.write,
        "This append(CharSequence?)": Writer.append,
        "This append(char)": Writer.append,
        "void flush()": Writer.flush,
        "void close()": Writer.close,
    },
)
define(
    "java.io.StringWriter",
    writers.StringWriter,
    extends="Writer",
    members={
        "new()": writers.StringWriter,
        "StringBuffer getBuffer()": "{0}.buffer",
        "void write(String?)": Writer.append,
    },
)
define(
    "java.io.OutputStreamWriter",
    writers.OutputStreamWriter,
    extends="Writer",
    members={
        "new(OutputStream)": writers.OutputStreamWriter,
        "new(OutputStream, String)": Member(writers.OutputStreamWriter, accepts=charsets.accepts),
        f"new(OutputStream, {CHARSET})": writers.OutputStreamWriter,
    },
)
define(
    "java.io.FileWriter",
    writers.FileWriter,
    extends="OutputStreamWriter",
    members={
        **_by_path(writers.FileWriter, WRITES),
        **_by_path(writers.FileWriter, WRITES, ", boolean"),
    },
)
define(
    "java.io.BufferedWriter",
    writers.BufferedWriter,
    extends="Writer",
    members={
        "new(Writer)": writers.BufferedWriter,
        "new(Writer, int)": writers.BufferedWriter,
        "void newLine()": writers.BufferedWriter.new_line,
    },
)

define(
    "java.io.DataOutputStream",
    streams.DataOutputStream,
    extends="OutputStream",
    members={
        "new(OutputStream)": streams.DataOutputStream,
        "void writeBytes(String)": streams.DataOutputStream.write_low_bytes,
    },
)

_PRINTED = ("boolean", "char", "int", "long", "double", "char[]", "String?", "Object")
_PRINTS: dict[str, Implementation | Member] = {
    "This printf(String, Object[])": Member(Printer.printf, accepts=formatter.accepts),
    **{f"void print({kind})": Printer.print for kind in ("String?", *_PRINTED)},
    **{f"void println({kind})": Printer.println for kind in ("", *_PRINTED)},
    "void print(float)": Printer.print_float,
    "void println(float)": Printer.println_float,
}
define(
    "java.io.PrintWriter",
    writers.PrintWriter,
    extends="Writer",
    members={
        **{
            f"new({target}{flushes})": writers.PrintWriter
            for target in ("Writer", "OutputStream")
            for flushes in ("", ", boolean")
        },
        **_by_path(writers.file_print_writer, WRITES),
        **_by_path(writers.file_print_writer, WRITES, ", String"),
        **_PRINTS,
    },
)
define(
    "java.io.PrintStream",
    writers.PrintStream,
    extends="OutputStream",
    members={
        "new(OutputStream)": writers.PrintStream,
        **_by_path(writers.file_print_stream, WRITES),
        **_PRINTS,
    },
)
