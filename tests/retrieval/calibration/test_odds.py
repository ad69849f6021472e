"""The formulas of the odds, and the three losses that are fitted."""

import statistics

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit, logsumexp

from kakite.retrieval.calibration import fusion, odds
from kakite.retrieval.scorers.scorer import SIZES


def right(trials):
    return trials.nearness.argmax(axis=1) == trials.authors


def presence_rows(count):
    random = np.random.default_rng(0)
    fields = -np.sort(-random.normal(size=(count, 20)))
    fields[:, 0] += random.uniform(0, 4, count)
    return odds.features(fields, random.choice(SIZES, count), 100)


@pytest.mark.parametrize("fitted", ["weights", "sharpness", "presence"])
def test_each_loss_has_the_gradient_that_it_claims(simulate, monkeypatch, fitted):
    trials, checked = simulate([0.7] * 3, count=60), []
    trials = trials._replace(sizes=np.geomspace(0.5, 300, 60))

    def check(loss, usual, pull):
        at = usual + np.random.default_rng(0).normal(0, 0.3, len(usual))
        numeric = approx_fprime(at, lambda x: loss(x)[0], 1e-7)
        assert loss(at)[1] == pytest.approx(numeric, rel=1e-3, abs=1e-3)
        checked.append(np.abs(numeric).max())
        return usual

    monkeypatch.setattr(odds, "minimise", check)
    monkeypatch.setattr(fusion, "minimise", check)
    if fitted == "weights":
        fusion.Fusion.fit(trials, np.full((len(SIZES), 3), 0.3), np.ones(3), 0, 0)
    elif fitted == "sharpness":
        odds.fit_sharpness(trials.nearness, right(trials), trials.sizes, 0.3)
    else:
        odds.fit_presence(presence_rows(60), np.arange(60) % 2.0, 0.3)
    assert min(checked) > 0.1


def test_the_prior_pulls_as_a_normal_one_does():
    def loss(at):
        return ((at - 2) ** 2).sum() / 2, at - 2

    found = odds.minimise(loss, np.array([0.0, 1.0]), np.array([3.0, 1.0]))
    assert found == pytest.approx([0.5, 1.5], abs=1e-4)


def test_the_sharpness_of_normal_evidence_is_the_authors_lift(simulate):
    trials = simulate([1.2], count=8000)
    found = odds.fit_sharpness(trials.nearness, right(trials), trials.sizes, 1)
    assert found == pytest.approx(np.full(len(SIZES), 1.2), abs=0.12)


def test_presence_is_learned_from_many_rows_and_is_the_usual_from_none():
    rows = presence_rows(8000)
    truth = expit(rows @ odds.PRESENCE + 1.5)
    present = np.random.default_rng(1).random(len(rows)) < truth
    assert np.abs(expit(rows @ odds.fit_presence(rows, present * 1.0, 1)) - truth).mean() < 0.02
    assert odds.fit_presence(rows[:0], np.empty(0), 1) == pytest.approx(odds.PRESENCE)


def test_a_length_between_two_fitted_ones_takes_a_share_of_each():
    each = np.eye(len(SIZES))
    assert odds.blend(SIZES) == pytest.approx(each)
    assert odds.blend(np.sqrt(SIZES[0] * SIZES[1])) == pytest.approx((each[0] + each[1]) / 2)
    assert odds.blend(np.array([1e-3, 1e6])) == pytest.approx(each[[0, -1]])
    assert odds.nearest(SIZES * 1.2).tolist() == list(range(len(SIZES)))


@pytest.mark.parametrize("count", [2, 5, 200])
def test_a_lead_is_in_deviations_of_the_runners_up(count):
    field = -np.sort(-np.random.default_rng(0).normal(size=count))
    rest, pull = field[1 : odds.FIELD].tolist(), odds._SPREAD_PULL
    squares = statistics.pvariance(rest) * len(rest) + pull * odds._USUAL_SPREAD**2
    plain = (field[0] - statistics.mean(rest)) / (squares / (len(rest) - 1 + pull)) ** 0.5
    assert odds.lead(field[:1], field) == pytest.approx([plain])
    assert odds.lead(field[:1] + 5, field + 5) == pytest.approx([plain])


def test_those_behind_the_field_weigh_what_a_normal_crowd_would():
    crowd = -np.sort(-np.random.default_rng(0).normal(size=20_000))
    field, behind = np.split(crowd, [odds.FIELD])
    assert odds.log_rest(field, 1.5, len(crowd)) == pytest.approx(logsumexp(1.5 * behind), abs=0.05)
    assert odds.log_rest(field, 1.5, len(field)) == -np.inf
