"""Two questions: if the author is in the index, who is it? And is the author in the index?

The first is a softmax of the evidence, and the second a logistic regression on the winner's lead.
Both start from the usual coefficients, which `python -m tools.benchmarks.priors` fits again.
"""

import functools
import math
from collections.abc import Callable

import numpy as np

from kakite.index.language.text import Mask, Places
from kakite.index.style.vocabulary import Floats
from kakite.retrieval.scorers.scorer import SIZES

Reals = Floats

_LOG_SIZES, _PLACES = np.log(SIZES), np.arange(len(SIZES), dtype=float)
FIELD = 48  # the winner, and the runners-up against whom a lead is measured
_USUAL_SPREAD, _SPREAD_PULL = 0.8, 8
SHARPNESS = np.array([2.5, 2.35, 2.2, 2.1])  # at each of SIZES
_SHARPNESS_PULL = 30.0
_FLUKE = 0.01  # added to the chance of what happened, so that no one trial weighs much
PRESENCE = np.array([-3.6, 0.7, 0.42, -0.23, 0.14, 0.0, -0.1])
_PRESENCE_PULL = np.array([1.0, 30, 10, 3, 3, 100, 100])


def blend(sizes: Floats | float) -> Reals:
    """(…, SIZES): each fitted size's share in what holds for a text of so many pieces."""
    return _blend_of_one(sizes) if isinstance(sizes, float) else _blend(sizes)


def _blend(sizes: Floats | float) -> Reals:
    place = np.interp(np.log(sizes), _LOG_SIZES, _PLACES)
    return np.asarray(np.maximum(1 - np.abs(place[..., None] - _PLACES), 0))


_blend_of_one = functools.lru_cache(_blend)  # one query asks for it many times


def nearest(sizes: Floats | float) -> Places:
    return np.asarray(blend(sizes).argmax(axis=-1))


def lead(scores: Reals, field: Reals) -> Reals:
    """How far `scores` stand above the runners-up of the falling `field`, in their deviations.

    That makes a lead mean the same for any length of text, and nearly so for any size of index.
    A handful of runners-up may lie close together by luck, so it leans on the usual spread.
    """
    rest = _above(field, field)[..., 1:FIELD]
    squares = (rest**2).sum(axis=-1, keepdims=True) + _SPREAD_PULL * _USUAL_SPREAD**2
    spread = np.sqrt(squares / (max(rest.shape[-1] - 1, 0) + _SPREAD_PULL))
    return np.asarray(_above(scores, field) / spread)


def _above(scores: Reals, field: Reals) -> Reals:
    rest = field[..., 1:FIELD]
    return np.asarray(scores - rest.sum(axis=-1, keepdims=True) / max(rest.shape[-1], 1))


def log_rest(field: Reals, sharpness: float, authors: int) -> float:
    """log Σ exp(sharpness × evidence) over those behind the `field`, if they are normal."""
    if authors <= len(field) or not len(field):
        return -math.inf
    below = [math.erfc((shift - field[-1]) / math.sqrt(2)) + 1e-300 for shift in (sharpness, 0)]
    mean = min(sharpness**2 / 2 + math.log(below[0] / below[1]), sharpness * field[-1])
    return math.log(authors - len(field)) + mean


def features(fields: Reals, sizes: Floats, authors: int) -> Reals:
    """(queries, PRESENCE), from each query's falling field."""
    ahead, above = (each(fields[:, :1], fields)[:, 0] for each in (lead, _above))
    one = np.ones_like(ahead)
    length, crowd = np.log(np.clip(sizes, 0.5, 32) / 2), one * math.log(authors / 100)
    return np.array([one, ahead, above, length, crowd, ahead * length, ahead * crowd]).T


def fit_sharpness(
    evidence: Reals, right: Mask, sizes: Floats, weight: float, pull: float = _SHARPNESS_PULL
) -> Reals:
    """For each of SIZES, that under which the winner's share best tells whether they are `right`.

    `evidence` is (trials, authors).
    """
    shares, behind = blend(sizes), np.sort(evidence, axis=1)
    behind = behind[:, :-1] - behind[:, -1:]

    def sharpness(at: Reals) -> Reals:
        return np.asarray(SHARPNESS * np.exp(at[0] + at[1:]))

    def loss(at: Reals) -> tuple[float, Reals]:
        logits = (shares @ sharpness(at))[:, None] * behind
        against = np.logaddexp.reduce(logits, axis=1)
        wrong = 1 - 1 / (1 + np.exp(against))
        chance = np.where(right, 1 - wrong, wrong) + _FLUKE
        slope = np.where(right, 1, -1) * wrong * (1 - wrong) / chance
        slope *= np.vecdot(np.exp(logits - against[:, None]), behind)
        slope = slope @ shares * sharpness(at)
        return -weight * np.log(chance).sum(), weight * np.r_[slope.sum(), slope]

    if not behind.size:
        return SHARPNESS
    return sharpness(minimise(loss, np.zeros(len(SIZES) + 1), np.full(len(SIZES) + 1, pull)))


def fit_presence(rows: Reals, present: Reals, weight: float, pull: float = 1) -> Reals:
    def loss(at: Reals) -> tuple[float, Reals]:
        logits = rows @ at
        total = np.logaddexp(0, logits)
        slope = (np.exp(logits - total) - present) @ rows
        return weight * (total.sum() - present @ logits), weight * slope

    return minimise(loss, PRESENCE, pull * _PRESENCE_PULL)


def minimise(loss: Callable[[Reals], tuple[float, Reals]], usual: Reals, pull: Reals) -> Reals:
    """The most probable parameters, under a normal prior with this mean and precision."""
    from scipy.optimize import minimize

    def penalised(at: Reals) -> tuple[float, Reals]:
        value, slope = loss(at)
        return value + float(pull @ (at - usual) ** 2) / 2, slope + pull * (at - usual)

    bounds = [(each - 8, each + 8) for each in usual]
    return np.asarray(minimize(penalised, usual, jac=True, method="L-BFGS-B", bounds=bounds).x)
