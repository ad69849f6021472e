"""Runs of letters that a text shares word for word with somebody's known text."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from kakite.index.language.streams import Stream
from kakite.index.language.text import Keys, Mask, Places, distinct, spans
from kakite.index.style.bloom import Filter, Probes

SUSPECTS = 12  # the nearest candidates, in whose text quotations are looked for at first
_BITS = 8
_BY_CHANCE = 0.002  # the share of a writer's new text that may repeat their old by chance
_DECAY = 4.0  # so many times rarer, for each further third of a shingle
_FEWEST_USERS, _STOCK_SHARE, _STOCK_WORTH = 6, 0.02, 0.2
_PRINT, _PRINTS = 16, 3


class Shingles(NamedTuple):
    """A `filter` of a text's shingles. So many in a row make a quotation: a longer `run` for a
    writer who has more text, or who repeats themselves more.
    """

    filter: Filter
    run: int

    @classmethod
    def of(cls, keys: Keys, shingle: int) -> Self:
        own, counts = distinct(keys)
        recurring = max(np.count_nonzero(counts > 1) / max(len(counts), 1), _BY_CHANCE)
        longer = math.log(recurring / _BY_CHANCE, _DECAY) * shingle / 3
        return cls(Probes(own).filter(_BITS), 1 + round(max(longer, shingle / 2)))


class Quotations(NamedTuple):
    """Spans of the canonical text, and the place of each one's `source` among those compared."""

    start: Places
    end: Places
    source: Places


def stock_phrases(by_author: Sequence[Keys]) -> Filter:
    """The shingles that many authors use, such as those of a greeting."""
    used = [distinct(each)[0] for each in by_author]
    keys, users = distinct(np.concatenate(used))
    many = max(_FEWEST_USERS, _STOCK_SHARE * len(by_author))
    return Probes(keys[users >= many]).filter(4 * _BITS)


def quotations(
    letters: Stream, shingle: int, stock: Filter, sources: Sequence[Shingles]
) -> Quotations:
    """The shingles of `stock` phrases count for little toward a run."""
    keys = letters.grams(shingle)
    width = len(keys) + 1
    found = np.zeros((len(sources) + 1, width), bool)
    found[:, :-1] = Probes(keys).found([*(each.filter for each in sources), stock])
    hits = found[:-1].ravel()
    first, last = spans(hits[:-2] & hits[1:-1] & hits[2:])  # most false hits stand alone
    source, last = first // width, last + 2
    if not len(source):
        return Quotations(first, last, source)
    worth = np.where(found[-1], _STOCK_WORTH, 1)
    worth[2:-1] *= keys[2:] != keys[:-2]  # in "wwww" or "hahaha", one false hit would be a long run
    worth = np.concatenate([[0], worth.cumsum()])
    length = worth.take(last - source * width) - worth.take(first - source * width)
    long = length >= np.array([each.run for each in sources], np.intp).take(source)
    first, last, source = first[long], last[long], source[long]
    end = letters.end.take(last - source * width + shingle - 2)
    return Quotations(letters.start.take(first - source * width), end, source)


def fingerprints(shingles: Keys) -> Keys:
    """(runs, shingles): a few runs from a text, by which it is known again. 0s if it is short."""
    if len(shingles) < _PRINT:
        return np.zeros((_PRINTS, _PRINT), np.uint64)
    starts = np.linspace(0, len(shingles) - _PRINT, _PRINTS + 2, dtype=np.intp)[1:-1]
    return shingles.take(starts[:, None] + np.arange(_PRINT))


def owned(fingerprints: Keys, sources: Sequence[Shingles]) -> Mask:
    """(sources, texts): whether each source holds the text that has these `fingerprints`."""
    found = Probes(fingerprints.ravel()).found([each.filter for each in sources])
    whole = np.all(found.reshape(len(sources), len(fingerprints), _PRINTS, _PRINT), axis=3)
    return np.asarray(np.any(whole, axis=2))
