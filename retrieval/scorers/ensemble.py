"""All the fused scorers of one index, between counts and stored profiles."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kakite.index.language.text import Mask
from kakite.index.lazy import lazy
from kakite.index.style.bloom import Probes, false_hits
from kakite.index.style.matrix import Dense, TermMatrix
from kakite.index.style.model import Description
from kakite.index.style.profile import NORM, Profile
from kakite.index.style.vocabulary import Floats
from kakite.retrieval.scorers.marks import Marks
from kakite.retrieval.scorers.normalisation import (
    COVARIATES,
    KINDS,
    Batch,
    Normalised,
    Queries,
    applied,
    levelled,
    norms,
)
from kakite.retrieval.scorers.scorer import DenseScorer
from kakite.retrieval.scorers.whitened import Whitened

STYLE = "whitened"  # the scorer that also gives the shortlist, the kinds of text and the marks
_BITS = 20  # for a feature in a Bloom filter
_DEVIATION, _SCALE, _FALSE_HITS, _ROW = range(COVARIATES, COVARIATES + 4)  # in a row of norms


class Terms(NamedTuple):
    """One scorer's z-scores (candidates) as a sum: `by_feature` (candidates, features) and each
    one's `offset`. A feature that the query lacks can have a term too.
    """

    features: NDArray[np.int32]
    by_feature: Dense
    offset: Floats


@dataclass(frozen=True)
class Ensemble:
    """`origin` is the usual kind of text, along the first directions of `whitened`.

    It gives a term for each of the `scorers`, and last the part of `whitened` that `marks` make.
    """

    scorers: Mapping[str, Normalised]
    marks: Marks
    origin: Floats

    @property
    def style(self) -> Whitened:
        scorer = self.scorers[STYLE].scorer
        assert isinstance(scorer, Whitened)
        return scorer

    def queries(self, texts: TermMatrix) -> list[Queries]:
        found = {name: each.weights(texts) for name, each in self.scorers.items()}
        style = found[STYLE][0]
        covariates = np.ones((len(found), len(texts), COVARIATES), np.float32)
        covariates[:, :, 1] = levelled(texts.sizes)
        covariates[:, :, 2] = [centre for _, centre in found.values()]
        covariates[:, :, -KINDS:] = style @ self._directions - self.origin
        # A dense scorer's values are centred as they are made.
        rows = zip(found.items(), self.starts, covariates, strict=False)
        queries = {
            name: Queries(weights, centre * (start is None), own)
            for (name, (weights, centre)), start, own in rows
        }
        marked = queries[STYLE]._replace(weights=style.only(style.columns < len(self.marks)))
        return [*queries.values(), marked]

    @lazy
    def _directions(self) -> Dense:
        first = self.style.whitening.directions[:, :KINDS]
        return np.pad(first, [(0, 0), (0, KINDS - first.shape[1])])

    def values(self, texts: TermMatrix) -> list[Dense | TermMatrix]:
        """For each term: the candidates' dense values, or the features that they have."""
        found = {name: each.profiles(texts) for name, each in self.scorers.items()}
        style = found[STYLE]
        assert not isinstance(style, TermMatrix)
        return [*found.values(), style[:, : len(self.marks)] * self.marks.of(self.style, texts)]

    def norms(
        self, scores: Sequence[Dense], covariates: Sequence[Dense], usable: Mask, sizes: Floats
    ) -> Dense:
        """(candidates, terms, COVARIATES + 1), from each term's scores of a cohort."""
        rows = zip(self.scorers.items(), scores, covariates, strict=False)
        found = {name: each.norms(y, x, usable, sizes) for (name, each), y, x in rows}
        marked = norms(scores[-1], covariates[-1], usable, np.ones_like(sizes))
        marked[:, _DEVIATION] = found[STYLE][:, _DEVIATION]
        return np.stack([*found.values(), marked], axis=1)

    def profiles(
        self,
        described: Sequence[Description],
        texts: TermMatrix,
        cohort: list[Batch],
        usable: Mask,
        lift: Dense,
    ) -> Iterator[Profile]:
        """Dense values are kept in 8 bits, with a scale for each candidate. The norms are those
        of the rounded values: a few words give a few huge ones, and the rest round to nothing.
        """
        rows = np.ones((len(texts), len(cohort), _ROW), np.float32)
        values, present, scores = [], [], []
        noise = np.zeros(len(cohort))  # a score's variance, for each share of false hits
        for place, (own, batch) in enumerate(zip(self.values(texts), cohort, strict=True)):
            if isinstance(own, TermMatrix):
                present.append(own.rows())
                asked = batch.queries.weights
                noise[place] = (asked.values @ asked.values + 1) / max(len(asked), 1)
            else:
                scale = rows[:, place, _SCALE] = np.abs(own).max(axis=1, initial=1e-12) / 127
                values.append(np.rint(own / scale[:, None]).astype(np.int8))
                own = values[-1] * scale[:, None]
            scores.append(batch(own) + (lift[:, place] if len(lift) else 0))
        covariates = [batch.queries.covariates for batch in cohort]
        rows[:, :, :_SCALE] = self.norms(scores, covariates, usable, texts.sizes)
        for n, (each, dense) in enumerate(zip(described, np.hstack(values), strict=True)):
            features = np.concatenate([np.empty(0, np.int32), *(p[n].features for p in present)])
            found = Probes(features).filter(_BITS)
            rate = false_hits(found)
            rows[n, :, _FALSE_HITS] = rate * (noise > 0)
            rows[n, :, _DEVIATION] = np.sqrt(rows[n, :, _DEVIATION] ** 2 + rate * noise)
            yield Profile.of(each.counts.characters, rows[n], dense, found, each.shingles)

    @lazy
    def starts(self) -> list[int | None]:
        """Where each dense term's columns begin among a profile's values."""
        found: list[int | None] = []
        start = 0
        for each in self.scorers.values():
            found.append(start if isinstance(each.scorer, DenseScorer) else None)
            start += len(each.moments.mean)
        return [*found, start]


