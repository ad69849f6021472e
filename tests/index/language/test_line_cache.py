import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kakite.index.language import line_cache
from kakite.index.language.line_cache import Lexicon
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
            found = cache("".join(f"{line}\n" for line in lines), Lexicon())
            assert found[:, 1:].tolist() == [[len(line), digest(line)] for line in lines]


def test_a_line_is_worked_out_once():
    asked = []
    cache = line_cache.LineCache(lambda line: asked.append(line) or row(line), 2)
    cache("猫\n犬\n猫\n", Lexicon())
    cache("犬\n鳥\n", Lexicon())
    assert sorted(asked) == sorted("猫犬鳥")


def test_a_lexicon_spares_a_new_cache_the_lines_that_several_texts_had():
    old, asked = line_cache.LineCache(row, 2), []
    lexicon = Lexicon.fit(old(text, Lexicon()) for text in ("猫\n犬\n", "鳥\n猫\n"))
    new = line_cache.LineCache(lambda line: asked.append(line) or row(line), 2)
    text = "犬\n猫\n馬\n"
    assert new(text, lexicon).tolist() == old(text, Lexicon()).tolist()
    assert asked == ["犬", "馬"]


def test_one_lexicon_s_rows_never_reach_another_s_texts():
    cache = line_cache.LineCache(row, 2)
    right = cache("猫\n", Lexicon())
    wrong = right.copy()
    wrong[:, 1:] += 1
    assert cache("猫\n犬\n", Lexicon(wrong))[0].tolist() == wrong[0].tolist()
    assert cache("猫\n", Lexicon()).tolist() == right.tolist()
