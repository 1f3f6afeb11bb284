"""IOUtils and FileUtils, as in commons-io 2.4."""

from contextlib import suppress

from ppl.runtime.java import charsets
from ppl.runtime.java.files import File, FileNotFoundException
from ppl.runtime.java.readers import InputStreamReader, Reader
from ppl.runtime.java.streams import FileOutputStream, InputStream, OutputStream
from ppl.runtime.java.throwables import IOException
from ppl.runtime.java.writers import Writer


def copy_large(source: InputStream, target: OutputStream) -> int:
    return source.pour(target.put)


def copy(source: InputStream, target: OutputStream) -> int:
    count = copy_large(source, target)
    return count if count < 2**31 else -1


def stream_text(source: InputStream, charset: str = "UTF-8") -> str:
    return InputStreamReader(source, charset).read_rest()


def close_quietly(resource: InputStream | OutputStream | Reader | Writer | None) -> None:
    if resource:
        with suppress(IOException):
            resource.close()


def file_bytes(file: File) -> bytearray:
    if not file.exists():
        raise FileNotFoundException(f"File '{file}' does not exist")
    if file.is_directory():
        raise IOException(f"File '{file}' exists but is a directory")
    if not file.can_read():
        raise IOException(f"File '{file}' cannot be read")
    return bytearray(file.content())


def file_text(file: File, charset: str = "UTF-8") -> str:
    return charsets.decode(file_bytes(file), charset)


def write_bytes(file: File, data: bytearray) -> None:
    if file.is_directory():
        raise IOException(f"File '{file}' exists but is a directory")
    if file.exists() and not file.can_write():
        raise IOException(f"File '{file}' cannot be written to")
    if (folder := file.parent_file()) and not folder.mkdirs() and not folder.is_directory():
        raise IOException(f"Directory '{folder}' could not be created")
    target = FileOutputStream(file)
    target.put(data)
    target.close()


def write_text(file: File, text: str | None, charset: str = "UTF-8") -> None:
    write_bytes(file, charsets.encode(text or "", charset))
