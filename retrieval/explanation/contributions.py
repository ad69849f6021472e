"""The margin between two sides, split exactly over features."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kakite.index.language.text import Places
from kakite.retrieval.explanation.zeta import Reals
from kakite.retrieval.search.evidence import Profiles, weigh
from kakite.retrieval.search.question import QueryFeatures

_TELLING = 0.25  # of a score, from which it is said that a partial view holds it down


class Margin(NamedTuple):
    """The first candidate against the mean of the rest.

    The gap between their `scores` is the sum of `by_feature`, the `baseline` and what is
    `unconfirmed`; and also of the `scorers` and what is `unconfirmed`. `features` rise, and some
    are not in the text. `rests_on` names, for each side, the scorer without which its score would
    not hold; or is "all_but_grammar" if grammar does not bear it out, or "marks".
    """

    scores: Reals
    features: Places
    by_feature: Reals
    baseline: float
    unconfirmed: float
    scorers: dict[str, float]
    rests_on: list[str | None]

    def slots(self, features: NDArray[np.integer]) -> Places:
        """Their places among `features`, or one past the last for those without a term."""
        at = np.searchsorted(self.features, features)
        return np.where(np.append(self.features, -2)[at] == features, at, len(self.features))


def split(reading: QueryFeatures, profiles: Profiles, numbers: Sequence[int]) -> Margin:
    z, views = weigh(reading, profiles, numbers)
    sides = np.zeros((2, len(numbers)))
    sides[0, 0], sides[1, 1:] = 1, 1 / (len(numbers) - 1)
    gap, scores = sides[0] - sides[1], views.min(axis=1)
    weights = reading.fitted.calibration.fusion.at(reading.size)[0, :-2]
    terms = reading.scoring.terms([profiles[number] for number in numbers])
    weighed = list(zip(weights, terms.values(), strict=True))
    features, slot = np.unique(np.concatenate([t.features for _, t in weighed]), False, True)
    values = np.concatenate([weight * (gap @ each.by_feature) for weight, each in weighed])
    names = [None, *terms, "all_but_grammar", "marks"]
    rests_on = [names[row.argmin()] if row[0] - row.min() >= _TELLING else None for row in views]
    return Margin(
        sides @ scores,
        features.astype(np.intp),
        np.bincount(slot, values, len(features)).astype(float),
        float(sum(weight * (gap @ each.offset) for weight, each in weighed)),
        float(gap @ (scores - views[:, 0])),
        dict(zip(terms, (weights * (gap @ z[:, :-1])).tolist(), strict=True)),
        [rests_on[0], rests_on[1] if len(numbers) == 2 else None],
    )
