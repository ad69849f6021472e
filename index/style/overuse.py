"""Characters and words that a text holds far more often than nearly any author's does.

A scanner that reads ſ as f, a subtitle's arrows or a dictated "comma" touch hundreds of different
n-grams, so no run repeats. The one character or word that they share gives them away.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kakite.index.language.analysis import SYMBOL, Analysis
from kakite.index.language.text import Mask, covered
from kakite.index.style.raw import Tally, short
from kakite.index.style.vocabulary import Floats

_USUAL = 0.8  # the quantile of authors
# A count is too high from so many times the usual one, and so many deviations more.
_TIMES, _DEVIATIONS = 2.0, 2.5
# The least excess that counts: so many, and as many for each so many of the text. Names seldom do.
_CHARACTERS, _WORDS = (18, 1000), (9, 300)
_FEWEST_AUTHORS = 5  # among fewer, the one who overuses something sets what is usual
# Beyond these shares of the mean author's text, and of one text, it is how people write.
_MOST_USUALLY, _MOST_TEXT = 0.03, 2 / 3


@dataclass(frozen=True)
class UsualShares:
    """Rising `keys`, and the `share` of a text that few authors give more to each."""

    keys: NDArray[np.unsignedinteger]
    share: Floats
    least: int
    per: int

    @classmethod
    def fit(cls, authors: Sequence[Tally], least: int, per: int) -> Self:
        found = cls._at(authors, _USUAL, least, per)
        lost = [found.exceeded(each).counts.sum() / max(each.counts.sum(), 1) for each in authors]
        usual = len(authors) >= _FEWEST_AUTHORS and np.mean(lost) <= _MOST_USUALLY
        return found if usual else cls._at(authors, 1, least, per)

    @classmethod
    def _at(cls, authors: Sequence[Tally], quantile: float, least: int, per: int) -> Self:
        keys = np.concatenate([each.keys for each in authors])
        shares = np.concatenate([each.counts / max(each.counts.sum(), 1) for each in authors])
        order, rank = np.lexsort((-shares, keys)), int((1 - quantile) * len(authors))
        distinct, first, users = np.unique(keys[order], return_index=True, return_counts=True)
        usual = shares[order[first[users > rank] + rank]].astype(np.float32)
        return cls(distinct[users > rank], usual, least, per)

    def exceeded(self, own: Tally) -> Tally:
        length = int(own.counts.sum())
        least = self.least * max(length / self.per, 1)
        many = own.counts > least
        own = Tally(own.keys[many], own.counts[many])
        if not len(own.keys):
            return own
        expected, (here, there) = np.zeros(len(own.keys)), own.shared(Tally(self.keys, self.keys))
        expected[here] = length * self.share.take(there)
        most = np.maximum(_TIMES * expected + _DEVIATIONS * np.sqrt(expected), expected + least)
        return Tally(own.keys[own.counts > most], own.counts[own.counts > most])


@dataclass(frozen=True)
class Overuse:
    characters: UsualShares
    words: UsualShares

    @classmethod
    def fit(cls, characters: Sequence[Tally], words: Sequence[Tally]) -> Self:
        """From each author's tallies."""
        return cls(UsualShares.fit(characters, *_CHARACTERS), UsualShares.fit(words, *_WORDS))

    def of(self, analysis: Analysis) -> Mask:
        """The words that are overused, or hold such a character. Repeats do not count toward it."""
        found, repeats, keys = analysis.found, analysis.repeats, short(analysis.found.word)
        counted = (found.kind != SYMBOL) & ~repeats.take(found.start)
        words = self.words.exceeded(Tally.of(keys[counted])).keys
        points = self.characters.exceeded(Tally.of(analysis.points[~repeats])).keys
        if not len(words) and not len(points):
            return np.zeros_like(repeats)
        marked = np.isin(analysis.points, points)
        before = np.append(0, np.cumsum(marked))
        holds = (before.take(found.end) > before.take(found.start)) | np.isin(keys, words)
        marked |= covered(found.start[holds], found.end[holds], len(marked))
        return marked if marked.mean() <= _MOST_TEXT else np.zeros_like(repeats)
