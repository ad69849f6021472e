"""Stored profiles score as the exact ones do, and Z-norm favours nobody."""

import re

import numpy as np
import pytest

from kakite.index.style.bloom import false_hits
from kakite.index.style.matrix import TermMatrix
from kakite.index.style.quotation import owned
from kakite.retrieval.fitting.profiler import Profiler
from kakite.retrieval.scorers import FUSED
from kakite.retrieval.scorers.normalisation import COVARIATES, KINDS, Batch, norms, standardise
from kakite.retrieval.scorers.scorer import DenseScorer
from kakite.retrieval.search.question import Question


@pytest.fixture
def view(latin_index):
    with latin_index.reader.view() as view:
        yield view


@pytest.fixture(scope="module")
def described(latin_index):
    with latin_index.reader.view() as view:
        return [view.fitted.model.describe(view.text(number)) for number in view.candidates]


def scoring(view, text):
    return Question.of_text(view, text).reading().scoring


@pytest.mark.parametrize("name", FUSED)
def test_stored_scores_are_the_exact_ones(view, described, latin, name):
    ensemble, cohort, place = view.fitted.ensemble, view.cohort(), view.fitted.place(name)
    each = ensemble.scorers[name]
    exact = each.profiles(TermMatrix.of([own.counts for own in described]))
    others = Batch(ensemble.queries(cohort.texts)[place])
    usable = ~owned(cohort.fingerprints, [own.shingles for own in described])
    sizes = TermMatrix.of([own.counts for own in described]).sizes
    found = each.norms(others(exact), others.queries.covariates, usable, sizes)
    readings = [Question.of_text(view, latin.text(3, n)).reading() for n in (300, 2000, 9000)]
    batch = Batch(ensemble.queries(TermMatrix.of([reading.counts for reading in readings]))[place])
    z = standardise(batch(exact), batch.queries.covariates, found)
    profiles = list(map(view.profile, view.candidates))
    stored = [r.scoring.z_scores(profiles, len(profiles))[:, place] for r in readings]
    if isinstance(each.scorer, DenseScorer):
        assert np.transpose(stored) == pytest.approx(z, abs=0.15, rel=0.03)
        return
    # A Bloom filter's false hits add their noise to the deviation, and no bias.
    weights, rates = batch.queries.weights, np.c_[[false_hits(p.present) for p in profiles]]
    asked = others.queries.weights
    deviation = np.sqrt(found[:, -1:] ** 2 + rates * asked.dots(asked.values).mean())
    errors = np.transpose(stored) * deviation - z * found[:, -1:]
    assert abs(np.mean(errors / deviation)) < 0.25
    noise = np.sqrt(rates * weights.dots(weights.values))
    assert (errors / noise).std() == pytest.approx(1, abs=0.4)


@pytest.mark.parametrize("name", FUSED)
def test_a_batch_is_a_sum_of_weight_times_value(view, described, name):
    each = view.fitted.ensemble.scorers[name]
    queries = view.fitted.ensemble.queries(view.cohort().texts[:3])[view.fitted.place(name)]
    profiles = each.profiles(TermMatrix.of([own.counts for own in described[:2]]))
    plain = np.zeros((2, 3))
    for (n, row), _ in np.ndenumerate(plain):
        columns, weights, _ = queries.weights.rows()[row]
        if isinstance(each.scorer, DenseScorer):
            plain[n, row] = weights @ profiles[n, columns]
        else:
            has = np.isin(columns, profiles.rows()[n].features)
            plain[n, row] = weights @ (has - each.scorer.prevalence(columns))
    assert Batch(queries)(profiles) == pytest.approx(plain, abs=1e-3)


@pytest.mark.parametrize("characters", [1, 2000])
def test_terms_add_up_to_the_z_scores(view, latin, characters):
    found = scoring(view, latin.text(3, characters))
    profiles = list(map(view.profile, view.candidates[:5]))
    terms = found.terms(profiles)
    assert list(terms) == list(FUSED)
    sums = [each.by_feature.sum(axis=1) + each.offset for each in terms.values()]
    assert np.transpose(sums) == pytest.approx(
        found.z_scores(profiles, len(profiles))[:, :-1], abs=1e-3
    )
    assert all(each.by_feature.shape == (5, len(each.features)) for each in terms.values())


