"""Writes a task's records as a Parquet file."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
lazy import pyarrow.parquet as pq

from ppl.runtime.errors import RunError
from ppl.runtime.formats.rows import Rows
from ppl.runtime.records.batches import Batch, Keyed, Values, records
from ppl.runtime.records.encoding import as_dict, as_line, utf8
from ppl.runtime.storage import arrow_file


def _with_dicts(value: Any) -> Any:
    """Arrow makes a struct of a dict, but not of a dataclass, a frozendict or a mixed tuple."""
    if (fields := as_dict(value)) is not None:
        return {name: _with_dicts(field) for name, field in fields.items()}
    if isinstance(value, tuple):
        names = getattr(value, "_fields", map(str, range(len(value))))
        return dict(zip(names, map(_with_dicts, value), strict=True))
    return list(map(_with_dicts, value)) if isinstance(value, list) else value


def _column(batch: Values | tuple[Values, ...]) -> pa.Array:
    if isinstance(batch, tuple):
        names = list(map(str, range(len(batch))))
        return pa.StructArray.from_arrays(list(map(_column, batch)), names)
    if isinstance(batch, pa.Array):
        return batch
    if isinstance(batch, Rows):
        return batch.to_arrow().to_struct_array()
    if isinstance(batch, Batch) and not isinstance(batch, Keyed):
        return pa.array([utf8(as_line(record)) for record in batch.records()], pa.large_string())
    try:
        return pa.array(records(batch))
    except pa.ArrowInvalid, pa.ArrowTypeError:
        return pa.array(list(map(_with_dicts, records(batch))))


def _table(batch: Values) -> pa.Table:
    if isinstance(batch, Keyed):
        return pa.table({"key": _column(batch.keys), "value": _column(batch.values)})
    if isinstance(batch, pa.RecordBatch):
        return pa.table(batch)
    column = _column(batch)
    if not pa.types.is_struct(column.type):
        return pa.table({"value": column})
    # A table without columns would lose its rows.
    rows = pa.Table.from_struct_array(column)
    return rows if rows.num_columns else pa.table({"value": pa.nulls(len(column))})


def _united(*tables: pa.Table) -> pa.Table:
    """With every field of each, in a type that holds all of its values."""
    return pa.concat_tables(tables, promote_options="permissive")


@contextmanager
def _fitting(port: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, ValueError, OverflowError) as error:
        raise RunError(f"the records of '{port}' do not fit one Parquet schema: {error}") from None


class TableWriter:
    def __init__(self, path: Path, port: str) -> None:
        self._path, self._port = path, port
        self._files = ExitStack()
        self._writer: Any = None

    def write(self, batch: Values) -> None:
        with _fitting(self._port):
            self._append(_table(batch))

    def _append(self, table: pa.Table) -> None:
        if self._writer is not None:
            written = self._writer.schema.empty_table()
            table = _united(written, table)
            if table.schema != written.schema:
                # A file has one schema, so it is written again with the wider one.
                self.close()
                with arrow_file(self._path, "rb") as file:
                    table = _united(pq.ParquetFile(file).read().cast(written.schema), table)
        if self._writer is None:
            file = self._files.enter_context(arrow_file(self._path, "wb"))
            self._writer = self._files.enter_context(pq.ParquetWriter(file, table.schema))
        self._writer.write_table(table)

    def close(self) -> None:
        self._files.close()
        self._writer = None


def _schema_of(path: Path) -> pa.Schema:
    with arrow_file(path, "rb") as file:
        return pq.read_schema(file)


def with_one_schema(parts: Sequence[Path], port: str) -> Iterator[Path]:
    """Readers take a folder's schema from its first file, and would drop the others' fields."""
    schemas = dict.fromkeys(map(_schema_of, parts))
    if len(schemas) < 2:
        yield from parts
        return
    with _fitting(port):
        empty = _united(*(schema.empty_table() for schema in schemas))
        for part in parts:
            wider = part.with_name(f"{part.name}.wider")
            with (
                arrow_file(part, "rb") as source,
                arrow_file(wider, "wb") as target,
                pq.ParquetWriter(target, empty.schema) as writer,
            ):
                for batch in pq.ParquetFile(source).iter_batches():
                    writer.write_table(_united(empty, pa.table(batch)))
            yield wider
