"""The lines of a split. A line belongs to the split that holds the line break before it."""

from collections.abc import Callable, Generator, Iterator

from ppl.runtime.data.lines import Block
from ppl.runtime.formats.base import Extent, Split
from ppl.runtime.formats.streams import GLANCE, Stream, open_split, whole


def read_lines[T](
    split: Split, batch_bytes: int, parse: Callable[[Block], T | None]
) -> Generator[T, None, Extent | None]:
    """What `parse` makes of each block of whole lines, unless that is None.

    A block is never empty. Its line endings are as stored, and a file's last line may have none.
    """
    with open_split(split, split.begin) as stream:
        for block in _blocks(stream, batch_bytes, is_first=split.start == 0):
            if len(block.data) and (batch := parse(block)) is not None:
                yield batch
        return Extent(stream.first, stream.following) if stream.container == "bgzf" else None


def _blocks(stream: Stream, size: int, is_first: bool) -> Iterator[Block]:
    def block(data: bytes, start: int, stop: int) -> Block:
        offset = stream.offset - len(data) + start
        if stream.container is None:
            return Block.of(data, start, stop, stream.location, stream.first + offset)
        origin = f" from byte {stream.first}" if stream.first else ""
        return Block.of(data, start, stop, f"{stream.location} (decompressed{origin})", offset)

    data, start = stream.read(size), 0
    while not is_first and not (start := data.find(b"\n") + 1):
        if not (data := stream.read(size)):
            return
    while True:
        end = max(data.rfind(b"\n") + 1, start)
        yield block(data, start, end)
        kept = memoryview(data)[end:]
        # Doubling keeps the copying of a very long line linear.
        data, start = stream.read(max(size, len(kept)), kept), 0
        if len(data) == len(kept):
            break
    while not (end := data.find(b"\n") + 1):
        known = len(data)
        if len(data := stream.read_on(max(GLANCE, known), data)) == known:
            end = known
            break
    yield block(data, 0, end)


def leading_lines(location: str, marker: bytes) -> bytes:
    """The lines at the start of a file that begin with `marker`, with their endings."""
    lines: list[bytes] = []
    for block in read_lines(whole(location), GLANCE, lambda block: bytes(block.data)):
        for line in block.splitlines(keepends=True):
            if not line.startswith(marker):
                return b"".join(lines)
            lines.append(line)
    return b"".join(lines)
