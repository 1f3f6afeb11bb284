"""Turns a column of text into the type that the user named. Nothing is guessed from the data."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

_TYPES: dict[object, pa.DataType] = {int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_NUMBERS = {
    mark: re.compile(
        rf"[+-]?(([1-9]\d{{0,2}}([{grouping} '’\u00a0\u202f]\d{{3}})+|\d+)([{mark}]\d*)?"
        rf"|[{mark}]\d+)(e[+-]?\d{{1,3}})?",
        re.A | re.I,
    )
    for mark, grouping in [(".", ","), (",", ".")]
}
_NOT_FINITE = re.compile(r"[+-]?(nan|inf|infinity)", re.I)


class BadCellError(ValueError):
    def __init__(self, row: int, reason: str) -> None:
        super().__init__(reason)
        self.row = row


@dataclass(frozen=True)
class Conventions:
    missing: Sequence[str]
    # The decimal mark that the user named, and whether the file is of a kind that has commas there.
    decimal: str | None
    has_semicolons: bool

    def _number(self, text: str) -> Decimal:
        if _NOT_FINITE.fullmatch(text):
            return Decimal(text)
        text = text.replace("\u2212", "-")
        readings = {
            mark: Decimal(re.sub(rf"[^\deE+\-{mark}]", "", text).replace(",", "."))
            for mark in self.decimal or ".,"
            if _NUMBERS[mark].fullmatch(text)
        }
        if not readings:
            raise ValueError("it is not a number. If it stands for no value, add it to missing=")
        if len(set(readings.values())) > 1 and ("," in text or self.has_semicolons):
            raise ValueError('its mark may be a decimal one or not. Say decimal="." or decimal=","')
        return next(iter(readings.values()))

    def _cell(self, text: str, kind: Callable[[str], Any]) -> Any:
        if kind is bool:
            if text.lower() not in _TRUTHS:
                raise ValueError("it is neither true nor false")
            return _TRUTHS[text.lower()]
        if kind is float:
            return float(self._number(text))
        if kind is int:
            number = self._number(text)
            if not (number.is_finite() and number == int(number) and -(2**63) <= number < 2**63):
                raise ValueError("it is not a whole number of 64 bits")
            return int(number)
        return kind(text)

    def _cast(self, texts: pa.Array, kind: Callable[[str], Any]) -> pa.Array | None:
        """The quick way, for numbers that are written plainly."""
        if kind not in (int, float):
            return None
        data = texts.buffers()[2].to_pybytes()
        # Arrow would take hexadecimal numbers, and "nan(text)".
        if any(letter in data for letter in (b"x", b"X", b"(")):
            return None
        if self.decimal == ",":
            if b"." in data:
                return None
            texts = pc.replace_substring(texts, ",", ".")
        elif self.has_semicolons and not self.decimal and b"." in data:
            return None
        try:
            return texts.cast(_TYPES[kind])
        except pa.ArrowInvalid:
            return None

    def convert(self, texts: pa.Array, kind: Callable[[str], Any]) -> pa.Array:
        if kind is str:
            return texts
        texts = pc.utf8_trim_whitespace(texts)
        absent = pc.is_in(texts, pa.array(self.missing, texts.type))
        texts = pc.if_else(absent, pa.scalar(None, texts.type), texts)
        if (numbers := self._cast(texts, kind)) is not None:
            return numbers
        distinct, values = texts.dictionary_encode(), []
        for text in distinct.dictionary.to_pylist():
            try:
                values.append(self._cell(text, kind))
            except (ValueError, ArithmeticError, LookupError) as error:
                row = pc.index(texts, text).as_py()
                raise BadCellError(row, f"holds {text!r:.80}, but {error}") from None
        return pa.array(values, _TYPES.get(kind)).take(distinct.indices)
