"""Text as arrays, and rewritings of it that remember where each character came from."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

# Joins documents into one string. Cleaning removes it from every text.
BREAK = "\0"

Keys = NDArray[np.uint64]
Places = NDArray[np.intp]
Mask = NDArray[np.bool_]


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


def lengths(parts: Sequence[str]) -> Places:
    return np.fromiter(map(len, parts), np.intp, len(parts))


def covered(start: Places, end: Places, size: int) -> Mask:
    """The places below `size` that lie in any of these spans."""
    steps = np.bincount(start, minlength=size + 1) - np.bincount(end, minlength=size + 1)
    return np.cumsum(steps[:size]) > 0


def spans(mask: Mask) -> tuple[Places, Places]:
    """Where each run of marked places starts and ends."""
    padded = np.zeros(len(mask) + 2, bool)
    padded[1:-1] = mask
    edges = np.flatnonzero(padded[1:] != padded[:-1])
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
        ends, starts = np.cumsum(before), np.cumsum(after) - after
        at = np.repeat(ends - before - starts, after)
        at += np.arange(len(at))
        if (after > before).any():
            at = np.minimum(at, np.repeat(ends - 1, after))
        origin = self.origin.take(np.append(at, len(self.text)))
        return type(self)("".join(written), origin), ends[:-1:2]
