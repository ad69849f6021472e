"""From the terms of a margin to what a reader sees: uses, choices, and what the text lacks."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kakite.index.language.streams import Family
from kakite.index.language.text import Keys, Places
from kakite.index.style.pieces import PIECE
from kakite.retrieval.explanation import zeta
from kakite.retrieval.explanation.choices import Choice, Variants
from kakite.retrieval.explanation.contributions import Margin
from kakite.retrieval.explanation.grouping import groups
from kakite.retrieval.explanation.occurrences import AT_ONCE, Caption, Occurrences
from kakite.retrieval.explanation.subcorpus import Example, Subcorpus, Tokens
from kakite.retrieval.explanation.zeta import Reals
from kakite.retrieval.scorers.whitened import Whitened
from kakite.retrieval.search.question import QueryFeatures, Question

PER = 10_000  # characters, for rates
_CONSIDERED = 600  # n-grams on each side
_SPANS = 10_000
_FEWEST_USES = 3  # of a word whose absence tells
_SEGMENT, _AVOIDED = 1000, 0.4  # words at most, and the least Zeta of a word that is lacking
_KANA = re.compile("[ぁ-ゖ]{1,2}")  # no topic, whatever word it is part of


@dataclass(frozen=True)
class Habit:
    """`contribution` is above 0 when it `favours` the author, and below for the other.

    `kind` is characters, words, punctuation, grammar or clause; spelling, wording, comma or typing
    for a `choice`; or lacking, for a word of the other side's that the text does without. `noun`
    warns that it may be topic. Rates are for each 10,000 characters; everyone's is None where the
    fit kept none. `spans` are its first 10,000 places in the cleaned query, and `examples` come
    from the known text of the side that has it.
    """

    habit: str
    kind: str
    favours: str | None
    contribution: float
    noun: bool
    count: int
    in_query: float
    in_author: float
    in_versus: float
    in_everyone: float | None
    examples: list[Example]
    spans: list[tuple[int, int]]
    choice: Choice | None = None


class Habits:
    """`slot` is the place among the margin's features of each of the query's `occurrences`.

    A feature's term goes to one habit at most. What is `left` of the terms belongs to none.
    """

    def __init__(
        self, question: Question, reading: QueryFeatures, margin: Margin, sides: Sequence[Subcorpus]
    ) -> None:
        self._question, self._margin, self._sides = question, margin, sides
        self._vocabulary = vocabulary = question.fitted.model.vocabulary
        parts = list(question.aside(reading.sources))
        self.occurrences = Occurrences(parts)
        numbers = (vocabulary.numbers(each, list(each.grams(aside))) for each, aside in parts)
        few = (some for each in numbers for some in np.array_split(each, 1 + len(each) // AT_ONCE))
        self.slot = np.concatenate([margin.slots(each).astype(np.int32) for each in few])
        self.left = np.append(margin.by_feature, 0)
        self.counts, self._last = np.zeros((2, len(self.left)), np.intp)
        for at in self.occurrences.batches():
            self.counts += np.bincount(self.slot[at], minlength=len(self.left))
            self._last[self.slot[at]] = np.arange(at.start, at.stop)
        self._words = np.concatenate([Tokens.of(each).key for each, _ in parts])
        self._known = [Occurrences([(side.analysis, None)]) for side in sides]

    def strongest(self, k: int) -> list[Habit]:
        """Up to k for the author, then up to k for the other."""
        variants, found = Variants([*self._known, self.occurrences]), list[list[Habit]]()
        for side in (0, 1):
            choices = itertools.islice(self._choices(variants, side), (k + 2) // 4)
            found.append([*choices, *itertools.islice(self._lacking(side), (k + 2) // 5)])
        for side, uses in enumerate(self._uses()):
            found[side] += itertools.islice(uses, k - len(found[side]))
        return [h for some in found for h in sorted(some, key=lambda h: -abs(h.contribution))]

    def nouns(self) -> Reals:
        """For each feature, the share of what it spells out that lies in content words."""
        found, size = self.occurrences, len(self.left)
        total = sum(np.bincount(self.slot[at], found.nouns[at], size) for at in found.batches())
        return np.asarray(total / np.maximum(self.counts, 1))[:-1]

    def by_character(self) -> Reals:
        """Each feature's term, shared evenly among its occurrences and their characters."""
        found, size = self.occurrences, self.occurrences.size + 1
        shares = np.append(self._margin.by_feature, 0) / np.maximum(self.counts, 1)
        steps = np.zeros(size)
        for at in found.batches():
            start, end = found.start[at], found.end[at]
            each = shares.take(self.slot[at]) / (end - start)
            steps += np.bincount(start, each, size) - np.bincount(end, each, size)
        return np.cumsum(steps)[:-1]

    def _uses(self) -> list[Iterator[Habit]]:
        """For each side, the groups of n-grams that speak for it and that it uses more."""
        own = self.occurrences
        slots = np.flatnonzero((self.counts > 0) & (self.left != 0))
        slots = slots[~own.chosen[self._last[slots]]]
        slots = slots[np.argsort(self.left[slots], kind="stable")]
        slots = np.unique(np.r_[slots[:_CONSIDERED], slots[-_CONSIDERED:]])
        keys = own.keys[self._last[slots]]
        places, known = own.of(keys), [each.of(keys) for each in self._known]
        found = groups(own, places, self.left[slots])

        def uses(side: int) -> Iterator[Habit]:
            labels = set()
            for _, members, shown, rough in (
                g for g in found if g.contribution * (1 - 2 * side) > 0
            ):
                used = [each[shown] for each in known]
                rates = [
                    len(each) / s.characters for each, s in zip(used, self._sides, strict=True)
                ]
                if rates[side] > rates[1 - side] and rough.label not in labels:
                    labels.add(rough.label)
                    caption, key = own.caption(places[shown]), keys[[shown]]
                    yield self._habit(caption, key, slots[members], side, places[shown], used)

        return [uses(0), uses(1)]

    def _choices(self, variants: Variants, side: int) -> Iterator[Habit]:
        """Variants that the text takes as this side does, one for each variable."""
        telling, sign = variants.telling(side), 1 - 2 * side
        shares = variants.counts[:, telling] / np.maximum(variants.totals[:, telling], 1)
        telling = telling[(shares[2] > shares[:2].mean(axis=0)) & (variants.counts[2, telling] > 1)]
        slots = {each: self._slots(variants.pair(each, side)) for each in telling.tolist()}
        values = {each: sign * self.left[at].sum() for each, at in slots.items()}
        best = sorted((each for each in values if values[each] > 0), key=lambda n: -values[n])
        for variant, choice, kind in variants.choices(best, side):
            caption, key = Caption(choice.form, kind), variants.keys[[variant]]
            yield self._found(caption, key, slots[variant], side, choice)

    def _lacking(self, side: int) -> Iterator[Habit]:
        """Function words that the other side keeps using, unlike this side and the text."""
        other = self._sides[1 - side].tokens
        texts = self._words, *(each.tokens.key for each in self._sides)
        if not (segment := min(_SEGMENT, *map(len, texts))):
            return
        types = np.unique(other.key[~other.noun])
        own = zeta.proportions(self._words, np.array([0, len(self._words)]), types, segment)[0]
        shares = [
            zeta.proportions(s.tokens.key, s.edges(segment), types, segment) for s in self._sides
        ]
        scores = shares[1 - side].mean(axis=0) - np.maximum(shares[side].mean(axis=0), own)
        keys = Family("words").keys(self._sides[1 - side].analysis.words)[other.number]
        for at in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= _AVOIDED)]:
            spelled, counts = np.unique(keys[other.key == types[at]], return_counts=True)
            key = spelled[[counts.argmax()]]
            (places,) = self._known[1 - side].of(key)
            if (
                len(places) >= _FEWEST_USES
                and self.left[self._slots(spelled)].sum() * (1 - 2 * side) >= 0
            ):
                caption = Caption(self._known[1 - side].caption(places).label, "lacking")
                yield self._found(caption, key, self._slots(spelled), side)

    def _slots(self, keys: Keys) -> Places:
        return self._margin.slots(self._vocabulary.number(keys))

    def _found(
        self, caption: Caption, key: Keys, slots: Places, side: int, choice: Choice | None = None
    ) -> Habit:
        own, *known = (each.of(key)[0] for each in (self.occurrences, *self._known))
        return self._habit(caption, key, slots, side, own, known, choice)

    def _habit(
        self,
        caption: Caption,
        key: Keys,
        slots: Places,
        side: int,
        own: Places,
        known: Sequence[Places],
        choice: Choice | None = None,
    ) -> Habit:
        contribution, self.left[slots] = float(self.left[slots].sum()), 0
        found, user = self.occurrences, 1 - side if caption.kind == "lacking" else side
        starts, ends = found.start[own[:_SPANS]].tolist(), found.end[own[:_SPANS]].tolist()
        noun = found.nouns[own].sum(dtype=float) > len(own) / 2 and not _KANA.fullmatch(
            caption.label
        )
        theirs = self._known[user]
        return Habit(
            *caption,
            self._sides[side].name,
            contribution,
            bool(noun),
            len(own),
            PER * len(own) / self._question.characters,
            PER * len(known[0]) / self._sides[0].characters,
            PER * len(known[1]) / self._sides[1].characters,
            self._everyone(int(self._vocabulary.number(key)[0])),
            self._sides[user].examples(theirs.start[known[user]], theirs.end[known[user]]),
            list(zip(starts, ends, strict=True)),
            choice,
        )

    def _everyone(self, feature: int) -> float | None:
        for each in self._question.fitted.ensemble.scorers.values():
            if isinstance(each.scorer, Whitened) and feature in each.scorer.features:
                return float(each.scorer.rate[each.scorer.features == feature][0]) * PER / PIECE
        return None
