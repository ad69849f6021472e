"""Counting by hashed keys, against counting the strings themselves."""

from collections import Counter
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kakite.index.document import Document
from kakite.index.language import ANALYSERS, Analyser
from kakite.index.language.analysis import _REPEATS, _WINDOW
from kakite.index.language.streams import Family, variables
from kakite.index.style import model
from kakite.index.style.pieces import groups, pieces
from kakite.index.style.vocabulary import FEATURES, Counts, Vocabulary

quick = settings(derandomize=True, deadline=None, max_examples=60)
texts = st.text("猫が走る。、𠮷😀 Abİ1.\n\0", max_size=60)
languages = st.sampled_from(list(ANALYSERS))


def keys_of(analysis):
    return [each.keys for each in analysis.grams()]


def analyse(text, language):
    return Analyser(language).analyse(text)


def nothing(analysis):
    return np.zeros(len(analysis.form.text), bool)


def as_dict(counts):
    assert (np.diff(counts.features) > 0).all()
    return dict(zip(counts.features.tolist(), counts.counts.tolist(), strict=True))


@quick
@given(texts, languages, st.integers(0, 40), st.integers(0, 5))
def test_keys_of_character_grams_count_as_the_strings_do(text, language, start, size):
    analysis = analyse(text, language)
    aside, form = nothing(analysis), analysis.form.text
    aside[start : start + size] = True
    kept = form[:start] + form[start + size :]
    for found in analysis.grams(aside):
        if found.family.stream == "characters":
            n = found.family.n
            plain = [kept[i : i + n] for i in range(len(kept) - n + 1)]
            assert len(set(zip(found.keys, plain, strict=True))) == len(set(plain))
            assert len(set(found.keys)) == len(set(plain))


@quick
@given(st.lists(st.sampled_from(["a", "to", "too", "ot", "the"]), max_size=40))
def test_keys_of_word_grams_count_as_the_words_do(words):
    analysis = analyse(" ".join(words), "other")
    for found in analysis.grams():
        if found.family.stream == "words":
            n = found.family.n
            plain = [" ".join(words[i : i + n]) for i in range(len(words) - n + 1)]
            spans = zip(found.start, found.end, strict=True)
            assert [analysis.form.text[start:end] for start, end in spans] == plain
            assert len(set(zip(found.keys, plain, strict=True))) == len(set(plain))
            assert len(set(found.keys)) == len(set(plain))


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("ja", "猫は、走るが犬は歩く。鳥は，飛ぶが、魚、虫は"),
        ("other", "So, the cat ran, and so the dog , and, so"),
    ],
)
def test_a_comma_or_none_are_two_variants_of_the_word_before(language, text):
    analysis = analyse(text, language)
    (found,) = [each for each in analysis.grams() if each.family.stream == "commas"]
    form, words = analysis.form.text, analysis.masked
    plain = [
        (word, form[end : end + 1] in ("、", ","))
        for word, start, end in zip(*words, strict=True)
        if form[start:end].isalpha()
    ]
    assert {comma for _, comma in plain} == {True, False}
    for keys, things in ((found.keys, plain), (variables(found.keys), [w for w, _ in plain])):
        assert len(set(zip(keys, things, strict=True))) == len(set(keys)) == len(set(things))


def test_a_familys_keys_do_not_depend_on_the_other_families():
    class Wider(ANALYSERS["other"]):
        views = {"new": (Family("characters", 5),), **ANALYSERS["other"].views}  # noqa: RUF012

    usual = analyse("The tide came in, and we went home.", "other")
    keys = {each.family.name: each.keys.tolist() for each in usual.grams()}
    wider = {
        e.family.name: e.keys.tolist()
        for e in Wider(usual.text, usual.common, usual.lexicon).grams()
    }
    assert wider.pop("characters 5") and wider == keys


