"""A text in question, in the forms that the scorers need."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from kakite.index.errors import Error
from kakite.index.language.analysis import Analysis
from kakite.index.language.text import BREAK, Mask, spans
from kakite.index.lazy import lazy
from kakite.index.reading import clean
from kakite.index.style.matrix import TermMatrix
from kakite.index.style.pieces import PIECE, length
from kakite.index.style.quotation import Shingles
from kakite.index.style.raw import Raw, Tallies
from kakite.index.style.vocabulary import Counts, Floats
from kakite.retrieval.fitting.fitted import Fitted
from kakite.retrieval.scorers.ensemble import Scoring
from kakite.retrieval.search.view import View

LONGEST = 20_000_000  # characters
_KEPT = 2_500_000  # characters whose analysis stays in memory


def cleaned(view: View, text: str) -> str:
    """A query's own writing, cleaned as the index's text was."""
    if not isinstance(text, str):
        raise Error(f"a query must be a string, not {type(text).__name__}.")
    if len(text) > LONGEST:
        raise Error(f"the query has {len(text):,} characters, and the limit is {LONGEST:,}.")
    own = clean(text, drop_dialogue=view.settings.drop_dialogue)
    if not own.strip():
        if text.strip():
            raise Error(
                "the query is empty once quotations, links and markup are removed. Give some text."
            )
        raise Error("the query is empty. Give some text.")
    return own


class Quoted(NamedTuple):
    """A span of one part's canonical text that a source has too, and where it stands in the whole
    text as it was `typed`.
    """

    part: int
    start: int
    end: int
    typed: tuple[int, int]


def _characters(quoted: list[Quoted]) -> int:
    """As typed, and each once: they overlap where two filters have a run."""
    total = reached = 0
    for first, last in sorted([each.typed for each in quoted]):
        if last > reached:
            total, reached = total + last - max(first, reached), last
    return total


class QueryFeatures:
    """What counts of a question, less repeats, overused words and what `sources` share."""

    def __init__(self, fitted: Fitted, counts: Counts, sources: tuple[int, ...]) -> None:
        self.fitted, self.counts, self.sources = fitted, counts, sources
        self.matrix = TermMatrix.of([counts])
        self.size = max(counts.characters, 1) / PIECE
        self.scored: dict[int, Floats] = {}  # z-scores, by candidate

    @lazy
    def vector(self) -> Floats:
        """For the shortlist."""
        return np.asarray(self.fitted.embed(self.matrix)[0])

    @lazy
    def scoring(self) -> Scoring:
        return Scoring(self.fitted.ensemble, self.matrix)


class Question:
    """`text` is cleaned. It is `known` when it is a candidate's own documents, joined.

    Within one view, it remembers what it has been compared with.
    """

    def __init__(self, fitted: Fitted, text: str, known: bool = False) -> None:
        self.fitted, self.text, self.known = fitted, text, known
        self.characters = length(text)
        self.quoted: dict[int, list[Quoted]] = {}
        self._shares: dict[int, float] = {}
        self.compared: dict[tuple[object, int], float] = {}  # by the published methods
        self._readings: dict[tuple[int, ...], QueryFeatures] = {}
        self._parts = list(fitted.model.parts(text)) if len(text) <= _KEPT else None

    @classmethod
    def of_text(cls, view: View, text: str) -> Self:
        return cls(view.fitted, cleaned(view, text))

    @classmethod
    def of_candidate(cls, view: View, number: int) -> Self:
        return cls(view.fitted, view.text(number), known=True)

    def parts(self) -> Iterator[tuple[int, Analysis]]:
        """Each part's place in the text, and its analysis. Most texts are one part."""
        start = 0
        for analysis in self._parts or self.fitted.model.parts(self.text):
            yield start, analysis
            start += len(analysis.text)

    @lazy
    def speaks(self) -> bool:
        return self.fitted.model.speaks(self.text)

    @lazy
    def raw(self) -> Raw:
        return self.raw_later()()

    def raw_later(self) -> Callable[[], Raw]:
        """It keeps only the text and its tagging."""
        model, text = self.fitted.model, self.text
        tagged = [(each.text, each.tagging) for each in self._parts or ()]

        def make() -> Raw:
            parts = (
                (model.analyser.analyse(*each) for each in tagged) if tagged else model.parts(text)
            )
            return Raw.of(text, model.analyser.kind.encoding, map(Tallies.of, parts))

        return make

    def compare(self, sources: Sequence[tuple[int, Shingles]]) -> None:
        """Find what it shares with these candidates, by number, for `quoted`."""
        if not sources:
            return
        numbers, filters = zip(*sources, strict=True)
        own: dict[int, list[Quoted]] = {number: [] for number in numbers}
        for part, (offset, analysis) in enumerate(self.parts()):
            found = self.fitted.model.quotations(analysis.letters, filters)
            if len(found.source):
                first, last = analysis.typed(found.start, found.end)
                columns = (each.tolist() for each in (*found, first + offset, last + offset))
                for start, end, source, a, b in zip(*columns, strict=True):
                    own[numbers[source]].append(Quoted(part, start, end, (a, b)))
        self.quoted |= own
        self._shares |= {n: _characters(each) / max(len(self.text), 1) for n, each in own.items()}

    def share(self, number: int) -> float:
        """How much of the text stands in this candidate's."""
        return self._shares.get(number, 0.0)

    def reading(self, suspects: Iterable[int] = ()) -> QueryFeatures:
        """Without what it shares with any of the `suspects`, who must have been compared."""
        sources = tuple(sorted({number for number in suspects if self.quoted[number]}))
        if sources not in self._readings:
            count = self.fitted.model.vocabulary.count
            parts = [count(each, aside) for each, aside in self.aside(sources)]
            self._readings[sources] = QueryFeatures(self.fitted, Counts.sum(parts), sources)
        return self._readings[sources]

    def aside(self, sources: Sequence[int]) -> Iterator[tuple[Analysis, np.ndarray]]:
        """Each part, and which of its canonical characters do not count."""
        for part, (_, analysis) in enumerate(self.parts()):
            aside = analysis.repeats | self._overused[part]
            for each in (each for n in sources for each in self.quoted[n] if each.part == part):
                aside[each.start : each.end] = True
            yield analysis, aside

    def repeats(self) -> list[tuple[int, int]]:
        """The spans of the text that repeat an earlier one."""
        return self._typed(analysis.repeats for _, analysis in self.parts())

    def overuses(self) -> list[tuple[int, int]]:
        """The spans of overused words and characters."""
        return self._typed(self._overused)

    def _typed(self, marked: Iterable[Mask]) -> list[tuple[int, int]]:
        found: list[tuple[int, int]] = []
        for (offset, analysis), own in zip(self.parts(), marked, strict=True):
            if own.any():
                start, end = analysis.typed(*spans(own))
                found += zip((start + offset).tolist(), (end + offset).tolist(), strict=True)
        return found

    @lazy
    def _overused(self) -> list[Mask]:
        return [self.fitted.model.overuse.of(analysis) for _, analysis in self.parts()]

    @property
    def lines(self) -> str:
        """The text, with documents parted by line ends."""
        return self.text.replace(BREAK, "\n")
