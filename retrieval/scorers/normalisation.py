"""Scores that favour nobody: standardised for the query, and then for each candidate (Z-norm).

Raw scores rise or fall with a candidate's amount of text, and with how ordinary it is. So each
candidate is scored in advance against a cohort of other people's text, and a query counts only
by how far it exceeds what that leads one to expect.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from kakite.index.language.text import Mask
from kakite.index.lazy import Memo, lazy
from kakite.index.style.matrix import Dense, TermMatrix
from kakite.index.style.model import Model
from kakite.index.style.vocabulary import Floats
from kakite.retrieval.scorers.scorer import DenseScorer, PresenceScorer, Training

KINDS = 16  # the directions, such as genres and topics, by which a candidate's scores may vary
# A constant, the length of a text, the mean candidate's score for it, and its place along those.
COVARIATES = 3 + KINDS
# How many texts the usual values count for: each coefficient's 0, and then the deviation.
_PRIORS = np.array([0.1, 8, 8, *[200] * KINDS, 4])
_TINY_COHORT, _TINY_PRIORS = 24, np.array([4, 8, 40, *[200] * KINDS, 30])
_BLOCK = 256  # profiles that are dense at a time
_COVERAGE = 0.45  # the power of a profile's size by which it has more of anybody's features
# More known text gives a true author a higher score, so a middling one speaks less for them.
# This is the slope by `levelled` size, and the most that a short profile gains.
_HANDICAP, _MOST_GAIN = 1.0, 0.2


class Queries(NamedTuple):
    """Queries under one scorer: `weights` in units of each one's expected spread, the mean
    candidate's score as their `centre`, and `covariates` that predict a candidate's offset.
    """

    weights: TermMatrix
    centre: Floats
    covariates: Dense


@dataclass(frozen=True)
class Moments:
    """The `mean` and `variance` of a dense scorer's values over the fitted authors, and the usual
    `deviation` of a scorer's scores for other people's text. `coverage` and `level` are the means
    of what follows from the authors' sizes.
    """

    mean: Floats
    variance: Floats
    coverage: float
    level: float
    deviation: float = 1.0

    @classmethod
    def fit(cls, scorer: DenseScorer | PresenceScorer, training: Training) -> Self:
        sizes = training.profiles.sizes
        usual = float(np.mean(sizes**_COVERAGE)), float(levelled(sizes).mean())
        if isinstance(scorer, PresenceScorer):
            return cls(np.empty(0, np.float32), np.empty(0, np.float32), *usual)
        sums = np.zeros((2, len(scorer.features)))
        for values in map(scorer.values, training.profiles.blocks(_BLOCK)):
            sums += values.sum(axis=0), (values**2).sum(axis=0)
        mean, square = sums / len(training.profiles)
        variance = np.maximum(square - mean**2, 0.01 * square)
        return cls(mean.astype(np.float32), variance.astype(np.float32), *usual)


@dataclass(frozen=True)
class Normalised:
    """A scorer whose scores are centred on the mean candidate."""

    model: Model
    scorer: DenseScorer | PresenceScorer
    moments: Moments

    def weights(self, texts: TermMatrix) -> tuple[TermMatrix, Floats]:
        """In units of each query's expected spread, and the mean candidate's score for each."""
        weights = self.scorer.weights(self.model, texts)
        if isinstance(self.scorer, PresenceScorer):
            mean = self.scorer.prevalence(weights.columns)
            variance: Floats = mean * (1 - mean)
        else:
            mean = self.moments.mean.take(weights.columns)
            variance = self.moments.variance.take(weights.columns)
        squares = weights.dots(weights.values * variance) + 1e-12
        spread = np.maximum(np.sqrt(squares), self.scorer.noise)
        weights = weights.filled(weights.values / weights.each(spread))
        return weights, weights.dots(mean)

    def norms(self, scores: Dense, covariates: Dense, usable: Mask, sizes: Floats) -> Dense:
        """For candidates of these `sizes`. A small cohort cannot show how much more a long
        profile shares with anybody, so the regression starts from what is usual at its size.
        """
        ratio = np.ones_like(sizes)
        if isinstance(self.scorer, PresenceScorer):
            ratio = sizes**_COVERAGE / self.moments.coverage
        scores = scores - np.outer(ratio - 1, covariates[:, 2])
        found = norms(scores, covariates, usable, self.moments.deviation * np.sqrt(ratio))
        found[:, 2] += ratio - 1
        found[:, -1] = np.maximum(found[:, -1], self.scorer.noise > 0)
        handicap = np.maximum(_HANDICAP * (levelled(sizes) - self.moments.level), -_MOST_GAIN)
        found[:, 0] += handicap * found[:, -1]
        return found

    def profiles(self, texts: TermMatrix) -> Dense | TermMatrix:
        """Dense values, or the features that are present."""
        if isinstance(self.scorer, PresenceScorer):
            return self.scorer.select(self.model, texts)
        return self.scorer.values(texts) - self.moments.mean


@dataclass(frozen=True)
class Batch:
    """Fixed queries, to be scored against many profiles."""

    queries: Queries

    def __call__(self, profiles: Dense | TermMatrix) -> Dense:
        """Centred scores (profiles, queries)."""
        if not isinstance(profiles, TermMatrix):
            return np.asarray((self._weights[profiles.shape[1]] @ profiles.T).T)
        features, postings = self._postings
        at = np.searchsorted(features, profiles.columns).astype(np.int32)
        own = profiles.only(features.take(at) == profiles.columns, at)
        present = own.filled(np.ones_like(own.values)).sparse(len(features))
        return np.asarray((present @ postings).toarray() - self.queries.centre)

    @lazy
    def _weights(self) -> Memo[int, Any]:
        """By the number of columns."""
        return Memo(self.queries.weights.for_products)

    @lazy
    def _postings(self) -> tuple[np.ndarray, Any]:
        """The queries' features, rising to one that none has, and their weights for each."""
        weights = self.queries.weights
        features, columns = np.unique(weights.columns, return_inverse=True)
        features = np.append(features, np.iinfo(np.int32).max)
        compact = TermMatrix(weights.ends, columns.astype(np.int32), weights.values, weights.sizes)
        return features, compact.sparse(len(features)).T.tocsr()


