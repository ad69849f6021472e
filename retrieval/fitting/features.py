"""From the sample's text to the model, and to what the fit needs of each piece."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kakite.index.language import Analyser
from kakite.index.language.analysis import SYMBOL, Analysis, CommonWords, Tagging
from kakite.index.language.line_cache import Lexicon
from kakite.index.language.streams import Stream
from kakite.index.language.text import BREAK, Keys, Mask, Places, code_points
from kakite.index.progress import progress
from kakite.index.style.model import Model
from kakite.index.style.overuse import Overuse
from kakite.index.style.quotation import Shingles, stock_phrases
from kakite.index.style.raw import Tally, short
from kakite.index.style.vocabulary import Counts, Vocabulary
from kakite.index.workers import Workers
from kakite.retrieval.fitting.sample import Sample

_BATCH = 200  # pieces
_COMMON_WORDS = 400


class Tagged(NamedTuple):
    """Some `pieces` of the sample, by number, as one `text`, and its `tagging`."""

    pieces: Places
    text: str
    starts: Places
    tagging: Tagging

    def analyse(self, analyser: Analyser) -> tuple[Analysis, Places]:
        """With where each piece begins in the canonical text."""
        analysis = analyser.analyse(self.text, self.tagging)
        return analysis, np.searchsorted(analysis.form.origin, self.starts)


class Extraction(NamedTuple):
    """By piece: its `counts`, its `words`, and its `shingles` within single documents."""

    model: Model
    counts: list[Counts]
    words: list[Tally]
    shingles: list[Keys]
    held: list[Tagged]

    def without_quotations(
        self, sources: dict[int, list[Shingles]], batch: Tagged
    ) -> dict[int, Counts]:
        """The counts of these held-out pieces, less what each shares with its `sources`."""
        analysis, starts = batch.analyse(self.model.analyser)
        aside, letters = _aside(analysis, starts), analysis.letters
        for piece, own in zip(batch.pieces.tolist(), _cut(letters.start, starts), strict=True):
            part = Stream(letters.value[own], letters.start[own], letters.end[own])
            start, end, _ = self.model.quotations(part, sources.get(piece, ()))
            for first, last in zip(start.tolist(), end.tolist(), strict=True):
                aside[first:last] = True
        counts = self.model.vocabulary.count_parts(analysis, aside, starts)
        return dict(zip(batch.pieces.tolist(), counts, strict=True))


def extract(sample: Sample, workers: Workers) -> tuple[Sample, Extraction]:
    """The sample loses the authors whose language is not the others'."""
    analyser = Analyser(sample.language)
    seen, held = _tagged(sample, analyser, workers)
    lexicon = Lexicon.fit(batch.tagging.words.entries() for batch in [*seen, *held])
    analyser = Analyser(sample.language, _common_words(sample, seen, analyser), lexicon)
    own = sample.by_author()
    texts = (BREAK.join(sample.texts[n] for n in each[:: len(each) // 4 + 1]) for each in own)
    speaks = np.array([analyser.analyse(text).speaks() for text in texts])
    if speaks.any() and not speaks.all():
        sample = sample.only(speaks)
        seen, held = _tagged(sample, analyser, workers)

    def grams(batch: Tagged) -> list[Keys]:
        analysis = batch.analyse(analyser)[0]
        return [each.keys for each in analysis.grams(analysis.repeats)]

    def count(batch: Tagged) -> list[tuple[Counts, Tally, Keys, Keys]]:
        analysis, starts = batch.analyse(analyser)
        counts = vocabulary.count_parts(analysis, _aside(analysis, starts), starts)
        views = _words(analysis, starts), _shingles(analysis, starts)
        return list(zip(counts, *views, np.split(analysis.points, starts[1:]), strict=True))

    vocabulary = Vocabulary.fit(workers.in_threads(grams, seen))
    counted = workers.in_threads(count, [*seen, *held])
    rows = [
        row for each in progress(counted, "counting a sample", len(seen + held)) for row in each
    ]
    back = np.argsort(np.concatenate([batch.pieces for batch in [*seen, *held]]))
    counts, words, shingles, points = map(list, zip(*(rows[n] for n in back), strict=True))
    own = sample.by_author()
    stock = stock_phrases([np.concatenate([shingles[n] for n in each]) for each in own])
    overuse = Overuse.fit(
        [Tally.of(np.concatenate([points[n] for n in each])) for each in own],
        [Tally.sum([words[n] for n in each]) for each in own],
    )
    model = Model(analyser, vocabulary, stock, overuse)
    return sample, Extraction(model, counts, words, shingles, held)


def _tagged(sample: Sample, analyser: Analyser, workers: Workers) -> tuple[list[Tagged], ...]:
    """The pieces that are fitted on, and those that are held out."""
    sides = [np.flatnonzero(sample.held == held) for held in (False, True)]
    parts = [side[at : at + _BATCH] for side in sides for at in range(0, len(side), _BATCH)]
    texts = [BREAK.join(sample.texts[n] for n in part) for part in parts]
    tagged = progress(workers.map(analyser.tag, texts), "reading a sample", len(texts))
    batches = [
        Tagged(part, text, np.cumsum([0, *(len(sample.texts[n]) + 1 for n in part[:-1])]), words)
        for part, text, words in zip(parts, texts, list(tagged), strict=True)
    ]
    return tuple([b for b in batches if sample.held[b.pieces[0]] == held] for held in (False, True))


def _common_words(sample: Sample, seen: Sequence[Tagged], analyser: Analyser) -> CommonWords:
    """By how many authors use them, so that neither a name nor a minority's language gets in."""
    if not analyser.kind.needs_common_words:
        return CommonWords()
    keys, authors = [], []
    for batch in seen:
        words, starts = batch.tagging.words, batch.analyse(analyser)[1]
        lettered = words.kind != SYMBOL
        piece = np.searchsorted(starts, words.start[lettered], side="right") - 1
        keys.append(words.grammar[lettered])
        authors.append(sample.authors[batch.pieces[piece]])
    distinct, word, counts = np.unique(np.concatenate(keys), False, True, True)
    users = np.bincount(np.unique_counts(word << 16 | np.concatenate(authors)).values >> 16)
    best = np.lexsort((-counts, -users))[:_COMMON_WORDS]
    best = best[counts[best] > 2]  # in a small sample, a word can be among them by chance
    return CommonWords(np.sort(distinct[best]), float(counts[best].sum() / max(len(word), 1)))


def _aside(analysis: Analysis, starts: Places) -> Mask:
    """Repeats, and the seams between pieces: nobody typed those line ends."""
    aside = analysis.repeats.copy()
    aside[starts[starts > 0] - 1] = True
    return aside


def _words(analysis: Analysis, starts: Places) -> Iterator[Tally]:
    words = analysis.words.only(analysis.found.kind != SYMBOL)
    return (Tally.of(short(words.value[own])) for own in _cut(words.start, starts))


def _shingles(analysis: Analysis, starts: Places) -> Iterator[Keys]:
    breaks = np.flatnonzero(code_points(analysis.text) == ord(BREAK))
    letters, keys = analysis.letters.start, analysis.shingles
    document = np.searchsorted(breaks, analysis.form.origin.take(letters))
    inside = np.flatnonzero(document[: len(keys)] == document[analysis.shingle - 1 :])
    return (keys[inside[own]] for own in _cut(letters[inside], starts))


def _cut(places: Places, starts: Places) -> Iterator[slice]:
    """For each piece, its share of these rising places."""
    edges = [*np.searchsorted(places, starts).tolist(), len(places)]
    return itertools.starmap(slice, itertools.pairwise(edges))
