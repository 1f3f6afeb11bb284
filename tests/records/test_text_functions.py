import sys

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ppl.runtime.records import text_functions

FUNCTIONS = [function for function, _ in text_functions._ONE_FOR_EACH]
SPACES = [character for character in map(chr, range(sys.maxunicode)) if character.isspace()]
LETTERS = st.sampled_from([*"aZ09_ \0ßİ²\u200b\u180e\ufeff😀", *SPACES])
BATCHES = st.lists(st.text(LETTERS, max_size=6) | st.text("aB1 \t", max_size=6), min_size=2)


def sliced(texts):
    return pa.array(texts, pa.large_string())[1:]


@given(BATCHES)
def test_splitting_gives_pythons_words(texts):
    words = text_functions.apply(str.split, sliced(texts), flattened=True)
    assert words.to_pylist() == [word for text in texts[1:] for word in text.split()]


@pytest.mark.parametrize("space", SPACES, ids=ascii)
def test_each_kind_of_white_space_splits_alone(space):
    words = text_functions.apply(str.split, sliced(["", f"a{space}b"]), flattened=True)
    assert words.to_pylist() == ["a", "b"]


@given(BATCHES, st.sampled_from(FUNCTIONS))
def test_a_kernel_gives_pythons_results_or_declines(texts, function):
    results = text_functions.apply(function, sliced(texts), flattened=False)
    if results is None:
        assert not "".join(texts[1:]).isascii()
    else:
        assert results.to_pylist() == list(map(function, texts[1:]))


def test_a_kernel_is_used_only_where_python_would_do_the_same():
    assert text_functions.apply(str.split, sliced(["", "a b"]), flattened=False) is None
    assert text_functions.apply(str.lower, sliced(["", "AB"]), flattened=True) is None
    assert text_functions.apply(len, sliced(["", None]), flattened=False) is None
