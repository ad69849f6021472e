"""A candidate's counts as one stored value, laid out to be read where it lies."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from index.storage.values import Bytes
from index.style.vocabulary import FEATURE_BITS, Counts, Floats


class Profile(NamedTuple):
    """Each of `cells` is a feature's number in the high 22 bits, and its count in the others.

    `notes` holds what scorers have worked out about the candidate in advance.
    """

    characters: int
    notes: Floats
    cells: NDArray[np.unsignedinteger]

    @classmethod
    def of(cls, counts: Counts, notes: Floats) -> Self:
        narrow = counts.counts.max(initial=0) < 1 << 32 - FEATURE_BITS
        kind, bits = ("<u4", 32) if narrow else ("<u8", 64)
        cells = counts.features.astype(kind) << bits - FEATURE_BITS | counts.counts.astype(kind)
        return cls(counts.characters, notes.astype("<f4"), cells)

    def counts(self, among: NDArray[np.bool_] | None = None) -> Counts:
        """All the counts, or only those of the features marked in `among`."""
        cells, shift = self.cells, 8 * self.cells.itemsize - FEATURE_BITS
        if among is not None:
            cells = cells.take(among.take(cells >> shift).nonzero()[0])
        return Counts(cells >> shift, cells & (1 << shift) - 1, self.characters)

    def to_bytes(self) -> bytes:
        header = np.array([self.characters, len(self.notes), self.cells.itemsize], "<u8")
        padding = bytes(self.notes.nbytes % 8)
        return b"".join([header.data, self.notes.data, padding, self.cells.data])

    @classmethod
    def from_bytes(cls, data: Bytes) -> Self:
        """The arrays are views: they die with `data`."""
        characters, notes, width = np.frombuffer(data, "<u8", 3).tolist()
        cells = np.frombuffer(data, f"<u{width}", offset=24 + 8 * -(-notes // 2))
        return cls(characters, np.frombuffer(data, "<f4", notes, 24), cells)
