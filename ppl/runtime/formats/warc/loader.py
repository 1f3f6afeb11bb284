"""The loader. It finds the records itself, since FastWARC passes over damage without a word."""

import re
from collections.abc import Collection, Generator, Iterable

from ppl.runtime.errors import UsageError, suggestion
from ppl.runtime.formats import streams
from ppl.runtime.formats.base import Extent, Loader, Split
from ppl.runtime.formats.framing import BadRecordError, read_records
from ppl.runtime.formats.warc.members import has_members, open_members
from ppl.runtime.formats.warc.records import HEADER_END, WarcBatch, WarcRecord, parse
from ppl.runtime.records.task import count
from ppl.runtime.sizes import KIB, MIB

_TYPES = "warcinfo response resource request metadata revisit conversion continuation"
# FastWARC's own limit.
_LONGEST_HEADER = 32 * KIB
_VERSION = re.compile(rb"WARC/\d\.\d{1,2}\r?\n")
_NEXT_RECORD = re.compile(rb"\n(WARC/\d\.\d{1,2}\r?\n(?:WARC|Content)-)")
_LONGEST_VERSION = len(b"WARC/0.18\r\n")
_LENGTH = re.compile(rb"\ncontent-length:[ \t]*(\d{1,18})[ \t]*\r?\n", re.I)
_TYPE = re.compile(rb"\nwarc-type:[ \t]*([\w-]*)", re.I)
_DIGEST = re.compile(rb"\nwarc-block-digest:[ \t]*(md5|sha1|sha256|sha512):", re.I)
_BREAKS = re.compile(rb"[\r\n]*")
_LENIENT = "Warc(lenient=True) counts such records and reads on"


class Warc(Loader[WarcRecord]):
    """The records of these types, or with None of all. Its batches are `WarcBatch`.

    `lenient` accepts, and counts, wrong lengths and digests. A record is held in memory, so one
    above `largest` bytes is refused.
    """

    record_type = "ppl.pipeline.web.WarcRecord"
    wheels = ("fastwarc>=2.1",)

    def __init__(
        self,
        types: Collection[str] | None = ("response", "resource", "conversion"),
        *,
        lenient: bool = False,
        largest: int = 1024 * MIB,
    ) -> None:
        self.types = [types] if isinstance(types, str) else types
        self.lenient, self.largest = lenient, largest
        for name in (name for name in self.types or () if name not in _TYPES.split()):
            raise UsageError(f"no WARC record is a '{name}'. {suggestion(name, _TYPES.split())}")

    def splits(self, location: str, size: int, split_bytes: int) -> Iterable[Split]:
        container = streams.container_of(location)
        if container != "gzip" or not has_members(location):
            return streams.splits(location, size, split_bytes, container)
        spans = ((at, min(at + split_bytes, size)) for at in range(0, size, split_bytes))
        return [Split(location, at, stop, stop - at, detail="members") for at, stop in spans]

    def read(self, split: Split, batch_bytes: int) -> Generator[WarcBatch, None, Extent]:
        # A compressed file has checksums of its own.
        framing = _RecordFraming(self, verifies=split.detail is None)
        opener = open_members if split.detail == "members" else streams.open_split
        return (yield from read_records(split, batch_bytes, framing, opener=opener))


class _RecordFraming:
    def __init__(self, loader: Warc, verifies: bool) -> None:
        self._loader, self._verifies = loader, verifies

    def guess(self, data: bytes, is_last: bool) -> int | None:
        if _VERSION.match(data):
            return 0
        found = _NEXT_RECORD.search(data)
        return found and found.start(1)

    def cut(
        self, data: bytes, start: int, stop: int, is_last: bool
    ) -> tuple[WarcBatch | None, int]:
        records, at, types = [], start, self._loader.types
        while at < stop and (bounds := self._bounds(data, at, is_last)):
            body, end, following = bounds
            kind = _TYPE.search(data, at, body)
            if not kind:
                raise BadRecordError(at, "this record has no WARC-Type")
            if types is None or kind[1].decode().lower() in types:
                records.append(WarcRecord(data[at:end]))
                if self._verifies and _DIGEST.search(data, at, body):
                    self._verify(records[-1], at)
            at = following
        return WarcBatch(records) if at > start else None, at

    def _verify(self, record: WarcRecord, at: int) -> None:
        if not parse(record.data).verify_block_digest(consume=True):
            if not self._loader.lenient:
                raise BadRecordError(at, f"this record does not match its digest. {_LENIENT}")
            count("wrong_digests")

    def _bounds(self, data: bytes, at: int, is_last: bool) -> tuple[int, int, int] | None:
        """Where a record's block starts and ends, and the next record starts, if `data` says."""
        if not _VERSION.match(data, at) and len(data) - at >= _LONGEST_VERSION:
            raise BadRecordError(at, "no WARC record starts here")
        header = HEADER_END.search(data, at, at + _LONGEST_HEADER)
        if not header:
            if len(data) - at >= _LONGEST_HEADER:
                raise BadRecordError(at, "this record's header is longer than 32 KiB")
            return None
        body, largest = header.end(), self._loader.largest
        length = _LENGTH.search(data, at, body)
        if length and int(length[1]) > largest:
            raise BadRecordError(
                at,
                f"this record states {int(length[1]):,} bytes, more than Warc(largest={largest})",
            )
        if length:
            end = body + int(length[1])
            breaks = _BREAKS.match(data, end)
            assert breaks
            following = breaks.end()
            if len(data) - following < _LONGEST_VERSION and not is_last:
                return None
            if following > end and (following == len(data) or _VERSION.match(data, following)):
                return body, end, following
        if not self._loader.lenient:
            if is_last and length and following + _LONGEST_VERSION > len(data):
                raise BadRecordError(at, "the file ends inside this record or just after it")
            raise BadRecordError(at, f"this record's Content-Length is not right. {_LENIENT}")
        return self._recover(data, at, body, is_last)

    def _recover(
        self, data: bytes, at: int, body: int, is_last: bool
    ) -> tuple[int, int, int] | None:
        """A record of a wrong length reaches to what looks like the next."""
        found = _NEXT_RECORD.search(data, body - 1)
        if not (found or is_last):
            if len(data) - body > self._loader.largest:
                raise BadRecordError(at, "no record follows this one, whose length is wrong")
            return None
        count("wrong_lengths")
        following = found.start(1) if found else len(data)
        ending = (mark for mark in (b"\r\n\r\n", b"\n\n") if data.endswith(mark, body, following))
        return body, following - len(next(ending, b"")), following
