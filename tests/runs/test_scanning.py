import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ppl.runtime.data.scanning import places_of


@given(st.lists(st.integers(0, 40) | st.integers(8, 12)))
def test_every_separator_is_found(lengths):
    data = b"\n".join(b"x" * length for length in lengths)
    expected = [place for place, byte in enumerate(data) if byte == 10]
    assert places_of(10, np.frombuffer(data, np.uint8)).tolist() == expected
