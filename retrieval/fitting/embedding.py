"""Unit vectors of character and mixed-POS n-grams, for the shortlist."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kakite.index.style.matrix import Dense, TermMatrix
from kakite.index.style.vocabulary import Floats
from kakite.retrieval.scorers.whitened import Whitened
from kakite.retrieval.scorers.whitening import principal_axes, unit

DIMENSIONS, _FEWEST = 256, 8
_FLATTENING = 0.5
_BLOCK = 500  # profiles that are dense at a time


@dataclass(frozen=True)
class Embedding:
    """`axes` (features, d) are those in which authors differ most, once their vectors have been
    whitened, and `origin` is the mean author along them. A feature's row is kept in 8 bits, and
    so read faster, with its `scale`.
    """

    axes: NDArray[Any]
    origin: Floats
    scale: Floats = field(default_factory=lambda: np.ones(1, np.float32))

    @classmethod
    def fit(cls, style: Whitened, profiles: TermMatrix) -> Self:
        width, weight = len(style.features), weights(style)
        damped = style.damped(profiles)
        mean = (np.bincount(damped.columns, damped.values, width) / len(damped)).astype(np.float32)
        blocks = [
            unit(style.whitening((each.dense(width) - mean) * weight, 0.5))
            for each in damped.blocks(_BLOCK)
        ]
        found = principal_axes(lambda: blocks, width, min(DIMENSIONS, len(damped)))[0]
        axes = style.whitening(found.T, 0.5).T * weight[:, None]
        axes = np.pad(axes, [(0, 0), (0, max(0, _FEWEST - axes.shape[1]))])
        scale = np.abs(axes).max(axis=1, initial=1e-12) / 127
        rounded = np.rint(axes / scale[:, None]).astype(np.int8, order="C")
        return cls(rounded, (mean * scale) @ rounded, scale)

    def __call__(self, style: Whitened, texts: TermMatrix) -> Dense:
        own = style.damped(texts)
        scaled = own.filled(own.values * self.scale.take(own.columns, mode="clip"))
        return unit(scaled @ self.axes - self.origin)


def weights(style: Whitened) -> Floats:
    """Each feature's weight where a query and a profile must be treated alike."""
    return np.asarray(style.in_query / (1 + style.rate) ** _FLATTENING)
