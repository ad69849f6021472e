"""What is stored about a candidate for the default method, laid out to be read where it lies."""

import struct
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kakite.index.storage.values import Bytes
from kakite.index.style.bloom import Filter
from kakite.index.style.quotation import Shingles
from kakite.index.style.vocabulary import Floats

_HEADER = struct.Struct("<6I")
NORM, _WORD, _BYTE = np.dtype("<f4"), np.dtype("<u4"), np.dtype(np.int8)


class Profile:
    """`counted` characters were in the index's language and no repeats.

    The fit names its scorers in order. Each has a row of `norms`, and either a stretch of the
    dense `values` or a share of the features that are `present`. All are views of its `data`, and
    die with it.
    """

    __slots__ = ("_header", "counted", "data", "norms", "present", "values")

    def __init__(self, data: Bytes) -> None:
        self.data, self._header = data, _HEADER.unpack_from(data)
        self.counted, _, norms, present, shingles, values = self._header
        start = _HEADER.size + 4 * norms
        self.norms = data[_HEADER.size : start]  # as bytes, which are quicker to join
        self.present: Filter = np.frombuffer(data, _WORD, present, start)
        self.values = np.frombuffer(data, _BYTE, values, start + 4 * (present + shingles))

    @classmethod
    def of(
        cls, counted: int, norms: Floats, values: NDArray[np.int8], present: Filter, own: Shingles
    ) -> Self:
        arrays = norms.astype(NORM), present, own.filter, values
        header = _HEADER.pack(counted, own.run, *(each.size for each in arrays))
        return cls(b"".join([header, *(each.tobytes() for each in arrays)]))

    @property
    def shingles(self) -> Shingles:
        _, run, norms, present, shingles, _ = self._header
        start = _HEADER.size + 4 * (norms + present)
        return Shingles(np.frombuffer(self.data, _WORD, shingles, start), run)
