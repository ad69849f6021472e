"""From the scorers' z-scores to one evidence, on which no single kind of habit can insist.

The evidence is the weighted sum of z-scores, but no more than any partial view of it allows: the
sum without one of its scorers, grammar alone, or the sum without the candidate's marks. An author
lifts all of these, by amounts that the trials show. A shared topic, signature or keyboard lifts
only some.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kakite.index.language.text import Places
from kakite.index.style.vocabulary import Floats
from kakite.retrieval.calibration.odds import Reals, blend, minimise, nearest
from kakite.retrieval.calibration.trials import Trials
from kakite.retrieval.scorers.scorer import SIZES

_RIVALS = 300  # of each trial, who are enough to fit the weights on
_ROWS = 200  # trials and authors that are enough to measure a spread on
# One text is asked at several lengths, and a real query is less like the known text than it is.
_TRIAL_WEIGHT = 0.1
_PULL, _PULL_BY_SIZE = 3.0, 12.0  # on the logarithm of a weight, toward the usual one
_SHARPNESS = 2.0
_HOPELESS = 0.01  # added to the chance of the true author, so that hopeless trials weigh little
# How many deviations a true author's partial view may fall short, and how many trials the usual
# slope and deviation count for.
_SLACK, _GRAMMAR_SLACK, _USUAL_TRIALS = 2.0, 1.9, 20
_GRAMMAR_SLOPE, _GRAMMAR_DEVIATION = 0.5, 1.1
# What made a candidate's marks adds so many times their own part. The slack is this, or where most
# authors have marks, so many times what theirs usually take off.
_MARKS, _MARKS_SLACK, _USUAL_MARKS = 5.0, 2.5, 4.0
# Marks are no evidence against their owner: they leave this share of the whole, up to this score.
_LEFT, MOST_LEFT = 0.3, 1.7


@dataclass(frozen=True)
class Fusion:
    """`lines` (sizes, views, terms + 1) hold each view's weights, and last its constant.

    View 0 is the whole sum, and view i + 1 the one without scorer i. The last two are grammar
    alone, and the sum without the marks, which are the last term.
    """

    lines: Reals

    @classmethod
    def fit(cls, trials: Trials, usual: Reals, most: Reals, style: int, grammar: int) -> Self:
        """`usual` (sizes, scorers) are the weights to start from, and `most` bounds each slack."""
        marks = trials.own(trials.scores)[trials.present, -1]
        trials = trials._replace(scores=trials.scores[:, :, :-1])
        count, deviations = usual.shape[1], _deviations(trials)
        scale = (blend(trials.sizes) @ deviations).astype(np.float32)
        trials = trials._replace(scores=trials.scores / scale[:, None])
        others = _others(trials, np.arange(len(trials.authors))[:_ROWS])
        correlation = (others.T @ others + 50 * (0.7 * np.eye(count) + 0.3)) / (len(others) + 50)
        own, size = trials.own(trials.scores)[trials.present], nearest(trials.sizes[trials.present])
        lines = []
        for place, weights in enumerate(_weights(trials, usual)):
            views = np.vstack([weights, weights * (1 - np.eye(count)), np.eye(count)[grammar]])
            views /= np.sqrt(np.vecdot(views @ correlation, views) + 1e-9)[:, None]
            lines.append(_bounds(views, own[size == place], weights / weights.sum(), place))
        found = np.array(lines)
        found[:, :, :-1] /= deviations[:, None]
        found[:, 1:-1, -1] = np.minimum(found[:, 1:-1, -1], most)
        return cls(_with_marks(found, style, marks, size))

    def at(self, size: float) -> Reals:
        """(views, terms + 1) for a query of so many pieces."""
        return np.asarray(self.lines.transpose(1, 2, 0) @ blend(size))

    def views(self, scores: Floats, size: float) -> Reals:
        """(candidates, views), from z-scores (candidates, terms). The least is the evidence."""
        lines = self.at(size)
        found: Reals = scores @ lines[:, :-1].T + lines[:, -1]
        found[:, -1] = np.maximum(found[:, -1], np.minimum(_LEFT * found[:, 0], MOST_LEFT))
        return found


def _others(trials: Trials, rows: Places) -> Floats:
    """(pairs, scorers): some z-scores of these trials with those who did not write them."""
    scores = trials.scores[rows, :_ROWS]
    return np.asarray(scores[np.arange(scores.shape[1]) != trials.authors[rows, None]])


def _deviations(trials: Trials) -> Reals:
    """(SIZES, scorers). The cohort's texts are short, and some z-scores spread out with length."""
    size, found = nearest(trials.sizes), [np.ones(trials.scores.shape[2])]
    for place in range(len(SIZES)):
        others = _others(trials, np.flatnonzero(size == place)[:_ROWS])
        squares = np.minimum(others**2, 25 * found[-1] ** 2).sum(axis=0)
        variance = (squares + _USUAL_TRIALS * found[-1] ** 2) / (len(others) + _USUAL_TRIALS)
        found.append(np.sqrt(np.maximum(variance, 1)))
    return np.array(found[1:])


