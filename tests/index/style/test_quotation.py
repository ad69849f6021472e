"""Bloom filters and the quotations found with them, against sets of strings."""

import numpy as np
import pytest

from kakite.index.language import ANALYSERS, Analyser
from kakite.index.language.text import covered
from kakite.index.style.bloom import Probes, false_hits
from kakite.index.style.profile import Profile
from kakite.index.style.quotation import Shingles, fingerprints, owned, quotations, stock_phrases

NO_STOCK = Probes(np.empty(0, np.uint64)).filter(8)


def letters(count, seed):
    return "".join(np.random.default_rng(seed).choice(list("山川海空花鳥風月雪雨木石火水"), count))


def shingles(text, language="ja"):
    analysis = Analyser(language).analyse(text)
    return Shingles.of(analysis.shingles, analysis.shingle)


def test_a_filter_of_any_size_holds_all_its_keys():
    keys = np.random.default_rng(0).integers(1 << 63, size=3000)
    sizes = (0, 1, 2, 33, 3000)
    found = Probes(keys).found([Probes(keys[:size]).filter(8) for size in sizes])
    assert all(row[:size].all() for row, size in zip(found, sizes, strict=True))
    assert not found[0].any()


@pytest.mark.parametrize(("bits", "rate"), [(8, 0.04), (16, 0.009)])
@pytest.mark.parametrize("step", [1, 1 << 12])
def test_false_hits_are_as_rare_as_stated_even_for_keys_in_a_row(bits, rate, step):
    keys = np.arange(200_000) * step
    found = Probes(keys[20_480:]).found([Probes(keys[:20_480]).filter(bits)])
    assert found.mean() == pytest.approx(rate, rel=0.2)


@pytest.mark.parametrize("count", [0, 3, 40, 5000])
def test_a_filter_knows_its_own_rate_of_false_hits(count):
    words = Probes(np.arange(count)).filter(16)
    found = Probes(np.arange(count, count + 200_000)).found([words])
    assert found.mean() == pytest.approx(false_hits(words), rel=0.1, abs=5e-4 * (count < 9))


@pytest.mark.parametrize("language", list(ANALYSERS))
def test_quotations_are_the_long_runs_that_a_source_has(language):
    known, size = [letters(3000, seed) for seed in range(3)], ANALYSERS[language].shingle
    sources = [shingles(text, language) for text in known]
    least = size + sources[0].run - 1
    borrowed = known[1][:70], known[0][100 : 100 + least], known[2][50 : 50 + size], known[0][-40:]
    text = "".join(letters(200 * (n > 0), 10 + n) + each for n, each in enumerate(borrowed))
    found = quotations(Analyser(language).analyse(text).letters, size, NO_STOCK, sources)
    assert found.source.tolist() == [0, 0, 1]
    for number, source in enumerate(known):
        plain = np.zeros(len(text), bool)
        for at in range(len(text) - least + 1):
            plain[at : at + least] |= text[at : at + least] in source
        own = found.source == number
        fast = covered(found.start[own], found.end[own], len(text))
        assert fast[plain].all()
        assert fast.sum() <= plain.sum() + 2 * own.sum()  # a false hit may lengthen a run


def test_a_quotation_is_found_under_other_punctuation():
    known = "We shall meet at the old bridge, when the bells have stopped; bring the lantern."
    text = "Then: WE SHALL MEET -- at the old\nbridge when the bells have stopped! Or so I read."
    analysis = Analyser("other").analyse(text)
    found = quotations(analysis.letters, analysis.shingle, NO_STOCK, [shingles(known, "other")])
    (start,), (end,) = analysis.typed(found.start, found.end)
    assert text[start:end] == "WE SHALL MEET -- at the old\nbridge when the bells have stopped"


def test_a_long_text_of_ones_own_quotes_nobody():
    analysis = Analyser("ja").analyse(letters(50_000, 0))
    sources = [shingles(letters(5000, seed)) for seed in range(1, 9)]
    assert len(quotations(analysis.letters, analysis.shingle, NO_STOCK, sources).start) <= 1


@pytest.mark.parametrize(
    ("text", "sources"), [("", 1), ("山川", 1), ("山川海空花鳥風月雪雨" * 3, 0)]
)
def test_nothing_is_found_in_nothing(text, sources):
    analysis = Analyser("ja").analyse(text)
    found = quotations(analysis.letters, analysis.shingle, NO_STOCK, [shingles(text)] * sources)
    assert not len(found.start)


@pytest.mark.parametrize("unit", ["w", "ー", "あ"])
def test_one_false_hit_does_not_make_a_long_run_of_one_letter_a_quotation(unit):
    analysis = Analyser("ja").analyse(unit * 50)
    sources = [shingles(letters(200, seed)) for seed in range(150)]
    assert not len(quotations(analysis.letters, analysis.shingle, NO_STOCK, sources).start)


def test_a_phrase_that_many_use_is_no_quotation():
    greeting = letters(20, 99)
    known = [Analyser("ja").analyse(letters(500, seed) + greeting) for seed in range(20)]
    stock = stock_phrases([each.shingles for each in known])
    text = Analyser("ja").analyse(greeting + letters(100, 50) + known[0].text[:20])
    for spared, starts in ((NO_STOCK, [0, 120]), (stock, [120])):
        found = quotations(text.letters, text.shingle, spared, [shingles(known[0].text)])
        assert found.start.tolist() == pytest.approx(starts, abs=1)


def test_a_writer_who_repeats_themselves_needs_a_longer_run():
    assert shingles(letters(500, 0) * 2).run > shingles(letters(1000, 0)).run


def test_marks_tell_whose_text_it_is():
    known = [letters(2000, seed) for seed in range(3)]
    texts = [known[2][300:800], known[0][:60], letters(500, 9), known[1][:12]]
    found = np.array([fingerprints(Analyser("ja").analyse(text).shingles) for text in texts])
    whose = owned(found, list(map(shingles, known)))
    assert np.argwhere(whose).tolist() == [[0, 1], [2, 0]]
    assert not found[3].any()


@pytest.mark.parametrize("values", [0, 7])
def test_a_profile_comes_back_from_its_bytes(values):
    present, runs = Probes(np.arange(50)).filter(16), shingles(letters(99, 0))
    given = 123, np.linspace(-1, 1, 5, dtype="f4"), np.arange(values, dtype="i1") - 3, present
    read = Profile(memoryview(Profile.of(*given, runs).data))
    found = read.counted, np.frombuffer(read.norms, "<f4"), read.values, read.present
    for a, b in zip((*given, *runs), (*found, *read.shingles), strict=True):
        assert np.array_equal(a, b)
