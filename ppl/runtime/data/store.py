"""Stored parts on disk: Arrow IPC files with one record batch a part.

The fields are the index, level by level, then `text` and `odd`. An odd cell is its bytes behind
"B", or its JSON behind "J".
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
lazy import pyarrow as pa

from ppl.runtime.data.columns import Column, to_arrow
from ppl.runtime.data.datasets import ArrowBatch, Part
from ppl.runtime.data.indexes import Table
from ppl.runtime.sizes import Sizes
from ppl.runtime.storage import arrow_file
from ppl.runtime.values import Value, from_json, to_stored


def _encode(value: Value) -> bytes:
    return (
        b"B" + value if isinstance(value, bytes) else b"J" + json.dumps(to_stored(value)).encode()
    )


def _decode(data: bytes) -> Value:
    return data[1:] if data.startswith(b"B") else from_json(json.loads(data[1:]))


class PartWriter:
    def __init__(self, folder: Path, file: str, sizes: Sizes) -> None:
        self.parts: list[Part] = []
        self._folder, self._file, self._sizes = folder, file, sizes
        self._writer: Any = None
        self._batches = 0

    def write(self, table: Table) -> None:
        size, nbytes = table.column.size, table.column.nbytes
        if not size:
            return
        if not self.parts and nbytes <= self._sizes.inline_bytes:
            self.parts.append(Part.inline(table))
            return
        step = max(1, min(self._sizes.batch_rows, 2 * size * self._sizes.batch_bytes // nbytes))
        for start in range(0, size, step):
            self._write_batch(table.slice(start, start + step))

    def _write_batch(self, table: Table) -> None:
        text, odd = table.column.in_arrow()
        fields = {f"index{i}": to_arrow(level) for i, level in enumerate(table.rows.T)}
        fields["text"] = text
        fields["odd"] = pa.nulls(len(text), pa.large_binary())
        if odd:
            encoded = [_encode(odd[i]) if i in odd else None for i in range(len(text))]
            fields["odd"] = pa.array(encoded, pa.large_binary())
        batch = pa.RecordBatch.from_arrays(list(fields.values()), list(fields))
        if self._writer is None:
            self._sink = arrow_file(self._folder / self._file, "wb")
            self._writer = pa.ipc.new_file(self._sink, batch.schema)
        self._writer.write_batch(batch)
        self.parts.append(Part.describing(table, ArrowBatch(self._file, self._batches)))
        self._batches += 1

    def close(self, files: dict[str, int]) -> list[Part]:
        """Adds its file, if it needed one, to `files`."""
        if self._writer is not None:
            self._writer.close()
            files[self._file] = self._sink.tell()
            self._sink.close()
        return self.parts


def read_batch(folder: Path, content: ArrowBatch, depth: int) -> Table:
    with arrow_file(folder / content.file, "rb") as file:
        *levels, text, encoded = pa.ipc.open_file(file).get_batch(content.number).columns
    index = np.empty((len(text), len(levels)), np.int64)
    for i, level in enumerate(levels):
        index[:, i] = np.frombuffer(level.buffers()[1], np.int64, len(level))
    odd = {}
    if text.null_count:
        odd = {i: _decode(data) for i, data in enumerate(encoded.to_pylist()) if data is not None}
    return Table(index, Column.from_arrow(text, depth, odd))
