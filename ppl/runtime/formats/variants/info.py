"""Makes a column of an INFO field, from what a VCF or a BCF batch found of it."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppl.runtime.data.columns import Positions
from ppl.runtime.formats import arrays
from ppl.runtime.formats.arrays import Fractions
lazy from ppl.runtime.formats.variants.batch import VariantBatch

# "Real" is none of VCF's. It holds the values of both exactly.
_TYPES = {"Integer": pa.int64(), "Float": pa.float32(), "Real": pa.float64()}


class Found(NamedTuple):
    """The sites that have a field, and for each either its text or its list of numbers."""

    rows: Positions
    values: pa.Array


def in_text(infos: pa.Array, key: str) -> Found:
    """Other fields need not be UTF-8, so it works on bytes."""
    fields = arrays.split(infos.view(pa.large_binary()), ";")
    flat, rows = fields.flatten(), np.repeat(np.arange(len(infos)), arrays.lengths_of(fields))
    size = len(key.encode())
    is_flag = (arrays.lengths_of(flat) == size) & np.asarray(pc.starts_with(flat, key))
    hits = np.flatnonzero(is_flag | np.asarray(pc.starts_with(flat, key + "=")))
    values = pc.binary_slice(flat.take(arrays.as_arrow(hits)), size + 1, 2**31)
    return Found(rows[hits], values.view(pa.large_string()))


def _without_dots(text: pa.Array) -> pa.Array:
    is_missing = pc.is_in(text, pa.array(["", "."], text.type))
    return pc.if_else(is_missing, pa.scalar(None, text.type), text)


def column(batch: VariantBatch, found: Found, name: str, number: str, kind: str) -> pa.Array:
    rows, values = found
    # If a site repeats a field, the first counts.
    places = np.full(len(batch), -1)
    places[rows[::-1]] = np.arange(len(rows))[::-1]
    if kind == "Flag":
        return pa.array(places >= 0)
    if values.type == pa.large_string():
        batch.checked(values, name, rows)
        if number == "1" and kind not in _TYPES:
            return values.take(arrays.as_arrow(places, places >= 0))
        values = arrays.split(values, ",")
    items, counts = values.flatten(), arrays.lengths_of(values)
    if items.type == pa.large_string():
        items = _without_dots(items)
    items = batch.cast(items, _TYPES.get(kind, pa.large_string()), name, np.repeat(rows, counts))
    if number != "1":
        return arrays.lists(items, counts).take(arrays.as_arrow(places, places >= 0))
    firsts = items.take(arrays.as_arrow(arrays.offsets_for(counts)[:-1], counts > 0))
    return firsts.take(arrays.as_arrow(places, places >= 0))


def by_allele(batch: VariantBatch, key: str, totals: Fractions | float) -> Fractions:
    """A figure for every allele, from a field such as AC that has one for each ALT.

    REF gets what is left of the site's total. A site with any figure missing has NaN for all.
    """
    alleles, stated = arrays.lengths_of(batch.alleles), batch.info(key, ("A", "Real"))
    refs, figures = arrays.offsets_for(alleles)[:-1], np.full(alleles.sum(), np.nan)
    rows = np.flatnonzero(arrays.lengths_of(stated) == alleles - 1)
    found = stated.take(arrays.as_arrow(rows)).flatten()
    figures[arrays.ranges(refs[rows] + 1, alleles[rows] - 1)] = np.asarray(found)
    figures[refs] = 0
    figures[refs] = np.maximum(totals - arrays.by_list(np.add, figures, alleles), 0)
    figures[np.repeat(np.isnan(figures[refs]), alleles)] = np.nan
    return figures
