"""What the trials show: how to mix the scorers, and what a stranger's scores look like."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from index.style.linear import sum_rows
from index.style.vocabulary import Floats
from retrieval.calibration.odds import FIELD, Reals, lead

FEWEST_AUTHORS = 8
_MIXES = np.linspace(0, 0.6, 21)  # shares that `likelihood` may have, for a text of two pieces
_USUAL_MIX, _MIX_PULL = 0.18, 60
_SHARPNESS = np.geomspace(0.8, 4, 6)
_TWINS = 1.9  # times the usual lead of an author's nearest neighbour
_LOOK_ALIKES = 0.01  # such pairs for each author, in corpora where all are different people


class Outcomes(NamedTuple):
    """Trials' z-scores by both scorers: `rivals` (trials, authors, 2), and `own` (trials, 2)."""

    rivals: Floats
    own: Floats
    authors: NDArray[np.intp]
    present: NDArray[np.bool_]  # whether `own` may be used
    sizes: Floats


def shares(mix: float, sizes: Floats | float) -> Reals:
    """The longer a text, the more its common features say, and the less its rare ones should."""
    share = mix * (np.clip(sizes, 1, 20, dtype=float) / 2) ** -0.5
    return np.stack([1 - share, share], axis=-1)


def best_mix(trials: Outcomes) -> float:
    """The mix under which the true authors are likeliest, drawn toward the usual one."""
    rivals, own = trials.rivals[trials.present], trials.own[trials.present]
    rivals[np.arange(len(own)), trials.authors[trials.present]] = own
    near = np.argsort(-(rivals[..., 0] + rivals[..., 1]), axis=1)[:, :100]
    behind = np.take_along_axis(rivals, near[:, :, None], axis=1) - own[:, None]

    def loss(mix: float) -> float:
        weights = shares(mix, trials.sizes[trials.present]).astype(np.float32)
        gaps = behind[..., 0] * weights[:, :1] + behind[..., 1] * weights[:, 1:]
        steep = (np.minimum(np.float32(s) * gaps, 30) for s in _SHARPNESS)
        best = min(np.log1p(np.exp(each).sum(axis=1)).sum() for each in steep)
        return float(best / 3 + _MIX_PULL * (mix - _USUAL_MIX) ** 2)

    return float(min(_MIXES, key=loss))


def strangers(rivals: Reals, trials: Outcomes) -> Iterator[tuple[int, Reals]]:
    """Each trial's best scores without its author: in the whole sample, then in smaller crowds."""
    rivals[np.arange(len(rivals)), trials.authors] = -np.inf
    rivals[_twins(rivals, trials)[trials.authors]] = -np.inf
    shuffled = np.random.default_rng(0).permuted(rivals, axis=1)
    shuffled = np.take_along_axis(shuffled, np.argsort(np.isinf(shuffled), kind="stable"), axis=1)
    crowd, scored = rivals.shape[1], int(np.isfinite(rivals).sum(axis=1).min())
    while crowd >= FEWEST_AUTHORS:
        yield crowd, _best(shuffled[:, : crowd - 1], min(FIELD, scored))
        crowd = crowd // 2 if crowd < 4 * FIELD else crowd // 3


def _best(scores: Reals, count: int) -> Reals:
    best: Reals = -np.sort(-scores, axis=1)[:, :count]
    return best


def _twins(rivals: Reals, trials: Outcomes) -> NDArray[np.bool_]:
    """(authors, authors): pairs so alike that they may be one person, and so are no strangers.

    Some different people are that alike too. As many as usually are, the least alike, stay in.
    """
    count = rivals.shape[1]
    twins = np.zeros((count, count), bool)
    if count < 3 * FEWEST_AUTHORS:
        return twins
    asked, row = np.unique(trials.authors, return_inverse=True)
    sums = sum_rows(row) * trials.sizes
    means = sums @ rivals / sums.sum(axis=1)[:, None]
    order = np.argsort(-means, axis=1)[:, :-1]
    leads = np.zeros_like(means)
    np.put_along_axis(leads, order, lead(np.take_along_axis(means, order, axis=1)), axis=1)
    mutual = (leads[:, asked] + leads[:, asked].T) / 2
    first, second = np.nonzero(np.triu(mutual > _TWINS * np.median(leads.max(axis=1))))
    excess = np.argsort(mutual[first, second])[int(_LOOK_ALIKES * len(asked)) :]
    twins[asked[first[excess]], asked[second[excess]]] = True
    return twins | twins.T
