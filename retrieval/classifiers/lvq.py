"""Kohonen's learning vector quantisation, which scikit-learn lacks."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassifierMixin

Floats = NDArray[np.float64]

# Kohonen's advice: the first learning rate, and the number of steps for each prototype.
_OLVQ1_RATE, _OLVQ1_STEPS = 0.3, 40
_LVQ1_RATE, _LVQ1_STEPS = 0.03, 100


class LVQ(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The class of the nearest prototype, after training by OLVQ1 and then LVQ1.

    Each class starts with `prototypes` of its own rows, drawn at random.
    """

    def __init__(self, prototypes: int = 2, random_state: int | None = None) -> None:
        self.prototypes = prototypes
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, random = np.asarray(X, np.float64), np.random.default_rng(self.random_state)
        self.classes_, labels = np.unique(np.asarray(y), return_inverse=True)
        members = (np.flatnonzero(labels == label) for label in range(len(self.classes_)))
        first = np.concatenate([random.permutation(own)[: self.prototypes] for own in members])
        self.codebook_, self.owners_ = rows[first], labels[first]
        for train, steps in ((olvq1, _OLVQ1_STEPS), (lvq1, _LVQ1_STEPS)):
            order = random.integers(len(rows), size=steps * len(first))
            train(Codebook(self.codebook_, self.owners_), rows, labels, order)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Minus the distance to each class's nearest prototype: (rows, classes)."""
        distances = cdist(np.asarray(X, np.float64), self.codebook_)
        starts = np.searchsorted(self.owners_, np.arange(len(self.classes_)))
        return -np.minimum.reduceat(distances, starts, axis=1)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        return np.asarray(self.classes_[self.decision_function(X).argmax(axis=1)])


class Codebook:
    """Prototypes that are moved in place. Keeping their norms makes a search one product."""

    def __init__(self, vectors: Floats, owners: NDArray[np.intp]) -> None:
        self.vectors, self.owners = vectors, owners
        self._half_norms = (vectors**2).sum(axis=1) / 2

    def nearest(self, row: Floats, label: int) -> tuple[int, int]:
        """The nearest prototype, with 1 if it has the right label and -1 if not."""
        winner = int((self._half_norms - self.vectors @ row).argmin())
        return winner, 1 if self.owners[winner] == label else -1

    def move(self, winner: int, row: Floats, rate: float) -> None:
        vector = self.vectors[winner]
        vector += rate * (row - vector)
        self._half_norms[winner] = vector @ vector / 2


def olvq1(book: Codebook, rows: Floats, labels: NDArray[np.intp], order: NDArray[np.intp]) -> None:
    """Each prototype has its own rate, which falls when it is right and rises when it is wrong."""
    rates = [_OLVQ1_RATE] * len(book.vectors)
    for i in order:
        winner, sign = book.nearest(rows[i], labels[i])
        book.move(winner, rows[i], sign * rates[winner])
        rates[winner] = min(_OLVQ1_RATE, rates[winner] / (1 + sign * rates[winner]))


def lvq1(book: Codebook, rows: Floats, labels: NDArray[np.intp], order: NDArray[np.intp]) -> None:
    """All prototypes share one rate, which falls evenly to 0."""
    for step, i in enumerate(order):
        winner, sign = book.nearest(rows[i], labels[i])
        book.move(winner, rows[i], sign * _LVQ1_RATE * (1 - step / len(order)))
