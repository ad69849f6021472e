"""A blocked Bloom filter (Putze, Sanders and Singler 2007): a key sets a few bits of one word."""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from kakite.index.language.streams import scramble
from kakite.index.language.text import Keys, Mask
from kakite.index.lazy import Memo

Filter = NDArray[np.uint32]

_SIZES_KEPT = 24
_PLACES = np.random.default_rng(0).random((4096, 32)).argsort(axis=1)[:, :4]
_PATTERNS = (1 << _PLACES).sum(axis=1).astype(np.uint32)
# By the bits that a word has set, the share of all patterns that lie within them.
_WITHIN = np.array([math.comb(n, 4) / math.comb(32, 4) + n / 4 / len(_PATTERNS) for n in range(33)])


def false_hits(words: Filter) -> float:
    """The share of other keys that are found in this filter."""
    return float(_WITHIN.take(np.bitwise_count(words)).mean())


class Probes:
    """Keys, ready to be put in or looked for in filters of any size."""

    def __init__(self, keys: NDArray[np.integer]) -> None:
        hashed = scramble(keys)
        self.bits = _PATTERNS.take((hashed & np.uint64(4095)).view(np.intp))
        self._words = Memo(partial(_words, hashed >> np.uint64(32)), _SIZES_KEPT)

    def filter(self, bits_per_key: int) -> Filter:
        """With 16 bits a key, about 1% of other keys are found in it; with 8 bits, 4%.

        Sizes are rounded to a few in each octave, so that many filters share the keys' places.
        """
        size = len(self.bits) * bits_per_key // 32 + 1
        step = 1 << max(size.bit_length() - 4, 0)
        words = np.zeros(round(size / step) * step, "<u4")
        np.bitwise_or.at(words, self._words[len(words)], self.bits)
        return words

    def fetch(self, words: Filter, out: Filter) -> None:
        """The word of a filter in which each key would be."""
        words.take(self._words[len(words)], None, out, "wrap")  # the fastest not to check

    def within(self, fetched: Filter) -> Mask:
        fetched &= self.bits
        found: Mask = fetched == self.bits
        return found

    def found(self, filters: list[Filter]) -> Mask:
        """(filters, keys)."""
        fetched = np.empty((len(filters), len(self.bits)), np.uint32)
        for words, row in zip(filters, fetched, strict=True):
            self.fetch(words, row)
        return self.within(fetched)


def _words(places: Keys, size: int) -> NDArray[np.intp]:
    return (places * np.uint64(size) >> np.uint64(32)).view(np.intp)
