"""Sequences of hashed elements, from which n-grams are cut."""

import functools
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from kakite.index.language.text import Keys, Mask, Places

_ODD = np.uint64(0x9E3779B97F4A7C15)
_LOW = (1 << 32) - 1


class Stream(NamedTuple):
    """Element i hashes to `value[i]`, and covers the canonical text from `start[i]` to `end[i]`."""

    value: Keys
    start: Places
    end: Places

    def only(self, kept: Mask) -> Self:
        at = kept.nonzero()[0]
        return type(self)(self.value.take(at), self.start.take(at), self.end.take(at))

    def grams(self, n: int, salt: int | np.uint64 = 0) -> Keys:
        """A 64-bit key for the n-gram that begins at each element."""
        count = max(len(self.value) - n + 1, 0)
        keys: Keys = np.add(self.value[:count], salt)
        keys *= _ODD
        for step in range(1, n):
            keys += self.value[step : step + count]
            keys *= _ODD
        return keys


class Family(NamedTuple):
    """The n-grams of one stream. `weight` sets its share of a view of the text."""

    stream: str
    n: int = 1
    weight: float = 1.0

    @property
    def name(self) -> str:
        return f"{self.stream} {self.n}"

    def keys(self, stream: Stream) -> Keys:
        """Salted by name, so that no other family's presence changes them."""
        return stream.grams(self.n, _salt(self))


@functools.cache
def _salt(family: Family) -> np.uint64:
    return np.uint64(digest(family.name))


def digest(text: str) -> int:
    return xxh3_64_intdigest(text.encode())


def choice(variable: str, variant: str) -> int:
    """A value whose low half tells the variable. So does that of its key, as a 1-gram."""
    return digest(f"{variable} {variant}") & ~_LOW | digest(variable) & _LOW


def either(variable: Keys, variant: Mask) -> Keys:
    """Choices between two variants, from the hashes of their variables."""
    return variable ^ (variant.astype(np.uint64) << np.uint64(45))


def word(spelling: str, tag: str = "") -> int:
    """A value whose high half tells the spelling alone."""
    return digest(spelling) & ~_LOW | digest(tag) & _LOW


def variables(keys: Keys) -> Keys:
    return keys & np.uint64(_LOW)


def scramble(values: NDArray[np.integer]) -> Keys:
    keys = values.astype(np.uint64)
    for _ in range(2):
        keys *= _ODD
        keys ^= keys >> np.uint64(32)
    return keys
