"""Turning down the directions in which everybody's text varies, such as topic, genre or edition."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from kakite.index.language.text import Places
from kakite.index.style.matrix import Dense, TermMatrix
from kakite.index.style.vocabulary import Floats

_OWN_SHARE = 0.6  # how much of an author's mean is taken for style, and not for nuisance
_PIECES_EACH = 12  # pieces that it takes to learn one direction
_BLOCK = 1000  # rows that are dense at a time


@dataclass(frozen=True)
class Whitening:
    """`directions` (columns, r), and by how much to `shrink` each: to the variance of the last."""

    directions: Dense
    shrink: Floats

    @classmethod
    def none(cls) -> Self:
        return cls(np.zeros((0, 0), np.float32), np.zeros(0, np.float32))

    @classmethod
    def fit(cls, pieces: TermMatrix, width: int, authors: Places, most: int) -> Self:
        """From the vectors of pieces, which come author by author."""
        mean = (np.bincount(pieces.columns, pieces.values, width) / len(pieces)).astype(np.float32)
        firsts = np.flatnonzero(np.diff(authors, prepend=-1))
        edges = firsts[np.flatnonzero(np.diff(firsts // _BLOCK, prepend=-1))].tolist()

        def blocks() -> Iterator[Dense]:
            for start, end in zip(edges, [*edges[1:], len(pieces)], strict=True):
                rows = pieces[start:end].dense(width)
                for own in np.split(rows, np.flatnonzero(np.diff(authors[start:end])) + 1):
                    own -= _OWN_SHARE * own.mean(axis=0) + (1 - _OWN_SHARE) * mean
                yield rows

        directions, variance = principal_axes(blocks, width, min(most, len(pieces) // _PIECES_EACH))
        return cls(directions, 1 - variance[-1:] / variance)

    def __call__(self, rows: Dense, power: float = 1) -> Dense:
        """Whitening one side of a dot product in full is whitening both by a `power` of a half."""
        shrink = 1 - (1 - self.shrink) ** power
        return np.asarray(rows - ((rows @ self.directions) * shrink) @ self.directions.T)


def principal_axes(
    blocks: Callable[[], Iterable[Dense]], width: int, most: int
) -> tuple[Dense, Floats]:
    """The top right singular vectors (width, r) of the rows that `blocks` gives, and the squares
    of their singular values. Subspace iteration (Halko, Martinsson and Tropp 2011), seeded.
    """
    if not most:
        return np.zeros((width, 0), np.float32), np.zeros(0, np.float32)
    random, sketch = np.random.default_rng(0), np.zeros((most + 16, width), np.float32)
    for rows in blocks():
        sketch += random.standard_normal((len(sketch), len(rows)), np.float32) @ rows
    basis = _orthonormal(sketch)[0]
    sketch, gram = np.zeros_like(basis), np.zeros((len(basis), len(basis)))
    for rows in blocks():
        along = basis @ rows.T
        sketch += along @ rows
        gram += along @ along.T
    # Nyström's approximation of the covariance gains half an iteration.
    axes, variance = _orthonormal(_inverse_root(gram)[0].T @ sketch)
    return np.ascontiguousarray(axes[:most].T), variance[:most]


def _orthonormal(rows: Dense) -> tuple[Dense, Floats]:
    """The rows' right singular vectors, and the squares of their singular values."""
    mixing, variance = _inverse_root((rows @ rows.T).astype(np.float64))
    return mixing.T @ rows, variance


def _inverse_root(gram: Dense) -> tuple[Dense, Floats]:
    """Without the directions that are only rounding."""
    variance, mixing = np.linalg.eigh(gram)
    real = np.flatnonzero(variance > max(1e-6 * variance.max(initial=0), 1e-12))[::-1]
    root = mixing[:, real] / np.sqrt(variance[real])
    return root.astype(np.float32), variance[real].astype(np.float32)


def unit(rows: Dense) -> Dense:
    return np.asarray(rows / np.maximum(np.sqrt(np.vecdot(rows, rows))[:, None], 1e-12))
