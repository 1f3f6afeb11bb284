"""Finds where rows end, which takes knowing what is inside quotes. Arrow cannot be asked that."""

import csv
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ppl.runtime.data.columns import Positions
from ppl.runtime.formats.framing import BadRecordError

_LF, _CR = b"\n\r"
_UNITS = {"utf-16-le": "<u2", "utf-16-be": ">u2"}


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str | None
    encoding: str

    @property
    def unit(self) -> np.dtype[np.unsignedinteger]:
        return np.dtype(_UNITS.get(self.encoding, "u1"))

    def decode(self, data: bytes | memoryview, offset: int) -> str:
        try:
            return str(data, self.encoding)
        except UnicodeDecodeError as error:
            raise BadRecordError(
                offset + error.start,
                f'the text is not {self.encoding}. Name its encoding, such as encoding="cp1252" '
                'for Excel\'s CSV or encoding="utf-16" for its Unicode text',
            ) from None

    def cells(self, row: str) -> list[str]:
        quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE
        reader = csv.reader([row], delimiter=self.delimiter, quotechar=self.quote, quoting=quoting)
        return [cell.strip() for cell in next(reader, [])]


class Scan:
    """The rows of some bytes that start with one. Positions count bytes from there.

    CR and LF each end a row, so CRLF is followed by a blank one. A quote opens a field only at
    that field's start, and is text elsewhere, as in `5" disk`.
    """

    def __init__(self, data: bytes | memoryview, dialect: Dialect, is_last: bool) -> None:
        self._unit, self._delimiter = dialect.unit.itemsize, ord(dialect.delimiter)
        units = self._units = np.frombuffer(data, dialect.unit, len(data) // self._unit)
        # Where each run of quotes starts, and whether a field is open before each and at the end.
        self._runs, self._open = np.empty(0, np.int64), np.zeros(1, bool)
        # The first closing quote that text follows.
        self.stray: int | None = None
        if dialect.quote and len(quotes := np.flatnonzero(units == ord(dialect.quote))):
            self._follow(quotes)
        low = np.flatnonzero(units <= _CR)
        breaks = self._outside(low[(units[low] == _LF) | (units[low] == _CR)])
        starts, ends = np.append(0, breaks + 1), breaks + 1
        self.is_open = bool(self._open[-1])
        if is_last and not self.is_open and starts[-1] < len(units):
            breaks, ends = np.append(breaks, len(units)), np.append(ends, len(units))
        filled = starts[: len(breaks)] < breaks
        # After each row's line break, blank rows included.
        self.ends: Positions = ends * self._unit
        # The text of each row that is not blank.
        self.starts: Positions = starts[: len(breaks)][filled] * self._unit
        self.stops: Positions = breaks[filled] * self._unit

    def _separates(self, positions: Positions) -> np.ndarray[tuple[int], np.dtype[np.bool_]]:
        found = self._units.take(positions, mode="clip")
        outside = (positions < 0) | (positions >= len(self._units))
        return np.asarray(outside | (found == self._delimiter) | (found == _LF) | (found == _CR))

    def _follow(self, quotes: Positions) -> None:
        apart = np.diff(quotes) > 1
        firsts, lasts = quotes[np.append(True, apart)], quotes[np.append(apart, True)]
        is_odd, leads = (lasts - firsts) & 1 == 0, self._separates(firsts - 1)
        # An odd run after a separator opens or closes a field. Any other odd run leaves none open.
        toggles = np.cumsum(is_odd & leads)
        after = (toggles - np.maximum.accumulate(toggles * (is_odd & ~leads))) & 1 == 1
        self._runs, self._open = firsts, np.append(False, after)
        strays = (self._open[:-1] | leads) & ~after & ~self._separates(lasts + 1)
        if strays.any():
            self.stray = int(lasts[strays.argmax()]) * self._unit

    def _outside(self, positions: Positions) -> Positions:
        return positions[~self._open[np.searchsorted(self._runs, positions)]]

    def widths(self) -> Positions:
        """How many fields each row has that is not blank."""
        found = self._outside(np.flatnonzero(self._units == self._delimiter)) * self._unit
        return np.searchsorted(found, self.stops) - np.searchsorted(found, self.starts) + 1
