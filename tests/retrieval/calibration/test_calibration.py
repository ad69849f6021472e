"""The fusion and the calibration, on simulated trials whose truth is known."""

import numpy as np
import pytest

from kakite.retrieval.calibration.calibration import (
    SUREST,
    Calibration,
    against_outsiders,
    evidence_of,
)
from kakite.retrieval.calibration.fusion import Fusion
from kakite.retrieval.calibration.odds import FIELD, SHARPNESS
from kakite.retrieval.calibration.trials import _RECALL, FEWEST_AUTHORS, shortlists
from kakite.retrieval.scorers.scorer import SIZES

USUAL = np.full((len(SIZES), 3), 1 / 3)


def fuse(trials, usual=USUAL, most=np.inf):
    return Fusion.fit(trials, usual, np.broadcast_to(most, 3), style=0, grammar=2)


def fit(trials, authors=None):
    return Calibration.fit(trials, fuse(trials), authors or len(trials.named))


@pytest.fixture(scope="module")
def calibration(simulate):
    return fit(simulate())


def odds_of(calibration, trials):
    for scores, size in zip(evidence_of(trials, calibration.fusion), trials.sizes, strict=True):
        yield calibration.odds(scores, -np.sort(-scores), size, len(scores))


def test_weights_go_to_the_scorers_that_tell_and_stay_usual_without_trials(simulate):
    weights = fuse(simulate([2, 0, 1])).at(4)[0, :3]
    assert weights[0] > 1.4 * weights[2] and weights[2] > 2 * weights[1] > 0
    trials = simulate([2, 0, 1])._replace(unseen=np.zeros(480, bool))
    trials.scores[:] *= 0.9  # no spread beyond 1, which would divide a weight
    weights = fuse(trials, USUAL * [1, 2, 3]).at(4)[0, :3]
    assert weights / weights[0] == pytest.approx([1, 2, 3])


def test_the_whole_sum_has_unit_variance_for_strangers(calibration, simulate):
    scores = simulate([0, 0, 0], seed=1).scores.reshape(-1, 4)
    for size in (*SIZES, 2.0):
        assert calibration.fusion.views(scores, size)[:, 0].std() == pytest.approx(1, abs=0.05)


def test_a_scorer_whose_scores_spread_with_length_gains_no_weight_by_it(calibration, simulate):
    def spread(trials):
        trials.scores[:, :, 0] *= np.interp(trials.sizes, SIZES, [1, 1.5, 2, 3])[:, None]
        return trials

    fusion, plain = fuse(spread(simulate())), simulate([0, 0, 0], seed=1)
    strangers = spread(simulate([0, 0, 0], seed=1))
    for size in SIZES:
        found = fusion.views(strangers.scores[plain.sizes == size], size)
        expected = calibration.fusion.views(plain.scores[plain.sizes == size], size)
        assert found[..., 0] == pytest.approx(expected[..., 0], abs=0.1)


@pytest.mark.parametrize("scorer", range(3))
def test_no_single_scorer_can_carry_the_evidence(calibration, scorer):
    lone = np.outer([10, 1000], np.eye(4)[scorer])
    high, huge = calibration.fusion.views(lone, 4).min(axis=1)
    assert huge == pytest.approx(high)
    assert huge < calibration.fusion.views(np.array([[2.0, 2, 2, 0]]), 4).min()


def test_the_bounds_seldom_cost_a_true_author_anything(calibration, simulate):
    trials = simulate(seed=1)
    views = calibration.fusion.views(trials.own(trials.scores), 4)
    assert np.mean(views[:, 0] - views.min(axis=1) > 0.5) < 0.1


def test_more_likeness_never_lowers_the_evidence(calibration):
    assert (np.delete(calibration.fusion.lines, -2, axis=2) >= 0).all()


def test_a_scorer_gives_no_more_than_its_most(simulate):
    lone, trials = np.array([[0, 50.0, 0, 0]]), simulate()
    assert fuse(trials).views(lone, 4).min() > 1
    assert fuse(trials, most=[np.inf, 0.5, np.inf]).views(lone, 4).min() == pytest.approx(0.5)


def test_marks_carry_no_match_and_never_count_against_their_owner(calibration, simulate):
    scores = np.array([[6.0, 6, 6, 0], [6, 6, 6, 4], [6, 6, 6, 400], [0, 0, 0, 0]])
    spread, marked, extreme, nobody = calibration.fusion.views(scores, 4).min(axis=1)
    assert spread > 6 > 3 > marked >= extreme > nobody + 1
    trials = simulate()
    trials.scores[np.arange(len(trials.authors)), trials.authors, -1] = 4
    assert fuse(trials).views(scores, 4)[1].min() > 6  # here everybody has such marks


@pytest.mark.parametrize("authors", [10, 30])
def test_chance_is_how_often_strangers_lead_so(calibration, simulate, authors):
    strangers = simulate([0, 0, 0], authors, 600, seed=1)
    chances = np.array([each.chance for each in odds_of(calibration, strangers)])
    assert np.mean(chances <= 0.05) == pytest.approx(0.045, abs=0.03)
    assert np.mean(chances <= 0.5) == pytest.approx(0.48, abs=0.1)