def _weights(trials: Trials, usual: Reals) -> Reals:
    """Those under which the true authors are likeliest, drawn toward the usual ones."""
    scores, shares = trials.scores[trials.present], blend(trials.sizes[trials.present])
    own = trials.own(trials.scores)[trials.present]
    rough = trials.masked(np.matvec(trials.scores, blend(trials.sizes) @ usual))[trials.present]
    near = np.argsort(-rough, axis=1)[:, : min(_RIVALS, rough.shape[1] - 1)]
    behind = np.take_along_axis(scores, near[:, :, None], axis=1) - own[:, None]

    def weights(at: Reals) -> Reals:
        """One factor for each scorer, one for each size, and one for each pair of them."""
        table = at.reshape(len(usual) + 1, -1)
        return np.asarray(_SHARPNESS * usual * np.exp(table[1:, 1:] + table[0, 1:] + table[1:, :1]))

    pull = np.full((len(usual) + 1, usual.shape[1] + 1), _PULL_BY_SIZE)
    pull[0], pull[:, 0] = _PULL, _PULL

    def loss(at: Reals) -> tuple[float, Reals]:
        logits = np.matvec(behind, shares @ weights(at))
        odds = np.exp(np.minimum(logits, 30))
        right = 1 / (1 + odds.sum(axis=1, keepdims=True))
        total = -np.log(right + _HOPELESS)
        slope = shares.T @ np.vecmat(odds * right**2 / (right + _HOPELESS), behind) * weights(at)
        table = np.block([[0, slope.sum(axis=0)], [slope.sum(axis=1, keepdims=True), slope]])
        return _TRIAL_WEIGHT * total.sum(), _TRIAL_WEIGHT * table.ravel()

    return weights(minimise(loss, np.zeros(pull.size), pull.ravel()))


def _with_marks(lines: Reals, style: int, marks: Floats, size: Places) -> Reals:
    """With a column for the marks, and the view without them. `marks` are the true authors' in
    trials of these places among SIZES.
    """
    lines = np.insert(lines, -1, 0, axis=2)
    views, slack = lines[:, 0].copy(), _MARKS_SLACK
    for place, view in enumerate(views):
        weight = _MARKS * view[style]
        if (size == place).any():
            slack = max(slack, _USUAL_MARKS * weight * np.median(marks[size == place]))
        view[-2:] = -weight, slack
    return np.concatenate([lines, views[:, None]], axis=1)


def _bounds(views: Reals, own: Floats, shares: Reals, place: int) -> Reals:
    """Each partial view as the most that the whole may be: a true author's is about a slope times
    the whole, and seldom falls short of that by more than the slack.
    """
    slope = np.r_[1 - shares**2, _GRAMMAR_SLOPE]
    deviation = np.r_[0.15 + 1.5 * shares, _GRAMMAR_DEVIATION] * (1 + 0.2 * place)
    if len(own):
        whole, parts = own @ views[0], own @ views[1:].T
        trust = len(own) / (len(own) + _USUAL_TRIALS)
        seen = np.clip(whole @ parts / (whole @ whole + 1e-9), 0.2, 1)
        slope += trust * (seen - slope)
        # By the median, so that a candidate with a confound cannot teach that it is usual.
        spread = 1.48 * np.median(np.abs(parts - whole[:, None] * slope), axis=0)
        deviation += trust * (spread - deviation)
    slack = np.r_[np.full(len(shares), _SLACK), _GRAMMAR_SLACK] * np.maximum(deviation, 0.2)
    lines = np.column_stack([views, np.r_[0, slack]])
    return np.asarray(lines / np.r_[1, np.maximum(slope, 0.2)][:, None])
