"""A candidate's marks: the common n-grams that they use far more or less than nearly all authors.

Style is many small differences. A few huge ones are the trace of what was done to a text, such as
stripping its punctuation or its voicing marks, and of many smaller changes that came with them.
So the marks' part of the `whitened` score is kept apart, and the fusion asks for a score that
holds without several times that part. It needs to know nothing of what was done.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kakite.index.language.text import Mask
from kakite.index.style.matrix import Dense, TermMatrix
from kakite.index.style.vocabulary import Floats
from kakite.retrieval.scorers.whitened import Whitened

_WIDTH = 4096  # of the commonest features
_AUTHORS = 256  # who are enough to show what is usual
_OUTLYING = 3.5  # deviations
_NOISE, _LEAST_SPREAD = 0.12, 0.06  # a root's variance in one piece, and a share of the median


@dataclass(frozen=True)
class Marks:
    """The `median` and `spread` over authors of the roots of the counts in a piece, and the usual
    `size` of those authors.
    """

    median: Floats
    spread: Floats
    size: float

    @classmethod
    def fit(cls, style: Whitened, profiles: TermMatrix) -> Self:
        """By quantiles, so that nobody's marks widen the spread."""
        some = profiles[:_AUTHORS]
        low, median, high = np.quantile(_roots(style, some), [0.2, 0.5, 0.8], axis=0)
        spread = np.hypot((high - low) / 1.68, _LEAST_SPREAD * median)
        return cls(median.astype("f4"), spread.astype("f4"), float(np.median(some.sizes)))

    def __len__(self) -> int:
        return len(self.median)

    def of(self, style: Whitened, profiles: TermMatrix) -> Mask:
        """(candidates, the first columns of `style`)."""
        variance = self.spread**2 + _NOISE / np.minimum(profiles.sizes, self.size)[:, None]
        return np.asarray((_roots(style, profiles) - self.median) ** 2 > _OUTLYING**2 * variance)


def _roots(style: Whitened, profiles: TermMatrix) -> Dense:
    own, width = style.select(profiles), min(len(style.features), _WIDTH)
    return np.sqrt(own.only(own.columns < width).dense(width) / profiles.sizes[:, None] + 0.01)
