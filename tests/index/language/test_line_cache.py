import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kakite.index.language import line_cache
from kakite.index.language.streams import digest

LINES = st.lists(st.text("ab猫𠮷\t", max_size=5), max_size=30)


def row(line):
    return struct.pack("<2Q", len(line), digest(line))


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(LINES, max_size=6), st.sampled_from([(2, 3), (4, 50), (16, 1000)]))
def test_rows_are_right_however_often_slots_and_rows_are_reused(texts, sizes):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(line_cache, "_SLOT_BITS", sizes[0])
        patch.setattr(line_cache, "_MOST_ROWS", sizes[1])
        cache = line_cache.LineCache(row, 2)
        for lines in texts:
            found = cache("".join(f"{line}\n" for line in lines))
            assert found.tolist() == [[len(line), digest(line)] for line in lines]


def test_a_line_is_worked_out_once():
    asked = []
    cache = line_cache.LineCache(lambda line: asked.append(line) or row(line), 2)
    cache("猫\n犬\n猫\n")
    cache("犬\n鳥\n")
    assert sorted(asked) == sorted("猫犬鳥")