def test_chance_falls_with_the_lead_and_never_to_nothing(calibration):
    chances = [calibration.chance(lead, 4, 30) for lead in np.linspace(0, 100, 300)]
    assert chances == sorted(chances, reverse=True)
    assert chances[0] == 1 and 0 < chances[-1] < 1e-6


def test_a_text_shorter_than_the_trials_needs_less_of_a_lead_down_to_half_a_piece(calibration):
    piece, shorter, half, scrap = (calibration.chance(3.2, size, 30) for size in (1, 0.7, 0.5, 0.1))
    assert piece > shorter > half == scrap > piece / 3


def test_probabilities_are_right_as_often_as_they_say(calibration, simulate):
    stated, right = [], []
    for lift in (0, 2):
        trials = simulate([lift] * 3, count=300, seed=2 + lift)
        for author, found in zip(trials.authors, odds_of(calibration, trials), strict=True):
            ratios = np.exp(found.each)
            assert ratios.sum() <= 1.001 * min(SUREST, 1 / found.chance)
            stated.append(ratios.max() / (1 + ratios.sum()))
            right.append(lift and ratios.argmax() == author)
    bins = np.digitize(stated, [0.2, 0.5, 0.8])
    assert np.abs(np.bincount(bins, np.subtract(stated, right))).sum() / len(stated) < 0.06


def test_scoring_more_than_the_field_changes_nobodys_odds(calibration):
    scores = -np.sort(-np.random.default_rng(0).normal(size=500))
    few, more = (calibration.odds(scores[:n], scores[:FIELD], 4, 500) for n in (FIELD, 100))
    assert more.each[:FIELD] == pytest.approx(few.each)
    assert np.logaddexp.reduce(more.each[FIELD:], initial=more.rest) == pytest.approx(few.rest)


def test_a_closer_rival_counts_against_the_one_who_is_claimed(calibration):
    scores = np.r_[5.0, np.linspace(1, -1, 29)]
    found = calibration.odds(scores, scores, 4, 30)
    first, second = (against_outsiders(found, np.arange(30) == n, 1, 30)[0][0] for n in (0, 1))
    assert first > 0 > second
    assert against_outsiders(found, scores > -9, 30, 30)[0].tolist() == found.each.tolist()


def test_a_few_authors_trials_move_the_sharpness_little_however_many_they_are(simulate):
    some, many = (fit(simulate([0.3] * 3, 4, count)).sharpness for count in (200, 4000))
    assert many == pytest.approx(some, rel=0.1)
    assert (many > 0.7 * SHARPNESS).all() and (many < SHARPNESS).all()


def test_two_candidates_and_single_works_are_judged_less_boldly(simulate):
    def sharpness(authors, single):
        trials = simulate(authors=authors, count=0)
        return fit(trials._replace(separable=np.arange(authors) >= single)).sharpness[0]

    assert sharpness(2, 1) < sharpness(2, 0) < sharpness(5, 1) < sharpness(5, 0) <= SHARPNESS[0]


def test_closed_accuracy_counts_the_trials_of_that_length(simulate):
    trials = simulate([1, 1, 1], 5, 200)
    calibration, own = fit(trials), trials.sizes == SIZES[1]
    right = evidence_of(trials, calibration.fusion).argmax(axis=1) == trials.authors
    assert calibration.accuracy(SIZES[1], 5) == (right[own].sum(), own.sum())
    assert calibration.accuracy(SIZES[1], 6) is None
    assert fit(trials, 50).accuracy(SIZES[1], 5) is None


@pytest.mark.parametrize(("authors", "count"), [(FEWEST_AUTHORS - 1, 200), (30, 5), (1, 9), (3, 0)])
def test_too_few_authors_or_trials_say_nothing_of_strangers(simulate, authors, count):
    calibration = fit(simulate(authors=authors, count=count))
    assert not calibration.knows_strangers(30)
    assert calibration.odds(np.ones(authors), np.ones(authors), 4, authors).chance is None


def test_second_accounts_do_not_pass_for_strangers(calibration, simulate):
    trials = simulate()
    doubled = np.flatnonzero(trials.authors < 6)
    trials.scores[doubled, trials.authors[doubled] ^ 1] += 2
    lead = np.quantile(calibration.leads[-1], 0.97)
    assert fit(trials).chance(lead, 4, 30) < 2 * calibration.chance(lead, 4, 30)


def test_the_shortlist_grows_until_it_holds_the_authors(simulate):
    trials, right = simulate([9], 300, 300), np.ones(300, bool)
    assert (shortlists(trials, right, 300) == FIELD).all()
    far = trials._replace(nearness=simulate([1.8], 300, 300).nearness)
    size = shortlists(far, right, 300)[0]
    places = (far.nearness > far.own(far.nearness)[:, None]).sum(axis=1)
    assert np.mean(places < size) == pytest.approx(_RECALL, abs=0.005)
    assert shortlists(far, right, 3000)[0] > size
    mixed = np.where(trials.sizes[:, None] > 1, trials.nearness, far.nearness)
    short, *longer = shortlists(trials._replace(nearness=mixed), right, 300)
    assert short > FIELD == max(longer)
