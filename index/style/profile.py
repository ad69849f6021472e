"""What is stored about a candidate for the default method, laid out to be read where it lies."""

import struct
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kakite.index.storage.values import Bytes
from kakite.index.style.bloom import Filter
from kakite.index.style.quotation import Shingles
from kakite.index.style.vocabulary import Floats

_HEADER = struct.Struct("<6I")


class Profile(NamedTuple):
    """`counted` characters were in the index's language and no repeats.

    The fit names its scorers in order. Each has a row of `norms`, and either a stretch of the
    dense `values` or a share of the features that are `present`.
    """

    counted: int
    norms: Floats
    values: NDArray[np.int8]
    present: Filter
    shingles: Shingles

    def to_bytes(self) -> bytes:
        arrays = self.norms.astype("<f4"), self.present, self.shingles.filter, self.values
        header = _HEADER.pack(self.counted, self.shingles.run, *(each.size for each in arrays))
        return b"".join([header, *(each.tobytes() for each in arrays)])

    @classmethod
    def from_bytes(cls, data: Bytes) -> Self:
        """The arrays are views: they die with `data`."""
        counted, run, norms, present, shingles, values = _HEADER.unpack_from(data)
        words = np.frombuffer(data, "<u4", norms + present + shingles, _HEADER.size)
        return cls(
            counted,
            np.frombuffer(data, "<f4", norms, _HEADER.size),
            np.frombuffer(data, np.int8, values, _HEADER.size + words.nbytes),
            words[norms : norms + present],
            Shingles(words[norms + present :], run),
        )
