"""Reads a file split by split, as the runner does."""

import io
from dataclasses import replace
from pathlib import Path

from ppl.runtime.errors import RunError
from ppl.runtime.formats import bgzf


def _drain(reading):
    batches = []
    while True:
        try:
            batches.append(next(reading))
        except StopIteration as end:
            return batches, end.value


def read_all(loader, path, split_bytes=1 << 30, batch_bytes=1 << 20, retries=None):
    """The batches. Splits that had to be read again are appended to `retries`."""
    found, following = [], None
    for split in loader.splits(str(path), Path(path).stat().st_size, split_bytes):
        try:
            batches, extent = _drain(loader.read(split, batch_bytes))
            is_right = following is None or extent.first == following
        except RunError:
            if following is None:
                raise
            is_right = False
        if not is_right:
            if retries is not None:
                retries.append(split)
            batches, extent = _drain(loader.read(replace(split, begin=following), batch_bytes))
            assert extent.first == following
        found += batches
        following = extent and extent.following
    return found


def blocked(data, block_bytes, level=6):
    """A BGZF file whose blocks hold this much each."""
    file = io.BytesIO()
    writer = bgzf.BlockWriter(file, level)
    for start in range(0, len(data), block_bytes):
        writer.write(data[start : start + block_bytes])
        writer.flush()
    return file.getvalue() + bgzf.END