def norms(scores: Dense, covariates: Dense, usable: Mask, usual: Floats) -> Dense:
    """For each candidate, a regression of their cohort `scores` on the cohort's `covariates`,
    and then the deviation from it: (candidates, COVARIATES + 1). Own text is not `usable`.
    """
    middle = covariates.sum(axis=0, dtype=np.float64) / max(len(covariates), 1)
    middle[0] = 0
    x, y = covariates - middle, np.where(usable, scores, 0).astype(np.float64)
    *pulls, prior = _TINY_PRIORS if len(x) < _TINY_COHORT else _PRIORS
    ridge = np.diag(pulls * np.maximum((x**2).sum(axis=0) / max(len(x), 1), 1e-3))
    gram = np.tile(x.T @ x + ridge, (len(y), 1, 1))
    for candidate in np.flatnonzero(~usable.all(axis=1)):
        own = x[~usable[candidate]]
        gram[candidate] -= own.T @ own
    fit = np.linalg.solve(gram, (y @ x)[:, :, None])[:, :, 0]
    squares = (((y - fit @ x.T) * usable) ** 2).sum(axis=1)
    deviation = np.sqrt((squares + prior * usual**2) / (usable.sum(axis=1) + prior))
    fit[:, 0] -= fit @ middle
    return np.column_stack([fit, deviation]).astype(np.float32)


def levelled(sizes: Floats) -> Floats:
    """From 0 to 1: how what a text shows of its author grows with its size, and then levels."""
    return np.sqrt(sizes / (sizes + 8))


def standardise(scores: Dense, covariates: Dense, norms: Dense) -> Dense:
    """Centred scores (candidates, queries) as z-scores."""
    return (scores - norms[:, :COVARIATES] @ applied(covariates).T) / norms[:, COVARIATES:]


def applied(covariates: Dense) -> Dense:
    """A short text's kind is corrected for only in part: it is much of what little is known."""
    found = covariates.copy()
    found[:, -KINDS:] *= covariates[:, [1]]
    return found
