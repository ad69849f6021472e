"""A multinomial logit over the leaders, "further down the list" and "none of these"."""

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]

LEADERS = 11  # those who get a probability of their own
FIELD = 48  # the winner, and the runners-up against whom a lead is measured
_USUAL_SPREAD, _SPREAD_PULL = 0.8, 1.5
# Fitted on held-out known text of the benchmark tasks; an index's own trials pull them its way.
PRIOR = np.array([1.2, 0.05, -0.05, 0.45, -6.8, -0.85, 0.3, -2.6, -0.55, 0.6])
_PULL = np.array([30.0, 100, 100, 10, 1, 3, 3, 1, 3, 3])


def lead(scores: Reals, field: Reals) -> Reals:
    """How far `scores` stand above the runners-up of the falling `field`, in their deviations.

    That makes a lead mean the same for any length of text, and nearly so for any size of index.
    A handful of runners-up may lie close together by luck, so it leans on the usual spread.
    """
    rest = _above(field, field)[..., 1:FIELD]
    squares = (rest**2).sum(axis=-1, keepdims=True) + _SPREAD_PULL * _USUAL_SPREAD**2
    spread = np.sqrt(squares / (max(rest.shape[-1] - 1, 0) + _SPREAD_PULL))
    ahead: Reals = _above(scores, field) / spread
    return ahead


def _above(scores: Reals, field: Reals) -> Reals:
    rest = field[..., 1:FIELD]
    above: Reals = scores - rest.mean(axis=-1, keepdims=True) if rest.size else scores
    return above


def features(scores: Reals, field: Reals, sizes: Reals, authors: int) -> Reals:
    """(queries, scores + 1, coefficients): a row for each score, and one for further down."""
    ahead = lead(scores, field)
    one = np.ones_like(ahead)
    length = np.log(np.clip(sizes, 0.5, 16) / 2)[:, None] * one
    crowd = np.log(authors / 300) * one
    rows = np.zeros((len(scores), scores.shape[1] + 1, len(PRIOR)))
    columns = [ahead, ahead * length, ahead * crowd, _above(scores, field), one, length, crowd]
    rows[:, :-1, :-3] = np.stack(columns, axis=-1)
    rows[:, -1, -3:] = np.stack([one, length, crowd], axis=-1)[:, 0]
    return rows


def fit(rows: Reals, possible: NDArray[np.bool_], truth: NDArray[np.intp], weight: float) -> Reals:
    """The most probable coefficients, by Newton's method. A `truth` of −1 is none of these."""
    observed = (rows[np.arange(len(rows)), truth] * (truth >= 0)[:, None]).sum(axis=0)

    def loss(at: Reals) -> tuple[float, Reals]:
        logits = np.where(possible, rows @ at, -np.inf)
        total = np.logaddexp(0, np.logaddexp.reduce(logits, axis=1))
        value = weight * (total.sum() - observed @ at) + _PULL @ (at - PRIOR) ** 2 / 2
        return value, np.exp(logits - total[:, None])

    at = PRIOR
    value, chances = loss(at)
    for _ in range(30):
        weighted = rows * chances[:, :, None]
        expected = weighted.sum(axis=1)
        slope = weight * (expected.sum(axis=0) - observed) + _PULL * (at - PRIOR)
        curve = np.tensordot(weighted, rows, ([0, 1], [0, 1])) - expected.T @ expected
        step = np.linalg.solve(weight * curve + np.diag(_PULL), slope)
        while (tried := loss(at - step))[0] > value + 1e-6:
            step /= 2
        at, gain, (value, chances) = at - step, value - tried[0], tried
        if gain < 1e-3:
            break
    return at
