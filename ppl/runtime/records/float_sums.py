"""Sums of floats that do not depend on the order of their terms, as those of `math.fsum`.

Until the end a sum is kept as a few floats, which add up to it exactly.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ppl.runtime.data.columns import Positions

type Floats = NDArray[np.float64]

_PRECISION = 53


@np.errstate(invalid="ignore", over="ignore")
def condensed(groups: Positions, count: int, values: Floats) -> tuple[Positions, Floats]:
    """Fewer terms with the same sums, and their groups. The first `count` are one for each."""
    is_finite = np.isfinite(values)
    totals = np.zeros(count) + np.bincount(groups[~is_finite], values[~is_finite], count)
    rest, owners, errors = np.where(is_finite, values, 0), [], []
    # Numbers that have only these bits can all be added without rounding.
    bits = _PRECISION - len(values).bit_length()
    while largest := max(rest.max(), -rest.min()):
        unit = max(math.ldexp(1, math.frexp(largest)[1] - bits), math.ulp(0))
        leading = np.trunc(rest / unit) * unit
        rest -= leading
        # Knuth's two-sum gives what an addition has rounded away.
        before, added = totals, np.bincount(groups, leading, count)
        totals = before + added
        taken = totals - before
        error = (before - (totals - taken)) + (added - taken)
        owners.append(np.flatnonzero((error != 0) & np.isfinite(error)))
        errors.append(error[owners[-1]])
    return np.concatenate([np.arange(count), *owners]), np.concatenate([totals, *errors])


def rounded(terms: Floats, starts: Positions) -> Floats:
    """The nearest float to the sum of each stretch of terms."""
    totals, stops = np.add.reduceat(terms, starts), np.append(starts[1:], len(terms))
    # One addition rounds only once.
    rows = np.flatnonzero(stops - starts > 2)
    spans = map(slice, starts[rows].tolist(), stops[rows].tolist())
    totals[rows] = list(map(math.fsum, map(terms.data.__getitem__, spans)))
    return totals
