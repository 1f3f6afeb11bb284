import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ppl.runtime.data.lines import Block
from ppl.runtime.data.scanning import places_of


@given(st.lists(st.integers(0, 40) | st.integers(8, 12)))
def test_every_separator_is_found(lengths):
    data = b"\n".join(b"x" * length for length in lengths)
    expected = [place for place, byte in enumerate(data) if byte == 10]
    assert places_of(10, np.frombuffer(data, np.uint8)).tolist() == expected


@given(st.text("a é\r\n"), st.text("a é\r\n"))
def test_a_block_that_is_large_enough_for_arrow_has_the_same_lines(head, tail):
    text = head + "long " * 60_000 + tail
    data = text.encode()
    expected = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    column = Block.of(data, 0, len(data), "file", 0).lines()
    assert not column.in_python
    assert column.values == expected
