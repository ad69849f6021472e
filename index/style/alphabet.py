"""Characters that a text holds far more often than nearly any author's does.

A scanner that reads ſ as f, a subtitle's arrows or a filter's stand-in letters touch hundreds of
different words, so no run repeats. The one character that they share gives them away.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kakite.index.language.analysis import Analysis
from kakite.index.language.text import Mask, covered
from kakite.index.style.raw import Tally
from kakite.index.style.vocabulary import Floats

_USUAL = 0.8  # the quantile of authors
# A count is too high from so many times the usual one, and so many deviations more.
_TIMES, _DEVIATIONS = 1.5, 2.5
_LEAST_SHARE, _LEAST_COUNT = 0.015, 8  # of an excess that could decide an answer
_FEWEST_AUTHORS = 5  # among fewer, the one who overuses a character sets what is usual
_MOST_AUTHORS, _MOST_TEXT = 1 / 3, 2 / 3  # beyond these shares, it is how people write


@dataclass(frozen=True)
class Alphabet:
    """Rising code `points`, and the `share` of a text that few authors give more to each."""

    points: NDArray[np.uint32]
    share: Floats

    @classmethod
    def fit(cls, authors: Sequence[Tally]) -> Self:
        """From each author's canonical characters."""
        points = np.unique(np.concatenate([each.keys for each in authors])).astype(np.uint32)
        shares = np.zeros((len(authors), len(points)), np.float32)
        for row, (keys, counts) in zip(shares, authors, strict=True):
            row[points.searchsorted(keys)] = counts / max(counts.sum(), 1)
        usual = np.quantile(shares, _USUAL, axis=0).astype(np.float32)
        found = cls(points[usual > 0], usual[usual > 0])
        overusing = np.mean([len(found._beyond(each)) > 0 for each in authors])
        if len(authors) < _FEWEST_AUTHORS or overusing > _MOST_AUTHORS:
            return cls(points, shares.max(axis=0))
        return found

    def overused(self, analysis: Analysis) -> Mask:
        """The words that hold such a character. The text's repeats do not count toward it."""
        none = np.zeros(len(analysis.points), bool)
        if not len(points := self._beyond(Tally.of(analysis.points[~analysis.repeats]))):
            return none
        found, words = np.isin(analysis.points, points), analysis.found
        before = np.append(0, np.cumsum(found))
        holds = before.take(words.end) > before.take(words.start)
        found |= covered(words.start[holds], words.end[holds], len(found))
        return found if found.mean() <= _MOST_TEXT else none

    def _beyond(self, own: Tally) -> NDArray[np.unsignedinteger]:
        length, expected = own.counts.sum(), np.zeros(len(own.keys))
        here, there = own.shared(Tally(self.points, self.points))
        expected[here] = length * self.share.take(there)
        most = _TIMES * expected + _DEVIATIONS * np.sqrt(expected)
        least = expected + max(_LEAST_SHARE * length, _LEAST_COUNT)
        return own.keys[own.counts > np.maximum(most, least)]
