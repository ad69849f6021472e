"""Feature numbers: the commonest n-grams have their own, and rare ones share hashed numbers."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kakite.index.language.analysis import Analysis, Grams
from kakite.index.language.text import Keys, Mask, Places, distinct
from kakite.index.lazy import lazy

_NUMBER_BITS, _SLOT_BITS = 18, 22
_MOST_KNOWN = (1 << _NUMBER_BITS) - 1
_RARE_BITS = 25  # of a hashed number, after those of its family
FEATURES = 1 << 30
_OPEN = "lexis"  # the view in which an n-gram counts though the fit never saw it

Floats = NDArray[np.floating[Any]]


class Counts(NamedTuple):
    """How often each feature occurs in so many `characters` of canonical text. `features` rise."""

    features: NDArray[np.int32]
    counts: NDArray[Any]
    characters: int

    @classmethod
    def sum(cls, parts: list["Counts"]) -> "Counts":
        if len(parts) == 1:
            return parts[0]
        # One sort of plain numbers is several times as fast as sorting by a key.
        cells = [p.features.astype(np.int64) << 32 | p.counts.astype(np.int64) for p in parts]
        every = np.sort(np.concatenate([np.empty(0, np.int64), *cells]))
        features = (every >> 32).astype(np.int32)
        first = np.flatnonzero(np.diff(features, prepend=-1))
        counts = np.add.reduceat(every & 0xFFFFFFFF, first).astype(np.float32)
        return cls(features.take(first), counts, sum(part.characters for part in parts))


@dataclass(frozen=True)
class Vocabulary:
    """`keys` of the known features, commonest first, and the place of each one's `family` among
    the analyser's.

    A known feature's number is its place here. Rare and unseen n-grams are hashed to far higher
    numbers, so that they still count for a candidate who was not in the fitted sample.
    """

    keys: Keys
    family: NDArray[np.uint8]

    @classmethod
    def fit(cls, sample: Iterable[list[Keys]]) -> Self:
        """From each text's keys, family by family."""
        keys, counts, family = [], [], []
        for number, found in enumerate(zip(*sample, strict=True)):
            own, count = distinct(np.concatenate(found))
            keys.append(own[count > 1])
            counts.append(count[count > 1])
            family.append(np.full(len(keys[-1]), number, np.uint8))
        best = np.argsort(-np.concatenate(counts), kind="stable")[:_MOST_KNOWN]
        every = cls(np.concatenate(keys)[best], np.concatenate(family)[best])
        found_again = every.number(every.keys) == np.arange(len(every))
        return cls(every.keys[found_again], every.family[found_again])

    def __len__(self) -> int:
        return len(self.keys)

    def number(self, keys: Keys, otherwise: NDArray[np.int32] | int = -1) -> NDArray[np.int32]:
        """About 4 in a million keys that are not known pass for a known one."""
        slots, checks = _slots(keys)
        checks ^= self._table.take(slots, mode="wrap")  # the fastest not to check
        return np.where(checks < _MOST_KNOWN, checks.view(np.int32), otherwise)

    def numbers(self, analysis: Analysis, grams: list[Grams]) -> NDArray[np.int32]:
        """The number of every n-gram, family after family; −1 for one that does not count."""
        keys = np.concatenate([found.keys for found in grams])
        hashed = _first_numbers(type(analysis)).repeat([len(found.keys) for found in grams])
        hashed |= (keys >> np.uint64(64 - _RARE_BITS)).astype(np.int32)
        return self.number(keys, hashed)

    def families(self, features: NDArray[np.integer]) -> NDArray[np.integer]:
        """The place of each feature's family among the analyser's."""
        found = (features >> _RARE_BITS) - 1
        known = (found < 0).nonzero()[0]
        found[known] = self.family.take(features.take(known))
        return found

    def count(self, analysis: Analysis, aside: Mask) -> Counts:
        features, counts = distinct(self.numbers(analysis, list(analysis.grams(aside))))
        first = features.searchsorted(np.int32(0))
        return Counts(features[first:], counts[first:], len(aside) - int(np.count_nonzero(aside)))

    def count_parts(self, analysis: Analysis, aside: Mask, starts: Places) -> list[Counts]:
        """For the parts of the canonical text that begin at `starts`."""
        grams, edges = list(analysis.grams(aside)), np.append(starts, len(aside))
        numbers = self.numbers(analysis, grams)
        part_at = np.repeat(np.arange(len(starts)), np.diff(edges))
        cells = part_at.take(np.concatenate([found.start for found in grams])) * FEATURES + numbers
        cells, counts = distinct(cells.compress(numbers >= 0))
        ends = np.searchsorted(cells, np.arange(len(edges)) * FEATURES)
        features, counts = (cells % FEATURES).astype(np.int32), counts.astype(np.float32)
        kept = np.diff(np.append(0, np.cumsum(~aside))[edges]).tolist()
        return [
            Counts(features[a:b], counts[a:b], size)
            for (a, b), size in zip(pairwise(ends.tolist()), kept, strict=True)
        ]

    @lazy
    def _table(self) -> NDArray[np.uint32]:
        """A hash table with one probe. Of two keys that want a slot, the commoner gets it."""
        slots, checks = _slots(self.keys)
        table = np.full(1 << _SLOT_BITS, _MOST_KNOWN, np.uint32)
        np.minimum.at(table, slots, np.arange(len(self), dtype=np.uint32))
        table[slots] |= checks.take(table.take(slots))
        return table


def _slots(keys: Keys) -> tuple[Places, NDArray[np.uint32]]:
    """A key's first bits are its slot. The next stand there above its number, as a check."""
    checks = (keys >> np.uint64(32 - _SLOT_BITS)).astype(np.uint32)
    checks &= ~np.uint32(_MOST_KNOWN)
    return (keys >> np.uint64(64 - _SLOT_BITS)).view(np.intp), checks


@functools.cache
def _first_numbers(analyser: type[Analysis]) -> NDArray[np.int32]:
    """Where each family's hashed numbers begin, or −1 if it has none."""
    hashed = {family.name for family in analyser.views.get(_OPEN, ())}
    families = enumerate(analyser.families(), start=1)
    return np.array([n << _RARE_BITS if f.name in hashed else -1 for n, f in families], np.int32)
