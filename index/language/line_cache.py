"""A row of numbers for each line of a text, with no step in Python for a line seen before."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kakite.index.language.streams import scramble
from kakite.index.language.text import Keys, Places, code_points
from kakite.index.lazy import lazy
from kakite.index.locks import Lock

_BASE = 0xD6E8FEB86659FD93
_SLOT_BITS = 22
_MOST_ROWS = 1 << 18


@dataclass(frozen=True)
class Lexicon:
    """The `rows` that a fit keeps, commonest first, so that a new process finds few lines new."""

    rows: Keys = field(default_factory=lambda: np.empty((0, 0), np.uint64))

    @classmethod
    def fit(cls, texts: Iterable[Keys]) -> Self:
        """From each text's distinct rows. It keeps those that several texts have."""
        rows = np.concatenate(list(texts) or [np.empty((0, 1), np.uint64)])
        _, first, users = np.unique(rows[:, 0], return_index=True, return_counts=True)
        return cls(rows[first[np.argsort(-users, kind="stable")[: np.count_nonzero(users > 1)]]])

    def find(self, keys: Keys) -> Keys:
        """Each key's row, or some other key's."""
        return self.rows.take(self._places.take(_slots(keys, len(self._places))), axis=0)

    @lazy
    def _places(self) -> NDArray[np.int32]:
        """Of rows that want one slot, the commonest is written last."""
        places = np.zeros(16 << len(self.rows).bit_length(), np.int32)
        places[_slots(self.rows[::-1, 0], len(places))] = np.arange(len(self.rows))[::-1]
        return places


class LineCache:
    """`row(line)` gives `width` numbers of 64 bits. Lines are told apart by a 64-bit hash.

    A slot points to the last line that wanted it. A new row takes the place of the oldest.
    """

    def __init__(self, row: Callable[[str], bytes], width: int) -> None:
        self._row, self._width = row, width
        self._lock = Lock()
        self._made = 0

    def __call__(self, text: str, lexicon: Lexicon) -> Keys:
        """(lines, 1 + width): each line's key, and its numbers. It must end with a line feed."""
        starts, ends, keys = _hashed(text)
        if not len(lexicon.rows):
            return self._find(text, starts, ends, keys)
        found = lexicon.find(keys)
        if len(rest := (found[:, 0] != keys).nonzero()[0]):
            found[rest] = self._find(text, starts[rest], ends[rest], keys[rest])
        return found

    def _find(self, text: str, starts: Places, ends: Places, keys: Keys) -> Keys:
        slots = _slots(keys, 1 << _SLOT_BITS)
        with self._lock:
            places, rows = self._tables
            found = rows.take(places.take(slots), axis=0)
            if len(missed := (found[:, 0] != keys).nonzero()[0]):
                spans = zip(starts[missed].tolist(), ends[missed].tolist(), strict=True)
                lines = [text[start:end] for start, end in spans]
                made = {line: self._row(line) for line in dict.fromkeys(lines)}
                data = b"".join(map(made.__getitem__, lines))
                found[missed, 0] = keys[missed]
                found[missed, 1:] = np.frombuffer(data, "<u8").reshape(len(lines), -1)
                new = list(dict(zip(lines, missed.tolist(), strict=True)).values())
                at = 1 + (self._made + np.arange(len(new))) % (len(rows) - 1)
                rows[at], places[slots[new]] = found[new], at
                self._made += len(new)
        return found

    @lazy
    def _tables(self) -> tuple[Places, Keys]:
        """Each slot's row, and each row's key and numbers. Row 0 is that of an empty slot."""
        return np.zeros(1 << _SLOT_BITS, np.int32), np.zeros((_MOST_ROWS, 1 + self._width), "u8")


def _slots(keys: Keys, size: int) -> Places:
    """In a table whose size is a power of two."""
    return (keys >> np.uint64(65 - size.bit_length())).view(np.intp)


def _hashed(text: str) -> tuple[Places, Places, Keys]:
    """Where each line starts and ends, and its polynomial hash (Karp and Rabin 1987)."""
    points = code_points(text)
    ends = (points == ord("\n")).nonzero()[0]
    starts = np.zeros(len(ends), np.intp)
    starts[1:] = ends[:-1] + 1
    powers, inverses = _powers(len(points).bit_length())
    sums = np.add.reduceat(points * powers[: len(points)], starts)
    return starts, ends, scramble(sums * inverses.take(starts))


@functools.cache
def _powers(bits: int) -> tuple[Keys, ...]:
    bases = _BASE, pow(_BASE, -1, 1 << 64)
    return tuple(np.full(1 << bits, base, np.uint64).cumprod() for base in bases)
