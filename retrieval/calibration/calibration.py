"""What scores mean in one index: how to mix them, and how far a stranger's text leads by chance."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from index.style.vocabulary import Floats
from retrieval.calibration import odds
from retrieval.calibration.odds import LEADERS, Reals

FEWEST_AUTHORS, _FEWEST_TRIALS = 8, 24
_MIXES = np.linspace(0, 0.6, 21)  # shares that `likelihood` may have, for a text of two pieces
_USUAL_MIX, _MIX_PULL = 0.18, 60
_SHARPNESS = np.geomspace(0.8, 4, 6)
_TAIL = 20  # the chance of a lead beyond this many of the largest is extrapolated


class Outcomes(NamedTuple):
    """Trials' z-scores by both scorers: `rivals` (trials, authors, 2), and `own` (trials, 2)."""

    rivals: Floats
    own: Floats
    authors: NDArray[np.intp]
    present: NDArray[np.bool_]  # whether `own` may be used
    kinds: NDArray[np.intp]
    sizes: Floats
    masses: Floats


@dataclass(frozen=True)
class Calibration:
    """Scores are counted in `units`: the mean lead of a stranger's text of each of `sizes`.

    Row i of `leads` holds strangers' leads, rising, in an index of `crowds[i]` authors.
    """

    mix: float
    sizes: Reals
    units: Reals
    mass: float
    crowds: NDArray[np.intp]
    leads: Reals
    coefficients: Reals

    @classmethod
    def fit(cls, trials: Outcomes) -> Self:
        mix, count = _best_mix(trials), trials.rivals.shape[1]
        weights = _weights(mix, trials.sizes)
        rivals, own = np.matvec(trials.rivals, weights), np.vecdot(trials.own, weights)
        if count < FEWEST_AUTHORS or len(own) < _FEWEST_TRIALS:
            one = np.ones(1)
            return cls(mix, one, one, np.inf, np.empty(0, np.intp), np.empty((0, 0)), odds.PRIOR)
        rivals[np.arange(len(own)), trials.authors] = -np.inf
        strangers = dict(_strangers(rivals))
        leads = odds.lead(*[strangers[count]] * 2)[:, 0]
        kinds = [trials.kinds == kind for kind in np.unique(trials.kinds)]
        kinds = [kind for kind in kinds if kind.sum() >= 5]
        sizes = np.array([np.median(trials.sizes[kind]) for kind in kinds], float)
        units = np.array([max(leads[kind].mean(), 0.1) for kind in kinds])
        unit = np.interp(np.log(trials.sizes), np.log(sizes), units)
        scaled = {crowd: top / unit[:, None] for crowd, top in sorted(strangers.items())}
        return cls(
            mix,
            sizes,
            units,
            float(np.median(trials.masses[kinds[-1]])),
            np.array(list(scaled)),
            np.array([np.sort(odds.lead(top, top)[:, 0]) for top in scaled.values()]),
            _coefficients(scaled, own / unit, trials),
        )

    def weights(self, size: float) -> dict[str, float]:
        return dict(zip(("whitened", "likelihood"), _weights(self.mix, size).tolist(), strict=True))

    def knows_strangers(self, authors: int) -> bool:
        return authors >= FEWEST_AUTHORS and len(self.crowds) > 0

    def unit(self, size: float, mass: float) -> float:
        """Past the longest trial, chance resemblances grow no faster than the query's mass."""
        beyond = max(1.0, mass / self.mass) if size > self.sizes[-1] and self.mass > 0 else 1.0
        return float(np.interp(np.log(size), np.log(self.sizes), self.units)) * beyond

    def chance(self, lead: float, authors: int) -> float:
        """How often a stranger's text gives some author this lead, in units."""
        leads = self.leads[max(int((self.crowds <= 1.3 * authors).sum()) - 1, 0)]
        tail = leads[-min(_TAIL, len(leads) // 4) - 1 :]
        beaten = 1 + len(leads) - np.searchsorted(leads, lead)
        beyond = max(lead - leads[-1], 0) / max(tail[1:].mean() - tail[0], 0.05)
        return float(beaten / (1 + len(leads)) * np.exp(-beyond))

    def log_odds(self, scores: Reals, size: float, authors: int) -> tuple[Reals, float]:
        """Against none of these, at even prior odds: for each of the falling `scores`, in units,
        and for all who are behind the leaders together.
        """
        rows = odds.features(scores[None], scores[None], np.array([size]), max(authors, 2))[0]
        logits = rows @ self.coefficients
        return np.minimum.accumulate(logits[:-1]), logits[-1] if authors > LEADERS else -np.inf


def _weights(mix: float, sizes: Floats | float) -> Reals:
    """The longer a text, the more its common features say, and the less its rare ones should."""
    share = mix * (np.clip(sizes, 1, 20, dtype=float) / 2) ** -0.5
    return np.stack([1 - share, share], axis=-1)


def _best_mix(trials: Outcomes) -> float:
    """The mix under which the true authors are likeliest, drawn toward the usual one."""
    rivals, own = trials.rivals[trials.present], trials.own[trials.present]
    rivals[np.arange(len(own)), trials.authors[trials.present]] = own
    near = np.argsort(-rivals.sum(axis=2), axis=1)[:, :100]
    behind = np.take_along_axis(rivals, near[:, :, None], axis=1) - own[:, None]

    def loss(mix: float) -> float:
        gaps = np.matvec(behind, _weights(mix, trials.sizes[trials.present]))
        losses = [np.log1p(np.exp(np.minimum(s * gaps, 30)).sum(axis=1)).sum() for s in _SHARPNESS]
        return float(min(losses) / 3 + _MIX_PULL * (mix - _USUAL_MIX) ** 2)

    return float(min(_MIXES, key=loss))


def _strangers(rivals: Reals) -> Iterator[tuple[int, Reals]]:
    """The leaders of each trial without its author, in the whole sample and in smaller crowds."""
    random, crowd = np.random.default_rng(0), rivals.shape[1]
    shuffled = random.permuted(rivals, axis=1)
    while crowd >= FEWEST_AUTHORS:
        yield crowd, -np.sort(-shuffled[:, :crowd], axis=1)[:, : min(LEADERS, crowd - 1)]
        crowd //= 3


def _coefficients(strangers: dict[int, Reals], own: Reals, trials: Outcomes) -> Reals:
    """Every trial counts once with its author absent and once with them present."""
    use = trials.present
    if not use.any():
        return odds.PRIOR
    rows, possible, truth = [], [], []
    for crowd, absent in list(strangers.items())[-3:]:
        absent = absent[use]
        place = (absent >= own[use, None]).sum(axis=1)
        present = -np.sort(-np.column_stack([absent, own[use]]), axis=1)[:, :LEADERS]
        for top, right in ((absent, np.full(len(place), -1)), (present, place)):
            found = np.zeros((len(top), LEADERS + 1, len(odds.PRIOR)))
            slots = [*range(top.shape[1]), LEADERS]
            found[:, slots] = odds.features(top, top, trials.sizes[use].astype(float), crowd)
            slots = slots if crowd > LEADERS else slots[:-1]
            rows.append(found)
            possible.append(np.tile(np.isin(np.arange(LEADERS + 1), slots), (len(top), 1)))
            truth.append(right)
    return odds.fit(np.concatenate(rows), np.concatenate(possible), np.concatenate(truth), 0.2)
