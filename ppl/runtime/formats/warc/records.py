"""A WARC record keeps its bytes, and has FastWARC parse as much of them as is asked for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from typing import Any, NamedTuple, Self
from urllib.parse import quote

import pyarrow as pa
lazy import fastwarc.warc

from ppl.runtime.data.columns import Positions
from ppl.runtime.errors import suggestion
from ppl.runtime.records.batches import Batch
from ppl.runtime.records.task import count
from ppl.runtime.sizes import MIB

_UNDECODED = re.compile("[\udc80-\udcff]+")
HEADER_END = re.compile(rb"\n\r?\n")
_LARGEST_BODY = 256 * MIB
_TEXT = pa.large_string()
_COLUMNS = {
    "type": _TEXT,
    "id": _TEXT,
    "url": _TEXT,
    "date": _TEXT,
    "status": pa.int64(),
    "content_type": _TEXT,
    "body": pa.large_binary(),
}


def parse(data: bytes) -> fastwarc.warc.WarcRecord:
    return fastwarc.warc.WarcRecord.from_reader(BytesIO(data), quirks_mode=True)


class _Message(NamedTuple):
    status: int | None
    charset: str | None
    headers: dict[bytes, bytes]


def _copied(headers: fastwarc.warc.HeaderMap) -> dict[bytes, bytes]:
    """FastWARC's own map would keep its record's reader alive, with a buffer of 64 KiB."""
    return {name.lower(): value for name, value in reversed(headers.items_bytes())}


def _field(headers: dict[bytes, bytes], name: str) -> str | None:
    """Bytes that are not UTF-8 are percent-encoded, which leaves a URL's meaning as it was."""
    if (value := headers.get(name.lower().encode())) is None:
        return None
    text = value.decode(errors="surrogateescape")
    return _UNDECODED.sub(lambda found: quote(found[0], errors="surrogateescape"), text)


@dataclass(frozen=True, repr=False)
class WarcRecord:
    """`data` is the record as it is stored, without the line breaks that end it."""

    data: bytes

    @cached_property
    def _headers(self) -> dict[bytes, bytes]:
        return _copied(parse(self.data).headers)

    def header(self, name: str) -> str | None:
        return _field(self._headers, name)

    @property
    def type(self) -> str | None:
        return self.header("WARC-Type")

    @property
    def id(self) -> str | None:
        """The TREC ID, by which rankings of ClueWeb name a page, or else the record's own."""
        return self.header("WARC-TREC-ID") or self.header("WARC-Record-ID")

    @property
    def url(self) -> str | None:
        url = self.header("WARC-Target-URI")
        # WARC 1.0's grammar has brackets here, and wget writes them.
        return url[1:-1] if url and url[0] + url[-1] == "<>" else url

    @property
    def date(self) -> str | None:
        return self.header("WARC-Date")

    @property
    def block(self) -> bytes:
        """All that follows the WARC header."""
        end = HEADER_END.search(self.data)
        return self.data[end.end() :] if end else b""

    def _http(self, decode: Any) -> fastwarc.warc.WarcRecord | None:
        record = parse(self.data)
        if not record.is_http:
            return None
        record.parse_http(decode, max_header_len=len(self.data), quirks_mode=True)
        return record

    @cached_property
    def _message(self) -> _Message | None:
        if (record := self._http("none")) is None:
            return None
        headers = record.http_headers
        return _Message(headers.status_code, record.http_charset, _copied(headers))

    def http_header(self, name: str) -> str | None:
        return _field(self._message.headers, name) if self._message else None

    @property
    def status(self) -> int | None:
        return self._message.status if self._message else None

    @property
    def content_type(self) -> str | None:
        """Of the body, in lower case and without parameters."""
        stated = (self.http_header if self._message else self.header)("Content-Type")
        return stated and stated.partition(";")[0].strip().lower()

    @property
    def charset(self) -> str | None:
        return self._message.charset if self._message else None

    @property
    def body(self) -> bytes:
        """The HTTP body, unchunked and decompressed, or the block of a record that is not HTTP."""
        largest = max(_LARGEST_BODY, len(self.data))
        # Crawlers often store a body decoded, under the headers that it came with.
        for decode in ("all", "content", "transfer", "none"):
            try:
                message = self._http(decode)
                body = message.reader.read(largest + 1) if message else self.block
            except OSError:
                continue
            count("bodies_not_encoded_as_stated", decode != "all")
            if len(body) > largest:
                raise ValueError("the body is larger than 256 MiB when decompressed")
            return body
        raise ValueError("the HTTP message cannot be read")

    def __reduce__(self) -> tuple[Any, ...]:
        return WarcRecord, (self.data,)

    def __repr__(self) -> str:
        return f"WarcRecord({self.type}, {self.url or self.id})"


class WarcBatch(Batch):
    """`batch["url"]` is an Arrow array. So for type, id, date, status, content_type and body."""

    def __init__(self, records: Sequence[WarcRecord]) -> None:
        self._records = records

    def __len__(self) -> int:
        return len(self._records)

    def __getitem__(self, name: str) -> pa.Array:
        if name not in _COLUMNS:
            raise KeyError(f"there is no column {name!r}. {suggestion(str(name), _COLUMNS)}")
        return pa.array([getattr(record, name) for record in self._records], _COLUMNS[name])

    @property
    def nbytes(self) -> int:
        return sum(len(record.data) for record in self._records)

    def records(self) -> Sequence[WarcRecord]:
        return self._records

    def take(self, positions: Positions) -> Self:
        return type(self)([self._records[i] for i in positions.tolist()])

    def joined(self, others: Sequence[Self]) -> Self:
        return type(self)([*batch._records for batch in (self, *others)])
