"""The byte streams of java.io."""

from collections.abc import Callable, Sized

from ppl.runtime.java import charsets
from ppl.runtime.java.failures import Unsupported
from ppl.runtime.java.files import File, file_of
from ppl.runtime.java.throwables import IllegalArgumentException, IOException

BUFFER_SIZE = 8192


class EOFException(IOException, package="java.io"): ...


def span(array: Sized, offset: int, length: int | None) -> slice:
    """The part of an array that a read or a write uses."""
    length = len(array) if length is None else length
    if offset < 0 or length < 0 or offset + length > len(array):
        raise Unsupported("a range outside the array")  # every class throws something else
    return slice(offset, offset + length)


def checked_size(size: int) -> int:
    if size <= 0:
        raise IllegalArgumentException("Buffer size <= 0")
    return size


class InputStream:
    def take(self, limit: int) -> bytes:
        """Up to `limit` bytes, and none only at the end."""
        raise NotImplementedError

    def available(self) -> int:
        raise Unsupported("available() on a network stream")

    def close(self) -> None:
        pass

    def read(self) -> int:
        data = self.take(1)
        return data[0] if data else -1

    def read_into(self, array: bytearray, offset: int = 0, length: int | None = None) -> int:
        part = span(array, offset, length)
        if part.start == part.stop:
            return 0
        data = self.take(part.stop - offset)
        array[offset : offset + len(data)] = data
        return len(data) or -1

    def read_all(self) -> bytearray:
        everything = bytearray()
        self.pour(everything.extend)
        return everything

    def pour(self, sink: Callable[[bytes], object]) -> int:
        total = 0
        while data := self.take(1 << 18):
            sink(data)
            total += len(data)
        return total


class ByteArrayInputStream(InputStream):
    def __init__(self, array: bytearray) -> None:
        self._array = array
        self._position = 0

    def take(self, limit: int) -> bytes:
        data = bytes(self._array[self._position : self._position + limit])
        self._position += len(data)
        return data

    def read_into(self, array: bytearray, offset: int = 0, length: int | None = None) -> int:
        return super().read_into(array, offset, length) or (0 if self.available() else -1)

    def available(self) -> int:
        return len(self._array) - self._position


class FileInputStream(InputStream):
    def __init__(self, file: File | str) -> None:
        self._file = file_of(file).open("r")

    def take(self, limit: int) -> bytes:
        try:
            return self._file.read(limit)
        except (OSError, ValueError) as error:
            raise _failure(error) from None

    def available(self) -> int:
        try:
            position = self._file.tell()
            size = self._file.seek(0, 2)
            self._file.seek(position)
        except (OSError, ValueError) as error:
            raise _failure(error) from None
        return max(0, min(size - position, 2**31 - 1))

    def close(self) -> None:
        self._file.close()


class BufferedInputStream(InputStream):
    def __init__(self, source: InputStream, size: int = BUFFER_SIZE) -> None:
        self._source: InputStream | None = source
        self._size = checked_size(size)
        self._buffer = bytearray()

    def take(self, limit: int) -> bytes:
        source = self._open()
        if (lacking := limit - len(self._buffer)) > 0:
            self._buffer += source.take(max(lacking, self._size))
        data = bytes(self._buffer[:limit])
        del self._buffer[:limit]
        return data

    def available(self) -> int:
        return min(self._open().available() + len(self._buffer), 2**31 - 1)

    def close(self) -> None:
        source, self._source = self._source, None
        if source:
            source.close()

    def _open(self) -> InputStream:
        if self._source is None:
            raise IOException("Stream closed")
        return self._source


class DataInputStream(InputStream):
    def __init__(self, source: InputStream) -> None:
        self._source = source

    def take(self, limit: int) -> bytes:
        return self._source.take(limit)

    def read_into(self, array: bytearray, offset: int = 0, length: int | None = None) -> int:
        return self._source.read_into(array, offset, length)

    def read_fully(self, array: bytearray) -> None:
        done = 0
        while done < len(array):
            if (count := self.read_into(array, done, len(array) - done)) < 0:
                raise EOFException
            done += count

    def available(self) -> int:
        return self._source.available()

    def close(self) -> None:
        self._source.close()


class OutputStream:
    def put(self, data: bytes | bytearray) -> None:
        raise NotImplementedError

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass

    def write_byte(self, value: int) -> None:
        self.put(bytes([value & 0xFF]))

    def write(self, array: bytearray, offset: int = 0, length: int | None = None) -> None:
        self.put(array[span(array, offset, length)])


class ByteArrayOutputStream(OutputStream):
    def __init__(self, size: int = 0) -> None:
        if size < 0:
            raise IllegalArgumentException(f"Negative initial size: {size}")
        self.data = bytearray()

    def __str__(self) -> str:
        return self.decoded(charsets.UTF_8)

    def decoded(self, charset: str | charsets.Charset) -> str:
        return charsets.decode(self.data, charset)

    def put(self, data: bytes | bytearray) -> None:
        self.data += data

    def write_to(self, target: OutputStream) -> None:
        target.put(bytes(self.data))


class FileOutputStream(OutputStream):
    def __init__(self, file: File | str, append: bool = False) -> None:
        self._file = file_of(file).open("a" if append else "w")

    def put(self, data: bytes | bytearray) -> None:
        try:
            while data:
                data = data[self._file.write(data) :]
        except (OSError, ValueError) as error:
            raise _failure(error) from None

    def close(self) -> None:
        self._file.close()


class BufferedOutputStream(OutputStream):
    """As in Java, what is never flushed is never written."""

    def __init__(self, target: OutputStream, size: int = BUFFER_SIZE) -> None:
        self._target = target
        self._size = checked_size(size)
        self._buffer = bytearray()
        self._closed = False

    def put(self, data: bytes | bytearray) -> None:
        if len(self._buffer) + len(data) > self._size:
            self._drain()
        if len(data) >= self._size:
            self._target.put(data)
        else:
            self._buffer += data

    def flush(self) -> None:
        self._drain()
        self._target.flush()

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self.flush()
            self._target.close()

    def _drain(self) -> None:
        if self._buffer:
            self._target.put(self._buffer)
            self._buffer = bytearray()


class DataOutputStream(OutputStream):
    def __init__(self, target: OutputStream) -> None:
        self._target = target

    def put(self, data: bytes | bytearray) -> None:
        self._target.put(data)

    def write_low_bytes(self, text: str) -> None:
        for unit in text:
            self.write_byte(ord(unit))

    def flush(self) -> None:
        self._target.flush()

    def close(self) -> None:
        self.flush()
        self._target.close()


def _failure(error: OSError | ValueError) -> IOException:
    return IOException(error.strerror if isinstance(error, OSError) else "Stream Closed")
