import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trueup.text import words

PIECES = [b"cart", b"Cart", b"cart_total", b"_", b"7", b" ", b"-", b"\n", b"\xc3\xa9", b"\xff"]
WANTED = {b"cart", b"cart_total", b"total", b"7"}


@pytest.mark.parametrize("threshold", [-1, 10**9], ids=["automaton", "split"])
@given(pieces=st.lists(st.sampled_from(PIECES)))
def test_a_word_counts_only_where_it_stands_whole(threshold, pieces):
    data = b"".join(pieces)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(words, "_WORTH_AN_AUTOMATON", threshold)
        assert words.WordSet(WANTED).held_in(data) == WANTED & set(re.findall(rb"\w+", data))


@pytest.mark.parametrize("count", [0, 2500, 20_000])
def test_any_number_of_words_is_found_in_a_long_text(count):
    wanted = {b"name_%d" % (number * 7919) for number in range(count)}
    assert words.WordSet(wanted).held_in(b" ".join(wanted) + b" x" * 600_000) == wanted
