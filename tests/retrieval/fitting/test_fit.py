"""The sample, the trials and the cohort: nothing that is asked may have been seen."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

import kakite
from kakite.index.language.text import BREAK
from kakite.index.storage.values import pack, unpack
from kakite.index.style.quotation import owned
from kakite.index.workers import Workers
from kakite.retrieval.fitting.cohort import HeldOut
from kakite.retrieval.fitting.features import extract
from kakite.retrieval.fitting.fit import fit_with_trials
from kakite.retrieval.fitting.fitted import Fitted
from kakite.retrieval.fitting.sample import Sample


def draw(documents, seed=0):
    own = defaultdict(list)
    for each in documents:
        own[each.author].append(each)
    return Sample.draw(own, own.get, seed)


@pytest.fixture(scope="module")
def documents(latin):
    return latin.documents(10)


@pytest.fixture(scope="module")
def fitted(documents):
    return fit_with_trials(draw(documents), Workers(1))


def test_whole_works_are_held_out_where_there_are_several(documents, latin):
    lone = kakite.Document("lone", latin.text(70, 6000), background=True)
    sample = draw([*documents, lone])
    assert sample.separable.tolist() == sample.named.tolist() and sample.named.sum() == 10
    for author, separable in enumerate(sample.separable):
        own = sample.authors == author
        assert 0 < sample.held[own].mean() <= 0.55
        shared = set(sample.works[own & sample.held]) & set(sample.works[own & ~sample.held])
        assert bool(shared) != separable


def test_the_sample_depends_on_the_seed_and_not_on_the_order_of_authors(documents):
    backward = sorted(documents, key=lambda each: each.author, reverse=True)
    one, other = draw(documents), draw(backward)
    assert (one.texts, one.held.tolist()) == (other.texts, other.held.tolist())
    assert draw(documents, seed=1).texts != one.texts


def test_the_sample_is_bounded(documents, monkeypatch):
    monkeypatch.setattr("kakite.index.language.spaced.Spaced.sample", 50)
    sample = draw(documents)
    assert 50 <= len(sample.texts) < 70 and sample.population == 10 > len(sample.named)


def test_a_trial_is_one_authors_and_is_unseen_only_if_all_of_it_was_held_out(documents):
    sample = draw(documents)
    trials = HeldOut.draw(sample)
    assert trials.unseen.any() and not trials.unseen.all()
    for pieces, author, unseen in zip(*trials, strict=True):
        assert set(sample.authors[pieces]) == {author}
        assert sample.held[pieces].all() == unseen


def test_held_out_text_does_not_shape_the_model(documents, latin):
    sample = draw(documents)
    texts = [
        latin.text(99, 500, n) if sample.held[n] else text for n, text in enumerate(sample.texts)
    ]
    one, other = (extract(s, Workers(1))[1].model for s in (sample, replace(sample, texts=texts)))
    assert np.array_equal(one.vocabulary.keys, other.vocabulary.keys)
    assert np.array_equal(one.analyser.common.keys, other.analyser.common.keys)


def test_cutting_a_text_into_pieces_adds_no_habit_of_typing(latin):
    documents = [replace(d, text=d.text.replace("\n\n", " ")) for d in latin.documents(3, 1, 6000)]
    features = extract(draw(documents), Workers(1))[1]
    typed = [features.model.describe(each.text).counts.features for each in documents]
    counted = np.concatenate([each.features for each in features.counts])
    families = [family.stream for family in features.model.analyser.kind.families()]
    gaps = counted[features.model.vocabulary.families(counted) == families.index("gaps")]
    assert len(gaps) and np.isin(gaps, np.concatenate(typed)).mean() > 0.95


def test_trials_score_authors_high_and_others_as_a_standard_normal(fitted):
    model, _, trials = fitted
    z = trials.scores[trials.unseen, :, model.place("whitened")]
    own = np.arange(z.shape[1]) == trials.authors[trials.unseen, None]
    assert z[own].mean() > 2
    assert abs(z[~own].mean()) < 0.2 and 0.8 < z[~own].std() < 1.3


def test_with_shuffled_labels_the_trials_find_nobody(latin):
    documents = [kakite.Document(f"a{n % 10}", latin.text(0, 2000, n), str(n)) for n in range(40)]
    trials = fit_with_trials(draw(documents), Workers(1))[2]
    assert np.abs(trials.own(trials.scores)[trials.present].mean(axis=0)).max() < 0.7


def test_each_row_of_the_cohort_is_one_authors(fitted, documents):
    model, cohort, _ = fitted
    texts = [BREAK.join(each.text for each in documents[n : n + 4]) for n in range(0, 40, 4)]
    shingles = list(map(model.model.shingles, texts))
    whose = owned(cohort.fingerprints, shingles)
    assert (whose.sum(axis=0) == 1).all() and whose.any(axis=1).all()
    assert len(cohort.without(shingles[3]).texts) == (~whose[3]).sum()


def test_a_fit_comes_back_from_its_bytes(fitted):
    data = pack(fitted[0].flatten())
    assert pack(Fitted.restore(unpack(data)).flatten()) == data


@pytest.mark.parametrize(("script", "size"), [("latin", 45), ("japanese", 30), ("japanese", 9)])
def test_removing_an_author_of_short_loose_posts_takes_their_rows(
    tmp_path, latin, synthetic, monkeypatch, script, size
):
    monkeypatch.setattr("kakite.retrieval.building.changes._FEWEST_ROWS", 0)
    authors = latin if script == "latin" else synthetic
    texts = {f"a{n}": authors.text(n, 3000) for n in range(4)}
    posts = [
        kakite.Document(name, text[at : at + size])
        for name, text in texts.items()
        for at in range(0, len(text) - size, size)
    ]

    def rows():
        with index.reader.view() as view:
            return len(view.cohort().texts)

    with kakite.build(tmp_path / "index", posts, jobs=1) as index:
        with index.reader.view() as view:
            names = [each.name for each in view.catalogue.candidates()]
            sample = Sample.draw(
                names, lambda n: view.catalogue.documents(view.catalogue.named(n).number), 0
            )
        trials, before = HeldOut.draw(sample), rows()
        first = sample.texts[0].split(BREAK)[0]
        name = next(post.author for post in posts if post.text.strip() == first)
        assert before == trials.unseen.sum()
        assert not index.remove(name).refitted
        assert before - rows() == (trials.authors[trials.unseen] == 0).sum() > 0


def test_a_candidate_of_one_work_is_at_no_great_disadvantage(latin, tmp_path):
    def work(author, topic, characters):
        """Half of it is in words that belong to the work."""
        own, shared = (latin.text(n, characters // 2, topic) for n in (author, 100 + topic))
        return " ".join(
            each[at : at + 100] for at in range(0, len(own), 100) for each in (own, shared)
        )

    def margin(index, author, topic):
        scores = {
            each.author: each.score for each in index.query(work(author, topic, 4000)).matches
        }
        return scores["one"] - scores["two"]

    margins = []
    for first in range(0, 16, 2):
        known = [kakite.Document("one", work(first, first, 24_000), group="only")] + [
            kakite.Document("two", work(first + 1, first + n, 12_000), group=str(n))
            for n in (20, 40)
        ]
        with kakite.build(tmp_path / str(first), known, jobs=1) as index:
            margins += [[margin(index, first + n, t) for n in (0, 1)] for t in range(60, 64)]
    theirs, rivals = np.mean(margins, axis=0)
    assert theirs > -0.7 * rivals > 0
