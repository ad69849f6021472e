import random
import tempfile
from dataclasses import replace

import numpy as np
import pytest

import kakite
from kakite.retrieval.evaluation.folds import CrossValidation, Folds

Document = kakite.Document


def test_no_group_is_on_both_sides_and_nobody_drops_out(tmp_path, synthetic):
    threads = [
        Document(author, synthetic.text(n, 700, thread), f"thread {thread}")
        for thread in range(7)
        for n, author in enumerate("abc")
        if (thread + n) % 3
    ]
    lone = Document("lone", synthetic.text(5), "thread 0")
    others = synthetic.documents([6], 2)
    index = kakite.build(tmp_path / "i", [*threads, lone], background=others, jobs=1)
    with index, index.reader.view() as view:
        folds = Folds.draw(view.catalogue, view.candidates.tolist(), CrossValidation(3))
        asked = []
        for fold in range(3):
            known, queries = list(folds.known(fold)), folds.queries(fold)
            assert {each.author for each in known} == {"a", "b", "c", "lone", "author06"}
            assert sum(each.background for each in known) == 2
            held = {query.name.partition(" @")[0] for query in queries}
            assert held.isdisjoint(each.group for each in known if each.author != "lone")
            asked += [query.text for query in queries]
    assert sorted(asked) == sorted(each.text for each in threads)


@pytest.mark.parametrize(
    ("each", "characters", "length", "lengths"),
    [
        (2, 1500, 700, [700] * 2),
        (2, 1500, 2000, []),
        (2, 12_000, None, [10_000, 2000]),
        (2, 12_000, 100, [100] * 10),
        (12, 200, None, [500] * 2),
        (12, 200, 1000, [1000]),
        (12, 500, 1000, []),
        (2, 499, 500, [499]),
        (2, 200, None, [200]),
    ],
)
def test_long_groups_are_cut_and_only_posts_pooled(tmp_path, each, characters, length, lengths):
    documents = [Document("a", chr(0x3042 + n) * characters) for n in range(each)]
    with kakite.build(tmp_path / "i", documents, jobs=1) as index, index.reader.view() as view:
        folds = Folds.draw(view.catalogue, view.candidates.tolist(), CrossValidation(2, length))
        assert [len(query.text) for query in folds.queries(0)] == lengths


@pytest.mark.parametrize(("most", "asked"), [(8, 4), (24, 6)])
def test_more_text_brings_no_more_queries(tmp_path, synthetic, monkeypatch, most, asked):
    monkeypatch.setattr("kakite.retrieval.evaluation.folds._MOST_QUERIES", most)
    documents = synthetic.documents(6, 2, 500)
    with kakite.build(tmp_path / "i", documents, jobs=1) as index, index.reader.view() as view:
        folds = Folds.draw(view.catalogue, view.candidates.tolist(), CrossValidation(2, 100))
        queries = folds.queries(0) + folds.queries(1)
        assert len({query.author for query in folds.queries(0)}) == asked
    assert len(queries) == most


def test_neighbouring_posts_are_held_out_together(tmp_path, synthetic):
    posts = [Document("a", f"{n:03}{synthetic.text(0, 47, n)}") for n in range(200)]
    with kakite.build(tmp_path / "i", posts, jobs=1) as index, index.reader.view() as view:
        folds = Folds.draw(view.catalogue, view.candidates.tolist(), CrossValidation(2))
        known = np.isin(range(200), [int(each.text[:3]) for each in folds.known(0)])
    assert 60 <= known.sum() <= 140
    assert np.count_nonzero(np.diff(known)) <= 6


def test_a_few_odd_posts_are_no_query(tmp_path, synthetic):
    documents = [Document("a", synthetic.text(0), "long"), Document("a", "おやすみ", "short")]
    with kakite.build(tmp_path / "i", documents, jobs=1) as index, index.reader.view() as view:
        folds = Folds.draw(view.catalogue, view.candidates.tolist(), CrossValidation(2))
        assert [len(query.text) > 1000 for n in (0, 1) for query in folds.queries(n)] == [True]


def test_every_method_gets_the_same_folds_and_nothing_is_left(
    synthetic_index, tmp_path, monkeypatch
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with kakite.open(synthetic_index, jobs=1) as index:
        found = index.evaluate(methods=["default", "tankard"], folds=2, mask=False)
    default, tankard = (
        [(each.query, each.fold) for each in found.outcomes if each.method == method]
        for method in found.results
    )
    assert default == tankard
    assert len(set(default)) == 48
    assert found["default"].precision_at_1 > 0.9
    assert not list(tmp_path.iterdir())


def test_shuffled_labels_are_at_chance(tmp_path, synthetic):
    documents = synthetic.documents(48, 1, 600)  # no two groups share a style
    authors = random.Random(0).sample("abcdefgh" * 6, 48)
    shuffled = [replace(d, author=author) for d, author in zip(documents, authors, strict=True)]
    with kakite.build(tmp_path / "i", shuffled, jobs=1) as index:
        assert index.evaluate(folds=2, mask=False)["default"].precision_at_1 < 0.3
        assert index.evaluate(shuffled, mask=False)["default"].precision_at_1 > 0.9


def test_a_work_that_is_in_twice_is_not_asked(tmp_path, synthetic):
    documents = synthetic.documents(2, 1)
    editions = [replace(each, text=each.text[5:], group="other") for each in documents]
    index = kakite.build(tmp_path / "i", documents + editions, jobs=1)
    with index, pytest.raises(kakite.Error, match="largely copied"):
        index.evaluate()


def test_one_group_each_is_refused(tmp_path, synthetic):
    index = kakite.build(tmp_path / "i", synthetic.documents(2, 1), jobs=1)
    with index, pytest.raises(kakite.Error, match="no candidate has two"):
        index.evaluate()
