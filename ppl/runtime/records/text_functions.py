"""Python's own functions on text, as Arrow kernels that give the same results for a whole batch."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppl.runtime.kernels.arrays import TEXT, make_text, open_text
from ppl.runtime.kernels.units import is_ascii

# None declines the batch.
type Kernel = Callable[[pa.Array], pa.Array | None]

# White space to Python, but not to Arrow's ASCII kernels.
_RARE_SPACE = (
    r"[\x1c-\x1f\x85\xa0\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}]"
)


def _has_rare_space(text: pa.Array) -> bool:
    data = open_text(text)[1]
    if is_ascii(data):
        return bool((data - np.uint8(0x1C)).min(initial=4) < 4)
    whole = make_text(np.array([0, len(data)]), data)
    return bool(pc.match_substring_regex(whole, _RARE_SPACE)[0].as_py())


def _words(text: pa.Array) -> pa.Array:
    split = pc.utf8_split_whitespace if _has_rare_space(text) else pc.ascii_split_whitespace
    pieces = split(text).flatten()
    lengths = pc.binary_length(pieces)
    return pieces if pc.min(lengths).as_py() else pieces.filter(lengths.cast(pa.bool_()))


def _if_ascii(kernel: Kernel) -> Kernel:
    return lambda text: kernel(text) if is_ascii(open_text(text)[1]) else None


_TRANSFORMS: list[tuple[object, Kernel]] = [(str.split, _words)]
_ONE_FOR_EACH: list[tuple[object, Kernel]] = [
    (len, pc.utf8_length),
    (str.strip, pc.utf8_trim_whitespace),
    (str.lstrip, pc.utf8_ltrim_whitespace),
    (str.rstrip, pc.utf8_rtrim_whitespace),
    (str.lower, _if_ascii(pc.ascii_lower)),
    (str.upper, _if_ascii(pc.ascii_upper)),
    (str.isalpha, _if_ascii(pc.ascii_is_alpha)),
    (str.isalnum, _if_ascii(pc.ascii_is_alnum)),
    (str.isdigit, _if_ascii(pc.ascii_is_decimal)),
]


def has(function: object) -> bool:
    return any(known is function for known, _ in (*_TRANSFORMS, *_ONE_FOR_EACH))


def apply(function: object, batch: Any, *, flattened: bool) -> pa.Array | None:
    """The function's results for the batch, if a kernel can give them."""
    if not (isinstance(batch, pa.Array) and batch.type == TEXT) or batch.null_count:
        return None
    table = _TRANSFORMS if flattened else _ONE_FOR_EACH
    return next((kernel(batch) for known, kernel in table if known is function), None)
