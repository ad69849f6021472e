"""The features of an index: fitted on a sample, and frozen until the next fit."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kakite.index.language import Analyser, detect
from kakite.index.language.analysis import Analysis
from kakite.index.language.streams import Stream
from kakite.index.language.text import BREAK
from kakite.index.style.bloom import Filter
from kakite.index.style.overuse import Overuse
from kakite.index.style.pieces import PIECE, spread
from kakite.index.style.quotation import Quotations, Shingles, quotations
from kakite.index.style.raw import Raw, Tallies
from kakite.index.style.vocabulary import Counts, Vocabulary

_PART = 250_000  # characters analysed at a time
_FEWEST_LETTERS = 10  # that can show a language: 了解 has no kana


class Description(NamedTuple):
    """A text in another language has no `counts`: nothing in it can speak for its author."""

    counts: Counts
    shingles: Shingles
    raw: Raw


@dataclass(frozen=True)
class Model:
    """`stock` holds the shingles of phrases that are everybody's, and so no quotation."""

    analyser: Analyser
    vocabulary: Vocabulary
    stock: Filter
    overuse: Overuse

    def parts(self, text: str) -> Iterator[Analysis]:
        """Whole documents, up to a limit. A longer one is cut at a line end, if it has one."""
        start = 0
        while len(text) - start > _PART:
            ends = (text.find(mark, start + _PART, start + 2 * _PART) + 1 for mark in (BREAK, "\n"))
            end = next(filter(None, ends), start + 2 * _PART)
            yield self.analyser.analyse(text[start:end])
            start = end
        if start < len(text) or not start:
            yield self.analyser.analyse(text[start:])

    def describe(self, text: str) -> Description:
        """Everything about a known text, or about documents joined by `BREAK`, from one tagging."""
        return self._describe(text, self.parts(text))

    def describe_all(self, texts: Sequence[str]) -> list[Description]:
        """Short texts are all tagged first, while the dictionary is in the processor's cache."""
        short = {text: self.analyser.analyse(text) for text in texts if len(text) <= _PART}
        for step in ("form", "found"):
            for analysis in short.values():
                getattr(analysis, step)
        return [
            self._describe(text, [short.pop(text)] if text in short else self.parts(text))
            for text in texts
        ]

    def _describe(self, text: str, parts: Iterable[Analysis]) -> Description:
        counts, shingles, tallies = [], [], []
        for analysis in parts:
            counts.append(self.vocabulary.count(analysis, analysis.repeats))
            shingles.append(analysis.shingles)
            tallies.append(Tallies.of(analysis))
        kind = self.analyser.kind
        return Description(
            Counts.sum(counts if self.speaks(text) else []),
            Shingles.of(np.concatenate(shingles), kind.shingle),
            Raw.of(text, kind.encoding, tallies),
        )

    def shingles(self, text: str) -> Shingles:
        keys = np.concatenate([analysis.shingles for analysis in self.parts(text)])
        return Shingles.of(keys, self.analyser.kind.shingle)

    def quotations(self, letters: Stream, sources: Sequence[Shingles]) -> Quotations:
        return quotations(letters, self.analyser.kind.shingle, self.stock, sources)

    def speaks(self, text: str) -> bool:
        """Whether a text is in the index's language, by its script and its common words."""
        sample = BREAK.join(
            text[at : at + PIECE - 1] for at in spread(range(0, len(text), PIECE), 4)
        )
        if len(sample) < PIECE // 4 and sum(map(str.isalpha, sample)) < _FEWEST_LETTERS:
            return True
        return detect([sample]) == self.analyser.language and self.analyser.analyse(sample).speaks()

    def features(self, view: str) -> NDArray[np.int32]:
        """The known features of a view, commonest first."""
        return np.flatnonzero(self.weights(view).take(self.vocabulary.family)).astype(np.int32)

    def weights(self, view: str) -> NDArray[np.float32]:
        """Each family's weight in a view: 0 if it is not in it."""
        kind = self.analyser.kind
        given = {family.name: family.weight for family in kind.views.get(view, ())}
        return np.array([given.get(family.name, 0) for family in kind.families()], np.float32)
