"""Given that a writer said it, how did they write it?

A variable, such as the word 言う, has variants, such as 言う, 云う and いう. With the crowd's
shares p, a query's weight is its count less n p, and a candidate's value log((c + 5p) / (n + 5) p).
A variable's total n levels off at k, so that one habit counts once however often it shows.
"""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from kakite.index.language.streams import variables
from kakite.index.language.text import Places
from kakite.index.lazy import lazy
from kakite.index.style.matrix import Dense, TermMatrix
from kakite.index.style.model import Model
from kakite.index.style.vocabulary import Floats
from kakite.retrieval.scorers.scorer import DenseScorer, Training
from kakite.retrieval.scorers.whitening import Whitening

_CROWD = 5  # the uses that the crowd's shares count for
_BLOCK = 2000  # texts that are dense at a time


@dataclass(frozen=True)
class Choices(DenseScorer):
    """Column i is a variant of `variable[i]`, whose variants stand together."""

    variable: Places
    share: Floats
    whitening: Whitening

    usual = (0.24, 0.25, 0.25, 0.2)
    view = "spellings"
    width: ClassVar[int] = 4096
    directions: ClassVar[int] = 16
    in_query: ClassVar[float] = 2  # k
    in_profile: ClassVar[float] = 5
    floor: ClassVar[float] = 0.01  # added to every share: it bounds what a rare variant can say

    @classmethod
    def fit(cls, training: Training) -> Self:
        features = training.model.features(cls.view)
        keys = variables(training.model.vocabulary.keys[features])
        _, commonest, variable = np.unique(keys, return_index=True, return_inverse=True)
        others = np.setdiff1d(np.arange(len(features)), commonest)[: cls.width // 2]
        kept = np.union1d(others, commonest[variable[others]])
        kept = kept[np.argsort(variable[kept], kind="stable")]
        variable = np.unique(variable[kept], return_inverse=True)[1]
        found = cls(features[kept], variable, np.empty(0), Whitening.none())
        used = found._damped(training.profiles, cls.in_profile)[0].sum(axis=0) + 0.01
        share = used / np.bincount(variable, used)[variable]
        found = replace(found, share=share.astype(np.float32))
        pieces = found.weights(training.model, training.pieces)
        whitening = Whitening.fit(pieces, len(kept), training.authors, cls.directions)
        return replace(found, whitening=whitening)

    def weights(self, model: Model, queries: TermMatrix) -> TermMatrix:
        if len(queries) > _BLOCK:
            parts = [self.weights(model, each) for each in queries.blocks(_BLOCK)]
            return TermMatrix.of([row for part in parts for row in part.rows()])
        counts, totals = self._damped(queries, self.in_query)
        return TermMatrix.of_dense(counts - totals * self.share, queries.sizes)

    def values(self, profiles: TermMatrix) -> Dense:
        counts, totals = self._damped(profiles, self.in_profile)
        own = (counts + _CROWD * self.share) / (totals + _CROWD)
        return self.whitening(np.log((own + self.floor) / (self.share + self.floor)))

    def _damped(self, texts: TermMatrix, k: float) -> tuple[Dense, Dense]:
        """Each variant's count, and its variable's total, which is kn / (n + k − 1)."""
        own = self.select(texts)
        counts, width = own.dense(len(self.features)), self._variables
        cells = own.cells(self.variable.take(own.columns), width)
        totals = np.bincount(cells, own.values, len(own) * width).astype(np.float32)
        totals = totals.reshape(-1, width).take(self.variable, axis=1)
        damping = k / (totals + (k - 1))
        return counts * damping, totals * damping

    @lazy
    def _variables(self) -> int:
        return int(self.variable.max(initial=0)) + 1


class Usage(Choices):
    """Which function word of its class, and whether a comma follows."""

    usual = (0.05, 0.04, 0.03, 0.03)
    view, width, directions = "usage", 2048, 8
    in_query, in_profile = 4, 20


class Conventions(Choices):
    """What the canonical form folds away: how each mark is typed and spaced, capitals and width."""

    usual = (0.1, 0.06, 0.03, 0.02)
    view, width, directions = "conventions", 768, 2
    in_query, in_profile, floor = 4, 20, 0.02
    noise = 1  # about what one shared odd gap scores
    most = 1.1  # where each author has their own edition, the trials would trust it with far more