def test_strangers_score_alike_against_much_text_little_text_and_almost_none(view, latin):
    texts = [latin.text(50 + n, size) for n, size in enumerate((1, 9, 60, 600, 30_000))]
    described = list(map(view.fitted.model.describe, texts))
    matrix = TermMatrix.of([each.counts for each in described])
    profiles = list(Profiler(view.fitted, view.cohort()).profiles(described, matrix))
    z = np.array(
        [scoring(view, latin.text(n)).z_scores(profiles, len(profiles)) for n in range(100, 130)]
    )
    assert np.abs(z.mean(axis=0)).max() < 1 and z.std(axis=0).max() < 2


def test_norms_recover_each_candidates_offset_and_leave_out_their_own_text():
    random = np.random.default_rng(0)
    size = 40_000  # so many that the priors count for little
    covariates = np.column_stack([np.ones(size), random.uniform(-1, 1, (size, COVARIATES - 1))])
    truth = np.column_stack([random.uniform(-3, 3, (2, COVARIATES)), [0.5, 2.0]])
    scores = truth[:, :-1] @ covariates.T + truth[:, -1:] * random.normal(size=(2, size))
    usable = np.ones((2, size), bool)
    scores[0, :50], usable[0, :50] = 1000, False
    found = norms(scores, covariates, usable, 1.0)
    assert found == pytest.approx(truth, abs=0.1)
    covariates[:, 1] = 1  # long texts, whose kind is corrected for in full
    noise = random.normal(size=(2, size))
    z = standardise(truth[:, :-1] @ covariates.T + truth[:, -1:] * noise, covariates, found)
    assert z.mean(axis=1) == pytest.approx([0, 0], abs=0.06)
    assert z.std(axis=1) == pytest.approx([1, 1], abs=0.03)


def test_a_shorter_texts_kind_is_corrected_for_less():
    random = np.random.default_rng(0)
    covariates, found = random.uniform(0, 1, (4, COVARIATES)), random.uniform(1, 2, COVARIATES + 1)
    plain = [
        (5 - found[:3] @ row[:3] - row[1] * (found[3:-1] @ row[3:])) / found[-1]
        for row in covariates
    ]
    assert standardise(np.full((1, 4), 5), covariates, found[None])[0] == pytest.approx(plain)


def test_a_texts_kind_is_its_place_along_the_first_directions_from_the_cohorts_mean(view):
    ensemble, texts = view.fitted.ensemble, view.cohort().texts
    weights = ensemble.scorers["whitened"].weights(texts)[0]
    directions = ensemble.style.whitening.directions[:, :KINDS]
    plain = np.array([values @ directions[columns] for columns, values, _ in weights.rows()])
    for each in ensemble.queries(texts):
        assert each.covariates[:, -KINDS:] == pytest.approx(plain - plain.mean(axis=0), abs=1e-3)


@pytest.mark.parametrize("rows", [0, 40])
def test_without_a_usable_cohort_the_norms_are_the_usual_ones(rows):
    found = norms(np.ones((1, rows)), np.ones((rows, COVARIATES)), np.zeros((1, rows), bool), 3.0)
    assert found.tolist() == [[*[0] * COVARIATES, 3]]


def test_the_last_term_is_the_part_of_whitened_that_marks_make(view, latin):
    """Never using a common word is a mark, and an ordinary author has hardly any."""
    ensemble, model, word = view.fitted.ensemble, view.fitted.model, latin.words[1]
    text = latin.text(30, 8000)
    texts = (text, re.sub(rf"\b{word}\b", "xy", text, flags=re.IGNORECASE))
    counts = TermMatrix.of([model.describe(each).counts for each in texts])
    values, marked = ensemble.values(counts), ensemble.marks.of(ensemble.style, counts)
    whole = values[view.fitted.place("whitened")][:, : marked.shape[1]]
    assert values[-1].tolist() == np.where(marked, whole, 0).tolist()
    assert marked[0].mean() < 0.01
    lost = ensemble.style.select(counts).dense(len(ensemble.style.features))[:, : marked.shape[1]]
    assert (marked[1] & ~marked[0] & (lost[1] < lost[0])).any()
