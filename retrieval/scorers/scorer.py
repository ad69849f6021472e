"""What the default method needs of a scorer.

A score is Σ weight × value over some columns, with the weights from the query and the values from
the candidate. So one piece of code normalises, stores, fuses and explains every scorer.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from kakite.index.language.text import Places
from kakite.index.lazy import lazy
from kakite.index.style.matrix import Dense, TermMatrix
from kakite.index.style.model import Model
from kakite.index.style.vocabulary import Floats

SIZES = np.array([1.0, 4.0, 16.0, 128.0])  # the lengths of query, in pieces, that are fitted apart
_FEW_PIECES = 8
_RARITY = 0.35


@dataclass(frozen=True)
class Training:
    """The sample's `pieces` that were not held out, and the number of each one's author."""

    model: Model
    pieces: TermMatrix
    authors: Places

    @lazy
    def profiles(self) -> TermMatrix:
        return self.pieces.pooled(self.authors)

    @lazy
    def rate(self) -> Floats:
        """Each known feature's mean count in a piece."""
        total = self.totals(self.pieces, self.pieces.values)
        return np.asarray(np.maximum(total, 1) / self.pieces.sizes.sum(), np.float32)

    @lazy
    def users(self) -> Floats:
        """How many authors use each known feature."""
        return self.totals(self.profiles, np.ones_like(self.profiles.values))

    @lazy
    def rarity(self) -> Floats:
        """A feature's weight in a query, from its inverse frequency among authors."""
        inverse = (len(self.profiles) + 1) / np.maximum(self.users, 1)
        return np.asarray((1 + np.log(inverse)) ** _RARITY, np.float32)

    @lazy
    def _lengths(self) -> Floats:
        """The usual length of each family's part of a piece's vector."""
        energy = self.totals(self.pieces, sublinear(self.pieces) ** 2) * self.rarity**2
        families = len(self.model.analyser.kind.families())
        return np.sqrt(
            np.bincount(self.model.vocabulary.family, energy, families) / len(self.pieces)
        )

    def shares(self, view: str) -> Floats:
        """For each family, the factor that gives it its weight in a view."""
        return np.asarray(self.model.weights(view) / np.maximum(self._lengths, 0.1), np.float32)

    def totals(self, texts: TermMatrix, values: Floats) -> Floats:
        known = len(self.model.vocabulary)
        found = np.bincount(np.minimum(texts.columns, known), values, known + 1)
        return found[:known].astype(np.float32)


class Scorer(ABC):
    """A frozen dataclass of arrays, which the index stores under the scorer's name.

    It reads one `view` of the analyser's. `usual` holds its weight in the fusion at each of
    `SIZES`, from which a fit starts. A raw score below its `noise` is never a whole deviation,
    however alike the candidates are. By itself it gives no more evidence than `most`.
    """

    view: ClassVar[str] = "style"
    usual: ClassVar[tuple[float, ...]] = (0.1, 0.1, 0.1, 0.1)
    noise: ClassVar[float] = 0
    most: ClassVar[float] = np.inf

    @classmethod
    @abstractmethod
    def fit(cls, training: Training) -> Self: ...

    @abstractmethod
    def weights(self, model: Model, queries: TermMatrix) -> TermMatrix:
        """From the queries' feature counts to their weights by column."""


@dataclass(frozen=True)
class DenseScorer(Scorer):
    """Its columns are some known `features`, and a candidate has a value for each."""

    features: NDArray[np.int32]

    @abstractmethod
    def values(self, profiles: TermMatrix) -> Dense:
        """From the candidates' feature counts to (candidates, columns)."""

    def select(self, texts: TermMatrix) -> TermMatrix:
        """The counts of its features, by column."""
        columns = self._columns.take(texts.columns, mode="clip")
        return texts.only(columns >= 0, columns)

    @lazy
    def _columns(self) -> NDArray[np.int32]:
        columns = np.full(self.features.max(initial=0) + 2, -1, np.int32)
        columns[self.features] = np.arange(len(self.features))
        return columns


class PresenceScorer(Scorer):
    """Its columns are features of any rarity, and a value is whether the candidate has one."""

    @abstractmethod
    def select(self, model: Model, texts: TermMatrix) -> TermMatrix:
        """The counts of the features that it looks for."""

    @abstractmethod
    def prevalence(self, features: NDArray[np.int32]) -> Floats:
        """The share of all candidates who have each."""


def sublinear(texts: TermMatrix) -> Floats:
    """log(1 + count). A long text counts as if it were a few pieces of its average."""
    return np.asarray(np.log1p(texts.values / texts.each(np.maximum(texts.sizes / _FEW_PIECES, 1))))