class Scoring:
    """One query, ready to be scored against stored profiles with two look-ups in each."""

    def __init__(self, ensemble: Ensemble, text: TermMatrix) -> None:
        self._ensemble, self._queries = ensemble, ensemble.queries(text)
        columns: dict[bool, list[NDArray[np.int32]]] = {True: [], False: []}
        self._places = []
        terms = list(zip(ensemble.starts, self._queries, strict=True))
        for start, query in terms:
            dense, own = start is not None, query.weights.columns
            first = sum(map(len, columns[dense]))
            self._places.append((dense, slice(first, first + len(own))))
            columns[dense].append(own + (start or 0))
        none = np.empty(0, np.intp)
        self._columns = np.concatenate([none, *columns[True]])
        self._probes = Probes(np.concatenate([none, *columns[False]]))
        self._covariates = applied(np.concatenate([query.covariates for query in self._queries]))
        self._centres = np.concatenate([query.centre for query in self._queries])
        totals = (q.weights.values.sum() if start is None else 0 for start, q in terms)
        self._totals = np.fromiter(totals, np.float32)

    def z_scores(self, profiles: Iterable[Profile], count: int) -> Dense:
        """(count, terms). Each profile is best read just before, and so is still in the cache."""
        values, slope, offset = self._look_up(profiles, count)
        raw = [
            each @ query.weights.values for each, query in zip(values, self._queries, strict=True)
        ]
        return np.asarray(np.array(raw).T * slope + offset)

    def terms(self, profiles: Sequence[Profile]) -> dict[str, Terms]:
        looked_up, slope, offset = self._look_up(profiles, len(profiles))
        found = {}
        rows = zip(self._ensemble.scorers.items(), looked_up, self._queries, strict=False)
        for place, ((name, each), values, query) in enumerate(rows):
            features, weights = query.weights.columns, query.weights.values * slope[:, [place]]
            usual: Floats = np.zeros(len(features))
            if isinstance(each.scorer, DenseScorer):
                features = each.scorer.features[features]
            else:
                usual = each.scorer.prevalence(features)
            rest = offset[:, place] + weights @ usual
            found[name] = Terms(features, (values - usual) * weights, rest)
        return found

    def _look_up(
        self, profiles: Iterable[Profile], count: int
    ) -> tuple[Iterator[Dense], Dense, Dense]:
        """Each term's values in the query's columns. Then (count, terms) twice: a z-score is its
        raw sum times the one, plus the other.
        """
        columns, probes = self._columns, self._probes
        dense = np.empty((count, len(columns)), np.int8)
        words, stored = np.empty((count, len(probes.bits)), np.uint32), []
        for profile, values, present in zip(profiles, dense, words, strict=True):
            profile.values.take(columns, None, values, "wrap")  # the fastest not to check
            probes.fetch(profile.present, present)
            stored.append(profile.norms)
        rows = np.frombuffer(b"".join(stored), NORM).reshape(count, len(self._queries), _ROW)
        expected = np.vecdot(rows[:, :, :COVARIATES], self._covariates) + self._centres
        expected += rows[:, :, _FALSE_HITS] * self._totals
        blocks = {True: dense, False: probes.within(words)}
        return (
            (blocks[is_dense][:, place].astype(np.float32) for is_dense, place in self._places),
            rows[:, :, _SCALE] / rows[:, :, _DEVIATION],
            -expected / rows[:, :, _DEVIATION],
        )
