"""One writer for each output format. A writer makes its file only once it has something to say."""

import json
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import numpy as np
lazy import pyarrow as pa
lazy import pyarrow.compute as pc
lazy import pyarrow.parquet as pq

from ppl.runtime.data.columns import offsets_of, to_arrow
from ppl.runtime.data.indexes import Table
from ppl.runtime.errors import RunError
from ppl.runtime.outputs.rows import short_key
from ppl.runtime.storage import arrow_file
from ppl.runtime.values import Error, Value, to_json
lazy from ppl.runtime.kernels.text import concat

# For fewer rows, Python is quicker than Arrow.
_FEW = 512
_to_json_text = json.JSONEncoder(ensure_ascii=False).encode


def bytes_of(array: pa.Array) -> Any:
    """All of a large_string or large_binary array's data."""
    offsets = offsets_of(array)
    return np.frombuffer(array.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]


def join_texts(*pieces: pa.Array | str) -> pa.Array:
    return concat(*(pa.scalar(p, pa.large_string()) if isinstance(p, str) else p for p in pieces))


def escape_json(text: pa.Array) -> pa.Array:
    data = bytes_of(text)
    special = np.unique(data[(data < 0x20) | (data == ord('"')) | (data == ord("\\"))])
    # The backslash has the highest code of these, and must be escaped first.
    for character in map(chr, special[::-1].tolist()):
        text = pc.replace_substring(text, character, _to_json_text(character)[1:-1])
    return text


class Writer(ABC):
    suffix: str
    # Whether the format has rows for the empty lists that stand between two indexes.
    shows_gaps = True

    def __init__(self, path: Path, port: str) -> None:
        self._path, self._port = path, port
        self._file: Any = None
        self.values = self.errors = 0

    def write(self, rows: Table) -> None:
        odd = rows.column.odd.values()
        self.errors += sum(isinstance(cell, Error) for cell in odd)
        self.values += rows.column.size - sum(isinstance(cell, Error | list) for cell in odd)
        if self._file is None:
            self._file = self._open()
        self._write(rows)

    def close(self) -> bool:
        """Returns whether there is a file."""
        if self._file is not None:
            self._file.close()
        return self._file is not None

    @abstractmethod
    def _open(self) -> Any: ...

    @abstractmethod
    def _write(self, rows: Table) -> None: ...


class _TextWriter(Writer):
    """Encodes text with Arrow, and odd cells and small batches one by one."""

    @abstractmethod
    def _encode(self, key: list[int], value: Value) -> bytes: ...

    @abstractmethod
    def _encode_text(self, rows: Table) -> pa.Array:
        """Null for odd cells."""

    def _open(self) -> Any:
        return self._path.open("wb")

    def _write(self, rows: Table) -> None:
        index, column = rows
        if column.in_python and column.size < _FEW:
            self._file.write(b"".join(map(self._encode, index.tolist(), column.values)))
            return
        encoded = self._encode_text(rows)
        data, offsets, start = bytes_of(encoded), offsets_of(encoded), 0
        for row in sorted(column.odd):
            stop = offsets[row] - offsets[0]
            self._file.write(data[start:stop])
            self._file.write(self._encode(index[row].tolist(), column.odd[row]))
            start = offsets[row + 1] - offsets[0]
        self._file.write(data[start:])


class JsonLinesWriter(_TextWriter):
    suffix = ".jsonl"

    def _encode(self, key: list[int], value: Value) -> bytes:
        line = f'{{"index": {short_key(key)}, "value": {_to_json_text(to_json(value))}}}\n'
        # For half of a surrogate pair, this gives JSON's own escape.
        return line.encode(errors="backslashreplace")

    def _encode_text(self, rows: Table) -> pa.Array:
        text = escape_json(rows.column.array)
        levels = (to_arrow(level).cast(pa.large_string()) for level in rows.rows.T)
        index = [piece for level in levels for piece in (", ", level)][1:]
        return join_texts('{"index": [', *index, '], "value": "', text, '"}\n')


class LinesWriter(_TextWriter):
    suffix = ".txt"
    # It must not even be offered them: the indexes of uncounted text lie trillions apart.
    shows_gaps = False

    def _encode(self, key: list[int], value: Value) -> bytes:
        if isinstance(value, Error | list):
            return b""
        data = value.encode(errors="replace") if isinstance(value, str) else value
        if b"\n" in data or data.endswith(b"\r"):
            raise RunError(
                f"output '{self._port}' holds a line break in {data[:60]!r}, so --format lines "
                "cannot store it. Run again with --resume --format jsonl."
            )
        return data + b"\n"

    def _encode_text(self, rows: Table) -> pa.Array:
        lines = join_texts(rows.column.array, "\n")
        data, ends = bytes_of(lines), offsets_of(lines)
        before_breaks = data[np.maximum(ends[1:] - ends[0] - 2, 0)] if len(data) else data
        expected = len(lines) - lines.null_count
        if np.count_nonzero(data == ord("\n")) != expected or (before_breaks == ord("\r")).any():
            for value in rows.column.values:
                self._encode([], value)
        return lines


class ParquetWriter(Writer):
    suffix = ".parquet"

    def _open(self) -> Any:
        fields = {
            "index": pa.list_(pa.int64()),
            "value": pa.large_string(),
            "bytes": pa.large_binary(),
            "error": pa.large_string(),
        }
        self._sink = arrow_file(self._path, "wb")
        return pq.ParquetWriter(self._sink, pa.schema(fields))

    def close(self) -> bool:
        if written := super().close():
            self._sink.close()
        return written

    def _write(self, rows: Table) -> None:
        index, column = rows
        text: dict[int, Value] = {}
        binary: list[bytes | None] = [None] * column.size
        errors: list[str | None] = [None] * column.size
        for row, cell in column.in_arrow()[1].items():
            if isinstance(cell, Error):
                errors[row] = cell.message.encode(errors="replace").decode()
            elif isinstance(cell, bytes) and not isinstance(to_json(cell), str):
                binary[row] = cell
            elif not isinstance(cell, list):
                text[row] = to_json(cell).encode(errors="replace").decode()
        used = index >= 0
        offsets = np.concatenate([[0], np.cumsum(used.sum(axis=1))]).astype(np.int32)
        keys = pa.ListArray.from_arrays(offsets, to_arrow(index[used]))
        arrays = [keys, column.patch(text).array, binary, errors]
        self._file.write_batch(pa.record_batch(arrays, schema=self._file.schema))


# Taverna's folder layout is made from JSON lines once a run has finished.
WRITERS: dict[str, type[Writer]] = {
    "jsonl": JsonLinesWriter,
    "lines": LinesWriter,
    "parquet": ParquetWriter,
    "taverna": JsonLinesWriter,
}
