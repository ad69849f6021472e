"""Style vectors, and the two projections of their commonest features."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from index.language.families import Family
from index.style.linear import Dense, Table, head, principal_axes, sum_rows
from index.style.vocabulary import Floats, Vocabulary

HEAD = 16384  # the features that are projected
DIRECTIONS = 256
DIMENSIONS = 256
_OWN_SHARE = 0.6  # how much of an author's mean is taken for style, and not for nuisance
_RARE_WEIGHT = 1.1


def damped(counts: Floats, sizes: Floats | float, rates: Floats) -> Floats:
    """Counts per piece, growing ever more slowly beyond what anybody's text would hold."""
    expected = rates * sizes
    values: Floats = np.log1p(counts / (1 + expected)) * (1 + 2 * expected) / sizes
    return values


@dataclass(frozen=True)
class Scales:
    """Each known feature's mean count in a piece, and its weights; the last entry is the rest's.

    `share` evens out the families. `weight` also favours the features that few authors use.
    """

    rate: Floats
    share: Floats
    weight: Floats

    @classmethod
    def fit(
        cls,
        vocabulary: Vocabulary,
        families: tuple[Family, ...],
        pieces: Table,
        authors: NDArray[np.intp],
    ) -> Self:
        known, count = len(vocabulary), len(np.unique(authors))
        total = np.bincount(pieces.slots(known), pieces.counts.data, known + 1)
        total[known] = 1
        rate = (total / pieces.sizes.sum()).astype(np.float32)
        users = np.bincount(pieces.pooled(authors).slots(known), minlength=known + 1)
        users[known] = 1
        weight = np.sqrt(1 + np.log((count + 1) / np.maximum(users, 1))) / (1 + rate) ** 0.4
        vectors = cls(rate, rate, weight.astype(np.float32)).vectors(pieces)
        energy = np.bincount(pieces.slots(known), vectors.data**2, known + 1)[:known]
        length = np.sqrt(np.bincount(vocabulary.family, energy, len(families)) / len(pieces))
        wanted = np.array([family.weight for family in families])
        share = np.divide(wanted, length, out=np.zeros(len(length)), where=length > 0)
        rare = _RARE_WEIGHT * np.median(share[length > 0]) if known else 1.0
        share = np.append(share[vocabulary.family], rare)
        return cls(rate, share.astype(np.float32), (weight * share).astype(np.float32))

    def vectors(self, texts: Table) -> csr_array:
        features = texts.counts.indices
        values = damped(
            texts.counts.data, texts.size_of_each, self.rate.take(features, mode="clip")
        )
        return texts.filled(values * self.weight.take(features, mode="clip"))


@dataclass(frozen=True)
class Projections:
    """`directions` (head, r) are those in which everybody's text varies, such as topic and genre,
    and `shrink` says how far to turn each down. `axes` (head, d) are those in which authors
    differ most once that is done, and `origin` is the mean author along them.
    """

    directions: Dense
    shrink: Floats
    axes: Dense
    origin: Floats

    @classmethod
    def fit(cls, pieces: csr_array, authors: NDArray[np.intp], profiles: csr_array) -> Self:
        """From the style vectors of pieces, and of the authors' whole text."""
        width = min(HEAD, int(pieces.indices.max(initial=0)) + 1)
        rows = head(pieces, width)
        means = sum_rows(authors) @ rows / np.maximum(np.bincount(authors), 1)[:, None]
        means = (_OWN_SHARE * means + (1 - _OWN_SHARE) * rows.mean(axis=0)).astype(np.float32)
        for row, author in zip(rows, authors, strict=True):
            row -= means[author]
        directions, variance = principal_axes(rows, min(DIRECTIONS, len(rows) // 12))
        kept = np.sqrt(variance[-1:] / variance)

        def whiten(vectors: Dense) -> Dense:
            whitened: Dense = vectors - ((vectors @ directions) * (1 - kept)) @ directions.T
            return whitened

        rows = head(profiles, width)
        mean = rows.mean(axis=0)
        axes = whiten(principal_axes(unit(whiten(rows - mean)), DIMENSIONS)[0].T).T
        axes = np.pad(axes, [(0, 0), (0, max(0, 8 - axes.shape[1]))])
        return cls(directions, 1 - kept**2, np.ascontiguousarray(axes), mean @ axes)

    def embed(self, vectors: csr_array) -> Dense:
        """Unit vectors for the shortlist."""
        return unit(project(vectors, self.axes) - self.origin)


def project(vectors: csr_array, onto: Dense) -> Dense:
    projected: Dense = vectors[:, : len(onto)] @ onto
    return projected


def unit(rows: Dense) -> Dense:
    scaled: Dense = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
    return scaled
