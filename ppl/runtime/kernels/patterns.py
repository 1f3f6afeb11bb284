"""Matching and extracting with regular expressions."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow.compute as pc

from ppl.runtime.kernels import re2
from ppl.runtime.kernels.arrays import (
    Array,
    Unsupported,
    as_numpy,
    from_numpy,
    known,
    only,
    text_scalar,
)
from ppl.runtime.kernels.registry import function
from ppl.runtime.kernels.text import contains


def translated(pattern: str) -> re2.Translation:
    translation = re2.translate(pattern)
    if translation is None:
        raise Unsupported
    return translation


def run(kernel: Callable[..., Array], text: Array, *arguments: Any, **options: Any) -> Array:
    try:
        return kernel(text, *arguments, **options)
    except ValueError:  # RE2 finds the pattern too large
        raise Unsupported from None


def agreeing(text: Array, translation: re2.Translation) -> Array:
    """The text, unknown in the rows on which the engines could differ."""
    valid = known(len(text))
    if translation.needs_ascii:
        valid &= as_numpy(pc.string_is_ascii(text), len(text))
    for ending in translation.unsafe_endings:
        valid &= ~as_numpy(pc.ends_with(text, ending), len(text))
    return only(valid, text)


@function()
def is_pattern(patterns: Array) -> Array:
    distinct = pc.unique(patterns).drop_null()
    if len(distinct) > 1 + len(patterns) // 8:
        raise Unsupported
    accepted = [re2.is_valid(pattern) for pattern in distinct.to_pylist()]
    return pc.is_in(patterns, distinct.filter(from_numpy(np.array(accepted, bool))))


@function(fixed=1)
def matches(text: Array, pattern: str) -> Array:
    translation = translated(pattern)
    whole = rf"\A{translation.source()}\z"
    return run(pc.match_substring_regex, agreeing(text, translation), whole)


@function(fixed=1)
def find(text: Array, pattern: str) -> Array:
    translation = translated(pattern)
    if translation.java.literal:
        return contains(text, text_scalar(translation.java.literal))
    return run(pc.match_substring_regex, agreeing(text, translation), translation.source())


@function(fixed=2)
def found_group(text: Array, pattern: str, number: int) -> Array:
    return _group(text, translated(pattern), number, "{}")


@function(fixed=2)
def matched_group(text: Array, pattern: str, number: int) -> Array:
    return _group(text, translated(pattern), number, r"\A{}\z")


def _group(text: Array, translation: re2.Translation, number: int, frame: str) -> Array:
    if not translation.can_capture(number):
        raise Unsupported
    source = translation.source(lambda group: "(?P<wanted>" if group == number else "(?:")
    (group,) = run(pc.extract_regex, agreeing(text, translation), frame.format(source)).flatten()
    # Arrow gives an empty text for a group that took no part, where Java gives null.
    if translation.may_skip(number):
        return only(as_numpy(pc.binary_length(group), len(text)) > 0, group)
    return group
