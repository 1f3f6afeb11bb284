"""Seeded inputs. Each is made once, and then kept in the benchmark's folder."""

import string
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppl.runtime.outputs.writers import bytes_of, join_texts

_VOCABULARY = 200_000
_LINE_BYTES = 75
_CHUNK = 500_000


def kept(path: Path, write: Callable[[Path], object]) -> Path:
    if not path.exists():
        write(partial := path.with_name(f"partial-{path.name}"))
        partial.rename(path)
    return path


def _write_text(path: Path, lines: int, seed: int, letters: str) -> None:
    random = np.random.default_rng(seed)
    lengths = random.integers(2, 11, _VOCABULARY)
    spelled = "".join(random.choice(list(letters), lengths.sum()))
    ends = np.cumsum(lengths).tolist()
    vocabulary = [spelled[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    words = pa.array(vocabulary, pa.large_string())
    # Zipf's law, as in natural language.
    weights = 1 / np.arange(1, _VOCABULARY + 1)
    bounds = np.cumsum(weights / weights.sum())
    word_bytes = np.average(pc.binary_length(words), weights=weights) + 1
    with path.open("wb") as file:
        for start in range(0, lines, _CHUNK):
            counts = 1 + random.poisson(_LINE_BYTES / word_bytes - 1, min(_CHUNK, lines - start))
            chosen = words.take(np.searchsorted(bounds[:-1], random.random(counts.sum())))
            rows = pa.LargeListArray.from_arrays(np.append(0, np.cumsum(counts)), chosen)
            text = pc.binary_join(rows, pa.scalar(" ", pa.large_string()))
            file.write(bytes_of(join_texts(text, "\n")))


def text(folder: Path, lines: int, seed: int = 1, letters: str = string.ascii_lowercase) -> Path:
    """Lines of 75 bytes on average."""
    path = folder / f"text-{lines}-{seed}.txt"
    return kept(path, lambda path: _write_text(path, lines, seed, letters))
