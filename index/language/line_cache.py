"""A row of numbers for each line of a text, with no step in Python for a line seen before."""

import functools
from collections.abc import Callable

import numpy as np

from kakite.index.language.streams import scramble
from kakite.index.language.text import Keys, Places, code_points
from kakite.index.lazy import lazy
from kakite.index.locks import Lock

_BASE = 0xD6E8FEB86659FD93
_SLOT_BITS = 22
_MOST_ROWS = 1 << 18


class LineCache:
    """`row(line)` gives `width` numbers of 64 bits. Lines are told apart by a 64-bit hash.

    A slot points to the last line that wanted it. A new row takes the place of the oldest.
    """

    def __init__(self, row: Callable[[str], bytes], width: int) -> None:
        self._row, self._width = row, width
        self._lock = Lock()
        self._made = 0

    def __call__(self, text: str) -> Keys:
        """(lines, width). Each line must end with a line feed."""
        starts, ends, keys = _hashed(text)
        slots = (keys >> np.uint64(64 - _SLOT_BITS)).view(np.intp)
        with self._lock:
            places, rows = self._tables
            found = rows.take(places.take(slots), axis=0)
            if len(missed := np.flatnonzero(found[:, 0] != keys)):
                _, first, which = np.unique(keys.take(missed), True, True)
                new = missed.take(first)
                spans = zip(starts.take(new).tolist(), ends.take(new).tolist(), strict=True)
                data = b"".join([self._row(text[start:end]) for start, end in spans])
                made = np.column_stack(
                    [keys[new], np.frombuffer(data, "<u8").reshape(len(new), -1)]
                )
                found[missed] = made.take(which, axis=0)
                at = 1 + (self._made + np.arange(len(new))) % (len(rows) - 1)
                rows[at], places[slots.take(new)] = made, at
                self._made += len(new)
        return found[:, 1:]

    @lazy
    def _tables(self) -> tuple[Places, Keys]:
        """Each slot's row, and each row's key and numbers. Row 0 is that of an empty slot."""
        return np.zeros(1 << _SLOT_BITS, np.int32), np.zeros((_MOST_ROWS, 1 + self._width), "u8")


def _hashed(text: str) -> tuple[Places, Places, Keys]:
    """Where each line starts and ends, and its polynomial hash (Karp and Rabin 1987)."""
    points = code_points(text)
    ends = np.flatnonzero(points == ord("\n"))
    starts = np.append(0, ends + 1)[:-1]
    powers, inverses = _powers(len(points).bit_length())
    sums = np.add.reduceat(points * powers[: len(points)], starts)
    return starts, ends, scramble(sums * inverses.take(starts))


@functools.cache
def _powers(bits: int) -> tuple[Keys, ...]:
    bases = _BASE, pow(_BASE, -1, 1 << 64)
    return tuple(np.full(1 << bits, base, np.uint64).cumprod() for base in bases)
