"""Reads the sample columns of VCF lines, which is where nearly all of a file's bytes are."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ppl.runtime.data.columns import Positions
from ppl.runtime.formats.arrays import Bytes, Marks, Mask, numbers_at, rows_at
from ppl.runtime.formats.variants.genotypes import ABSENT, MISSING, Genotypes, assembled, patched

# The line and the sample of some cells.
type Cells = tuple[Positions, Positions]
type Words = NDArray[np.uint32]

_ZERO, _DOT, _SLASH, _BAR, _COLON, _COMMA, _TAB, _LF, _CR = b"0./|:,\t\n\r"
# `0/1` and what ends it.
_WORD = 4
# A site has at most 65,535 alleles.
_MOST_DIGITS = 5


class BadGenotypeError(ValueError):
    def __init__(self, line: int, sample: int) -> None:
        self.cell = line, sample


def _joins(characters: Bytes) -> Mask:
    joins: Mask = (characters == _SLASH) | (characters == _BAR)
    return joins


def _ends(characters: Bytes) -> Mask:
    ends: Mask = (characters == _TAB) | (characters == _COLON)
    ends |= (characters == _LF) | (characters == _CR)
    return ends


def _byte(words: Words, number: int) -> Bytes:
    return (words >> 8 * number).astype(np.uint8)


def _diploid(words: Words) -> tuple[Genotypes, Mask]:
    """Reads the likes of `0/1` and `.|.` from three bytes of each word, and says which it could."""
    alleles = words.view("<u2").astype(np.uint8)
    is_dot = alleles == _DOT
    alleles -= _ZERO
    is_allele = (alleles < 10) | is_dot
    # A dot lies two below the zero, and MISSING is one below.
    alleles += is_dot.view(np.uint8)
    is_read = (is_allele.view("<u2") == 0x0101) & _joins(_byte(words, 1))
    return alleles.view(np.int8).reshape(*words.shape, 2), is_read


def _is_haploid(words: Words) -> Mask:
    first = _byte(words, 0)
    is_haploid: Mask = ((first - _ZERO < 10) | (first == _DOT)) & _ends(_byte(words, 1))
    return is_haploid


def _any_ploidy(data: Bytes, starts: Positions, cells: Cells) -> Genotypes:
    """Reads the genotype at each start, all in step, allele by allele."""
    columns: list[Genotypes] = []
    # Since VCF 4.4, the first allele may state its phase too.
    at, unread = starts + _joins(data[starts]), np.arange(len(starts))
    while len(unread):
        is_dot = data[at] == _DOT
        numbers, after = np.zeros(len(at), np.int32), at.copy()
        for _ in range(_MOST_DIGITS):
            digits = data[after] - _ZERO
            if not (is_digit := digits < 10).any():
                break
            numbers = np.where(is_digit, numbers * 10 + digits, numbers)
            after += is_digit
        after += is_dot
        following = data[after]
        goes_on = _joins(following)
        if (is_bad := (after == at) | ~(goes_on | _ends(following))).any():
            bad = unread[is_bad.argmax()]
            raise BadGenotypeError(cells[0][bad], cells[1][bad])
        columns.append(np.full(len(starts), ABSENT, np.int32))
        columns[-1][unread] = np.where(is_dot, MISSING, numbers)
        at, unread = after[goes_on] + 1, unread[goes_on]
    return np.stack(columns, axis=-1) if columns else np.zeros((0, 1), np.int8)


@dataclass(frozen=True)
class SampleText:
    """At least one line's samples. Between each start and end are just the tabs that part them."""

    data: Bytes
    starts: Positions
    ends: Positions
    samples: int

    def _tabs(self) -> Positions:
        """The tab before each cell, as lines by samples."""
        low = self.starts.min() - 1
        tabs = np.flatnonzero(self.data[low : self.ends.max()] == _TAB)
        cells = rows_at(tabs, tabs.searchsorted(self.starts - 1 - low), self.samples)
        cells += low
        return cells

    def values(self, places: Positions) -> tuple[Cells, Positions, Positions]:
        """The cells with a value at their line's place, and its first item's start and length."""
        tabs, is_end = self._tabs(), _ends(self.data)
        before = Marks(is_end).before(tabs) + places[:, None]
        starts = np.flatnonzero(is_end).take(before, mode="clip") + 1
        # A cell may leave out its last values.
        lines, samples = np.nonzero(starts <= np.column_stack([tabs[:, 1:], self.ends]))
        starts = starts[lines, samples]
        breaks = np.flatnonzero(is_end | (self.data == _COMMA))
        return (lines, samples), starts, breaks[breaks.searchsorted(starts)] - starts

    def genotypes(self, place: int) -> Genotypes:
        size = len(self.starts), self.samples
        if place:
            # The specification wants GT first, but htslib does not.
            cells, starts, _ = self.values(np.full(len(self.starts), place))
            return assembled(*size, [(cells, _any_ploidy(self.data, starts, cells))])
        # Lines with nothing but diploid genotypes need no search for their tabs: if three bytes of
        # every word can be read, the tabs can be nowhere but in the fourth.
        is_even = self.ends + 1 - self.starts == _WORD * self.samples
        words = rows_at(self.data, self.starts[is_even], _WORD * self.samples).view("<u4")
        calls, is_read = _diploid(words)
        parts = [(np.flatnonzero(is_even), calls)]
        is_even[parts[0][0]] = is_read.all(axis=1)
        if len(lines := np.flatnonzero(~is_even)):
            rest = replace(self, starts=self.starts[lines], ends=self.ends[lines])
            parts.append((lines, rest._leading(lines)))
        return assembled(*size, parts)

    def _leading(self, lines: Positions) -> Genotypes:
        """`lines` are the numbers that an error gives them."""
        tabs = self._tabs()
        data = self.data
        if tabs[:, -1].max() + _WORD >= len(data):
            data = np.append(data, np.zeros(_WORD, np.uint8))
        words = numbers_at(data[1:], tabs, "<u4")
        calls, is_read = _diploid(words)
        is_read &= _ends(_byte(words, 3))
        if is_read.all():
            return calls
        is_haploid = _is_haploid(words)
        np.copyto(calls[..., 1], ABSENT, where=is_haploid)
        rows, samples = np.divmod(np.flatnonzero(~(is_read | is_haploid)), self.samples)
        others = _any_ploidy(data, tabs[rows, samples] + 1, (lines[rows], samples))
        return patched(calls, (rows, samples), others)
