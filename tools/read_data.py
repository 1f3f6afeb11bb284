"""Seeded sequencing reads, for benchmarks and tests.

python -m tools.read_data PATH.bam READS
"""

import sys
from pathlib import Path

import numpy as np

from ppl.runtime.formats import bgzf
from ppl.runtime.formats.reads.header import Header
from ppl.runtime.formats.reads.packed import FIXED

_CHUNK = 50_000
_NAME = b"SIM:1:FC1:000000000\0"
_TAGS = b"NMC\0ASC\x64RGZsample\0"
# Reads start this far apart, on average.
_SPACING = 10


def _records(random: np.random.Generator, first: int, count: int, length: int) -> bytes:
    layout = [
        ("fixed", FIXED),
        ("name", "u1", len(_NAME)),
        ("cigar", "<u4"),
        ("bases", "u1", (length + 1) // 2),
        ("qualities", "u1", length),
        ("tags", f"V{len(_TAGS)}"),
    ]
    records, numbers = np.zeros(count, layout), np.arange(first, first + count)
    steps = random.integers(0, _SPACING, count)
    positions, fixed = numbers * _SPACING + steps, records["fixed"]
    fixed["size"], fixed["name_size"], fixed["length"] = records.itemsize - 4, len(_NAME), length
    fixed["position"], fixed["bin"], fixed["cigar_size"] = positions, 4681 + (positions >> 14), 1
    fixed["flag"], fixed["mapping_quality"] = 16 * random.integers(0, 2, count), 60
    fixed["mate_contig"] = fixed["mate_position"] = -1
    records["name"] = np.frombuffer(_NAME, "u1")
    records["name"][:, -10:-1] += (numbers[:, None] // 10 ** np.arange(9)[::-1] % 10).astype("u1")
    records["cigar"], records["tags"] = length << 4, np.void(_TAGS)
    # Neighbours overlap, as they do in a sorted file.
    genome = 1 << random.integers(0, 4, count * _SPACING + length + 2, np.uint8)
    pairs = np.lib.stride_tricks.sliding_window_view(genome[:-1] << 4 | genome[1:], length)
    records["bases"] = pairs[positions - first * _SPACING, ::2]
    best = np.linspace(41, 30, length).astype("u1")
    records["qualities"] = best - random.integers(0, 12, (count, length), np.uint8)
    return records.tobytes()


def generate_bam(path: Path, reads: int, length: int = 100, seed: int = 0) -> Path:
    """Mapped reads, sorted by position, whose qualities fall towards their ends."""
    size = reads * _SPACING + length
    text = f"@HD\tVN:1.6\tSO:coordinate\n@SQ\tSN:chr1\tLN:{size}\n@RG\tID:sample\tSM:sample\n"
    random, unfinished = np.random.default_rng(seed), path.with_name(f".{path.name}")
    with unfinished.open("wb") as file:
        blocks = bgzf.BlockWriter(file)
        blocks.write(Header(text.encode(), (("chr1", size),)).encoded)
        for first in range(0, reads, _CHUNK):
            blocks.write(_records(random, first, min(_CHUNK, reads - first), length))
        blocks.flush()
        file.write(bgzf.END)
    return unfinished.replace(path)


if __name__ == "__main__":
    generate_bam(Path(sys.argv[1]), int(sys.argv[2]))
