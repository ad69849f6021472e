"""Text as arrays, and rewritings of it that remember where each character came from."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

# Joins documents into one string. Cleaning removes it from every text.
BREAK = "\0"

Keys = NDArray[np.uint64]
Places = NDArray[np.intp]
Mask = NDArray[np.bool_]
Key = TypeVar("Key", bound=np.integer)


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


def lengths(parts: Sequence[str]) -> Places:
    return np.fromiter(map(len, parts), np.intp, len(parts))


def distinct(keys: NDArray[Key]) -> tuple[NDArray[Key], Places]:
    """Rising, and how often each occurs: `np.unique`, less the overhead that a query feels."""
    keys, edge = np.sort(keys), np.ones(len(keys) + 1, bool)
    np.not_equal(keys[1:], keys[:-1], out=edge[1:-1])
    at = edge.nonzero()[0]
    return keys.take(at[:-1]), at[1:] - at[:-1]


def covered(start: Places, end: Places, size: int) -> Mask:
    """The places below `size` that lie in any of these spans."""
    steps = np.bincount(start, minlength=size + 1) - np.bincount(end, minlength=size + 1)
    return np.cumsum(steps[:size]) > 0


def spans(mask: Mask) -> tuple[Places, Places]:
    """Where each run of marked places starts and ends."""
    padded = np.zeros(len(mask) + 2, bool)
    padded[1:-1] = mask
    edges = (padded[1:] != padded[:-1]).nonzero()[0]
    return edges[::2], edges[1::2]


def runs_of(characters: str) -> str:
    """`re` skips quickly to a set that a pattern begins with, but not to a repeated one."""
    return f"({characters}{characters}*)"


class Pattern(Protocol):
    def split(self, string: str, /) -> list[str]: ...


class Rewritten(NamedTuple):
    """Character i of `text` stands for the original's from `origin[i]` on. One more ends it."""

    text: str
    origin: Places

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(text, np.arange(len(text) + 1))

    def sub(self, pattern: Pattern, replace: Callable[[str], str]) -> Self:
        """Replace each match. The pattern must be one group."""
        parts = pattern.split(self.text)
        return self.joined(parts, list(map(replace, parts[1::2])))[0] if len(parts) > 1 else self

    def joined(self, parts: list[str], new: list[str]) -> tuple[Self, Places]:
        """With every second of its `parts` replaced, and where in this text they began."""
        before = lengths(parts)
        after, written = before.copy(), parts.copy()
        after[1::2], written[1::2] = lengths(new), new
        ends, starts = before.cumsum(), after.cumsum() - after
        at = (ends - before - starts).repeat(after)
        at += np.arange(len(at))
        if (after > before).any():
            at = np.minimum(at, np.repeat(ends - 1, after))
        origin = self.origin.take(np.concatenate([at, ends[-1:]]))
        return type(self)("".join(written), origin), ends[:-1:2]
