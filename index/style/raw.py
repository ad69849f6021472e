"""Raw profiles: what the published methods compare, from the text as it was typed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import deflate
import numpy as np
from numpy.typing import NDArray

from kakite.index.language.analysis import SYMBOL, Analysis
from kakite.index.language.streams import Stream
from kakite.index.language.text import BREAK, Keys, code_points, distinct
from kakite.index.lazy import lazy
from kakite.index.storage.values import Bytes, pack, unpack
from kakite.index.style.pieces import PIECE, cut, length, spread

LEVEL = 5  # the lowest that matches lazily; below it, the method loses accuracy
MOST_BYTES = 28_000  # DEFLATE looks back 32 KB, so two longer texts would not see each other


class Tally(NamedTuple):
    """How often each key occurs. `keys` rise."""

    keys: NDArray[np.unsignedinteger]
    counts: NDArray[np.integer]

    @classmethod
    def of(cls, keys: NDArray[np.unsignedinteger]) -> Self:
        return cls(*distinct(keys))

    @classmethod
    def sum(cls, tallies: Sequence["Tally"]) -> "Tally":
        if len(tallies) == 1:
            return tallies[0]
        keys, where = np.unique(np.concatenate([t.keys for t in tallies]), return_inverse=True)
        counts = np.bincount(where, np.concatenate([t.counts for t in tallies]))
        return cls(keys, counts.astype(np.intp))

    def shared(self, other: "Tally") -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The places here and in `other` of the keys that both have."""
        if not len(other.keys):
            return np.empty(0, np.intp), np.empty(0, np.intp)
        there = other.keys.searchsorted(self.keys)
        here = (other.keys.take(there, mode="clip") == self.keys).nonzero()[0]
        return here, there.take(here)


class Tallies(NamedTuple):
    """Mixed 2-grams, part-of-speech 4-grams, and words."""

    mixed: Tally
    tags: Tally
    words: Tally

    @classmethod
    def of(cls, analysis: Analysis) -> Self:
        breaks = np.flatnonzero(code_points(analysis.text) == ord(BREAK))
        mixed, tags = analysis.published()
        words = analysis.found.word[analysis.found.kind != SYMBOL]
        keys = _within(mixed, 2, breaks), _within(tags, 4, breaks), words
        return cls(*(Tally.of(short(each)) for each in keys))


@dataclass(frozen=True)
class Raw:
    """`read` gives the excerpt: the whole text or, past a limit, pieces spread over it.

    `deflated` is the excerpt's compressed size. `counted` holds the character 3-grams of a text
    that is longer than its excerpt. Those of a shorter one are cheaper to derive than to store.
    """

    characters: int
    read: Callable[[], str]
    encoding: str
    deflated: int
    tallies: Tallies
    counted: Tally | None

    @classmethod
    def of(cls, text: str, encoding: str, parts: Iterable[Tallies]) -> Self:
        """From the tallies of the text's parts."""
        tallies = Tallies(*map(Tally.sum, zip(*parts, strict=True)))
        excerpt, counted = text, None
        if (size := len(text.encode(encoding))) > MOST_BYTES:
            pieces = list(cut(text, PIECE))
            excerpt = "".join(spread(pieces, len(pieces) * MOST_BYTES // size))
            starts = range(0, len(text), 1_000_000)
            counted = Tally.sum([_trigrams(text[at : at + 1_000_002]) for at in starts])
        deflated = deflated_size(excerpt.replace(BREAK, "").encode(encoding))
        return cls(length(text), lambda: excerpt, encoding, deflated, tallies, counted)

    @lazy
    def excerpt(self) -> str:
        return self.read()

    @lazy
    def data(self) -> bytes:
        return self.excerpt.replace(BREAK, "").encode(self.encoding)

    @lazy
    def trigrams(self) -> Tally:
        return _trigrams(self.excerpt) if self.counted is None else self.counted

    def to_bytes(self) -> bytes:
        """The excerpt is left out if it is the whole text, which the index holds anyway."""
        values = {
            "characters": self.characters,
            "encoding": self.encoding,
            "deflated": self.deflated,
        }
        arrays, tallies = {}, self.tallies._asdict()
        if self.counted is not None:
            arrays["excerpt"] = np.frombuffer(self.excerpt.encode(self.encoding), np.uint8)
            tallies["counted"] = self.counted
        for name, (keys, counts) in tallies.items():
            deflated = deflate.deflate_compress(counts.astype("<u4").tobytes(), 1)
            arrays |= {name: keys, f"{name} counts": np.frombuffer(deflated, np.uint8)}
        return pack(values | arrays)

    @classmethod
    def from_bytes(cls, data: Bytes, whole: Callable[[], str]) -> Self:
        """`whole` gives the text, which is needed if the excerpt was left out."""
        values = unpack(data)
        encoding, cut_short = values["encoding"], "excerpt" in values

        def tally(name: str) -> Tally:
            counts = deflate.deflate_decompress(values[f"{name} counts"], 4 * len(values[name]))
            return Tally(values[name], np.frombuffer(counts, "<u4"))

        return cls(
            values["characters"],
            (lambda: str(values["excerpt"].data, encoding)) if cut_short else whole,
            encoding,
            values["deflated"],
            Tallies(*map(tally, Tallies._fields)),
            tally("counted") if cut_short else None,
        )


def deflated_size(data: bytes) -> int:
    return len(deflate.deflate_compress(data, LEVEL))


def short(keys: Keys) -> NDArray[np.uint32]:
    return (keys >> np.uint64(32)).astype(np.uint32)


def _within(stream: Stream, n: int, breaks: NDArray[np.intp]) -> Keys:
    """The n-grams that lie within one document."""
    keys, document = stream.grams(n), np.searchsorted(breaks, stream.start)
    return keys.compress(document[: len(keys)] == document[n - 1 :])


def _trigrams(text: str) -> Tally:
    points = code_points(text).astype(np.uint64)
    keys = points[:-2] << np.uint64(42) | points[1:-1] << np.uint64(21) | points[2:]
    inside = points != ord(BREAK)
    return Tally.of(keys[inside[:-2] & inside[1:-1] & inside[2:]])
