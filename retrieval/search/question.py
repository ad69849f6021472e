"""A text in question, in the forms that the scorers need."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from kakite.index.errors import Error
from kakite.index.language.analysis import Analysis
from kakite.index.language.text import BREAK, Mask, Places, covered, spans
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
    """What one part of a question shares with one source: spans of its canonical text, and of the
    whole text as it was `typed`.
    """

    part: int
    start: Places
    end: Places
    typed: tuple[Places, Places]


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
        tagged = [(each.text, each.found) for each in self._parts or ()]

        def make() -> Raw:
            parts = (
                (model.analyser.analyse(*each) for each in tagged) if tagged else model.parts(text)
            )
            return Raw.of(text, model.analyser.kind.encoding, map(Tallies.of, parts))

        return make

    def compare(self, sources: Sequence[tuple[int, Shingles]]) -> None:
        """Find what it shares with these candidates, by number, for `quoted`."""
        for number, _ in sources:
            self.quoted[number] = []
        for part, (offset, analysis) in enumerate(self.parts() if sources else ()):
            found = self.fitted.model.quotations(analysis.letters, [each for _, each in sources])
            first, last = analysis.typed(found.start, found.end)
            for source in set(found.source.tolist()):
                own = found.source == source
                typed = first[own] + offset, last[own] + offset
                quoted = Quoted(part, found.start[own], found.end[own], typed)
                self.quoted[sources[source][0]].append(quoted)

    def share(self, number: int) -> float:
        """How much of the text stands in this candidate's."""
        if not (typed := [each.typed for each in self.quoted.get(number, ())]):
            return 0.0
        start, end = np.sort(np.concatenate(typed, axis=1))
        end[:-1] = np.minimum(end[:-1], start[1:])  # they overlap where two filters have a run
        return int((end - start).sum()) / len(self.text)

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
            if own := [each for n in sources for each in self.quoted[n] if each.part == part]:
                start = np.concatenate([each.start for each in own])
                aside = aside | covered(
                    start, np.concatenate([each.end for each in own]), len(aside)
                )
            yield analysis, aside

    def repeats(self) -> Iterator[tuple[Places, Places]]:
        """The spans of the text that repeat an earlier one, part by part."""
        return (_typed(at, analysis, analysis.repeats) for at, analysis in self.parts())

    def overuses(self) -> Iterator[tuple[Places, Places]]:
        """The spans of overused words and characters, part by part."""
        return (_typed(*part, own) for part, own in zip(self.parts(), self._overused, strict=True))

    @lazy
    def _overused(self) -> list[Mask]:
        return [self.fitted.model.overuse.of(analysis) for _, analysis in self.parts()]

    @property
    def lines(self) -> str:
        """The text, with documents parted by line ends."""
        return self.text.replace(BREAK, "\n")


def _typed(offset: int, analysis: Analysis, marked: Mask) -> tuple[Places, Places]:
    start, end = analysis.typed(*spans(marked))
    return start + offset, end + offset