@pytest.mark.parametrize("language", list(ANALYSERS))
@pytest.mark.parametrize("seed", range(6))
def test_repeats_are_the_later_ones_of_runs_that_keep_recurring(language, seed):
    random, size = np.random.default_rng(seed), ANALYSERS[language].repeat

    def letters(count):
        return "".join(random.choice(list("山川海空花鳥風月雪雨"), count))

    refrain = letters(size + seed * size // 3)
    text = "".join(letters(random.integers(_WINDOW * 0.4)) + refrain for _ in range(30))
    places, plain = {}, np.zeros(len(text), bool)
    for multiple, times in _REPEATS:
        length = multiple * size
        for at in range(len(text) - length + 1):
            seen = places.setdefault(text[at : at + length], [])
            seen.append(at)
            if len(seen) >= times and at - seen[-times] <= _WINDOW:
                for later in seen[1 - times :]:
                    plain[later : later + length] = True
    assert plain.any() and not plain[: text.index(refrain) + size].any()
    assert analyse(text, language).repeats.tolist() == plain.tolist()


@quick
@given(texts, texts, languages)
def test_counts_are_those_of_each_known_key_and_of_each_open_one(fitted_on, text, language):
    vocabulary = Vocabulary.fit([keys_of(analyse(fitted_on + text[::2], language))])
    analysis, numbers = analyse(text, language), {k: n for n, k in enumerate(vocabulary.keys)}
    open_families = {family.name for family in analysis.views["lexis"]}
    known, rare = Counter(), Counter()
    for place, found in enumerate(analysis.grams()):
        for key in found.keys:
            if key in numbers:
                known[numbers[key]] += 1
                assert vocabulary.family[numbers[key]] == place
            elif found.family.name in open_families:
                rare[place, key] += 1
    counts = vocabulary.count(analysis, nothing(analysis))
    hashed = counts.features >= len(vocabulary)
    assert {n: c for n, c in as_dict(counts).items() if n < len(vocabulary)} == known
    found = zip(vocabulary.families(counts.features)[hashed], counts.counts[hashed], strict=True)
    assert sorted(found) == sorted((place, count) for (place, _), count in rare.items())
    assert counts.characters == len(analysis.form.text)


@quick
@given(texts, languages, st.lists(st.integers(0, 60), max_size=3))
def test_a_part_counts_the_grams_that_begin_in_it(text, language, cuts):
    whole = analyse(text, language)
    vocabulary, aside = Vocabulary.fit([keys_of(whole)]), nothing(whole)
    aside[3:7] = True
    edges = sorted(min(at, len(aside)) for at in (0, *cuts, len(aside)))
    grams = list(whole.grams(aside))
    starts = np.concatenate([found.start for found in grams])
    numbers = vocabulary.numbers(whole, grams)
    parts = vocabulary.count_parts(whole, aside, np.array(edges[:-1]))
    for part, start, end in zip(parts, edges[:-1], edges[1:], strict=True):
        inside = (starts >= start) & (starts < end) & (numbers >= 0)
        assert as_dict(part) == Counter(numbers[inside].tolist())
        assert part.characters == (~aside[start:end]).sum()
    assert as_dict(Counts.sum(parts)) == as_dict(vocabulary.count(whole, aside))


def test_known_features_are_those_seen_twice_and_the_commonest_come_first():
    sample = analyse("abab abab cd", "other")
    vocabulary = Vocabulary.fit([keys_of(sample)])
    seen = Counter(key for found in sample.grams() for key in found.keys.tolist())
    assert set(vocabulary.keys.tolist()) == {key for key, count in seen.items() if count > 1}
    assert (np.diff([seen[key] for key in vocabulary.keys.tolist()]) <= 0).all()
    assert vocabulary.number(vocabulary.keys).tolist() == list(range(len(vocabulary)))


def test_of_two_keys_that_want_one_slot_the_commoner_is_known():
    keys = np.array([5 << 50, (5 << 50) + (1 << 30), 9 << 50], np.uint64)
    vocabulary = Vocabulary(keys, np.zeros(3, np.uint8))
    assert vocabulary.number(np.append(keys, np.uint64(77))).tolist() == [0, -1, 2, -1]


@quick
@given(st.lists(st.dictionaries(st.sampled_from([0, 1, 7, FEATURES - 1]), st.integers(1, 10**6))))
def test_counts_add_up(rows):
    parts = [
        Counts(np.array(sorted(row), np.int32), np.array([row[f] for f in sorted(row)]), 3)
        for row in rows
    ]
    total = Counts.sum(parts)
    assert as_dict(total) == pytest.approx(sum(map(Counter, rows), Counter()))
    assert total.characters == 3 * len(rows)


@quick
@given(st.lists(st.integers(0, 70), min_size=1, max_size=8))
def test_a_long_text_is_analysed_in_parts_that_lose_nothing(sizes):
    text = "\0".join("x" * size for size in sizes)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(model, "_PART", 10)
        parts = [each.text for each in model.Model(Analyser("other"), None, None, None).parts(text)]
    assert "".join(parts) == text and max(map(len, parts)) <= 20
    if max(sizes) < 10:
        assert all(part.endswith("\0") for part in parts[:-1])


@quick
@given(st.lists(st.tuples(st.integers(1, 3000), st.sampled_from([None, "a"])), min_size=1))
def test_pieces_lose_nothing_and_are_neither_tiny_nor_huge(shapes):
    documents = [Document("x", chr(65 + n) * size, group) for n, (size, group) in enumerate(shapes)]
    found = [piece.text.replace("\0", "") for piece in pieces(documents)]
    by_group = sorted(zip(groups(documents), range(len(shapes)), strict=True))
    assert "".join(found) == "".join(documents[n].text for _, n in by_group)
    assert all(len(text) < 1500 and (len(text) >= 350 or len(found) == 1) for text in found)


def test_posts_without_a_thread_are_grouped_by_day_or_else_in_runs():
    days = [Document("x", "post", time=datetime(2020, 1, 1 + n // 3, n)) for n in range(7)]
    assert groups(days) == [0, 0, 0, 1, 1, 1, 2]
    threads = [Document("x", "post", "ab"[n % 2], time=each.time) for n, each in enumerate(days)]
    assert groups(threads) == [0, 1, 0, 1, 0, 1, 0]
    runs = groups([Document("x", "p" * 50)] * 100)
    assert runs == sorted(runs)
    assert len(set(runs)) >= 4 and min(Counter(runs).values()) >= 10
