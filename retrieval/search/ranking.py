"""The three stages: a shortlist, the fused scorers on it, and the paper's three on a near tie."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kakite.index.language.text import Mask, Places
from kakite.index.style.pieces import spread
from kakite.index.style.quotation import SUSPECTS
from kakite.index.workers import Workers
from kakite.retrieval.calibration.odds import Reals
from kakite.retrieval.scorers.delta import WORDS
from kakite.retrieval.search.candidate_set import CandidateSet
from kakite.retrieval.search.evidence import Evidence, Profiles, find_copied, gather, weigh
from kakite.retrieval.search.methods import CLASSIFIERS, DELTAS, PAIRWISE, PAPER, fuse, sign
from kakite.retrieval.search.options import Options
from kakite.retrieval.search.question import Question
from kakite.retrieval.search.view import Numbers, View

NEAR_TIE = 0.08  # the most that the paper's three can add to a score
_CONTENDERS = 4
_LIKE_LENGTH = 1.5  # beyond this ratio of two profiles' lengths, the paper's three favour one
_PUBLISHED_SHORTLIST = 128
_CROWD = 64  # candidates who stand for all in the z-scores of a shortlist
_AT_ONCE = 256  # candidates


class Ranking(NamedTuple):
    """Those who were scored, best first, with each scorer's own values in `parts`.

    Only the `named` may be in an answer; the others are rivals. The default method also has its
    `evidence`, in which they are these `rows`. The text is a copy of the candidate `copied`.
    """

    numbers: Numbers
    scores: Reals
    parts: dict[str, Reals]
    named: Mask
    rows: Places
    evidence: Evidence | None
    copied: int | None

    def sorted(self, view: View) -> "Ranking":
        order = np.argsort(-self.scores, kind="stable")
        if len(ties := np.flatnonzero(np.diff(self.scores[order]) == 0)):  # by name, not by age
            places = np.union1d(ties, ties + 1)
            tied = order[places]
            names = [view.catalogue.candidate(n).name if n >= 0 else "" for n in self.numbers[tied]]
            order[places] = tied[np.lexsort((np.array(names), -self.scores[tied]))]
        return self._replace(
            numbers=self.numbers[order],
            scores=self.scores[order],
            parts={name: values[order] for name, values in self.parts.items()},
            named=self.named[order],
            rows=self.rows[order],
        )


def rank(view: View, question: Question, options: Options, field: CandidateSet) -> Ranking:
    if (weights := options.fusion) is not None:
        return _published(view, question, options, field, weights)
    evidence = gather(view, question, options, field)
    named, fused = field.may_name(view, evidence.numbers), evidence.scores
    best = np.flatnonzero(named & (fused > fused[named].max(initial=-np.inf) - NEAR_TIE))
    if len(best) > 1:
        best = best[np.argsort(-fused[best], kind="stable")[:_CONTENDERS]]
        fused[best] += _rerank(view, question, evidence.numbers[best].tolist())
    return ranking_of(view, evidence, fused, named)


def ranking_of(view: View, evidence: Evidence, scores: Reals, named: Mask) -> Ranking:
    parts = dict(zip(view.fitted.ensemble.scorers, evidence.z.T.astype(float), strict=False))
    rows = np.arange(len(scores))
    found = Ranking(evidence.numbers, scores, parts, named, rows, evidence, evidence.copied)
    return found.sorted(view)


def _rerank(view: View, question: Question, numbers: list[int]) -> Reals:
    """What the paper's fusion adds to each of those who are nearly tied for the first place."""
    lengths = [view.catalogue.candidate(number).characters for number in numbers]
    if max(lengths) > _LIKE_LENGTH * min(lengths):
        return np.zeros(len(numbers))
    parts = scores(view, question, Options(), PAPER, numbers)
    fused = fuse(parts, PAPER, parts) / sum(PAPER.values())
    return np.asarray(NEAR_TIE * (1 + np.clip(fused, -1, 1)) / 2)


def _published(
    view: View,
    question: Question,
    options: Options,
    field: CandidateSet,
    weights: Mapping[str, float],
) -> Ranking:
    """Raw scores, as in print. Nobody is a rival here, and background authors play no part."""
    size = max(options.shortlist or _PUBLISHED_SHORTLIST, options.k)
    numbers = everyone = view.candidates[view.candidates != field.without]
    vector = question.reading().vector
    if options.among and field.listed is not None:
        numbers = field.listed
    elif not options.exhaustive and options.method not in CLASSIFIERS and size < len(everyone):
        numbers = field.shortlist(view, vector, size + view.totals.background)
        numbers = numbers[field.may_name(view, numbers)][:size]
    parts = scores(view, question, options, weights, numbers.tolist())
    if options.weights is None and len(weights) == 1:
        fused = sign(options.method) * parts[options.method]
    elif len(numbers) == len(everyone):
        fused = fuse(parts, weights, parts)
    else:
        crowd = spread(everyone.tolist(), _CROWD)
        fused = fuse(parts, weights, scores(view, question, options, weights, crowd))
    # Such a ranking may put the source of a copy low, or leave it out.
    suspects = [*numbers[np.argsort(-fused)[:5]], *field.shortlist(view, vector, SUSPECTS)]
    copied = find_copied(question, Profiles(view, {}), list(map(int, suspects)))
    rows = np.arange(len(numbers))
    return Ranking(numbers, fused, parts, rows >= 0, rows, None, copied).sorted(view)


def scores(
    view: View, question: Question, options: Options, names: Iterable[str], numbers: Sequence[int]
) -> dict[str, Reals]:
    """Each scorer's own values. No pair is scored twice for one question."""
    found: dict[str, Reals] = {}
    for name in names:
        if name in CLASSIFIERS:
            from kakite.retrieval.classifiers import classifier

            found[name] = classifier.scores(name, view, numbers, question.lines)
            continue
        key = name, options.words, options.culling
        new = [number for number in numbers if (key, number) not in question.compared]
        for some in (new[at : at + _AT_ONCE] for at in range(0, len(new), _AT_ONCE)):
            values = _score(view, question, options, name, some)
            question.compared.update({(key, n): v for n, v in zip(some, values, strict=True)})
        found[name] = np.array([question.compared[key, number] for number in numbers], float)
    return found


def _score(
    view: View, question: Question, options: Options, name: str, numbers: list[int]
) -> Iterable[float]:
    if name in PAIRWISE:
        query, raws = question.raw, [view.raw(number) for number in numbers]
        apply = Workers().in_threads if name == "compression" and len(raws) > 16 else map
        return apply(lambda raw: PAIRWISE[name](query, raw), raws)
    fitted = view.fitted
    if name in DELTAS:
        words = options.words or WORDS
        analyse = fitted.model.analyser.analyse
        keys = words if isinstance(words, int) else [analyse(each).word_key() for each in words]
        chosen = fitted.delta.chosen(keys, options.culling)
        profiles = chosen.z_scores([view.raw(number).tallies.words for number in numbers])
        return map(float, DELTAS[name](chosen.z_scores([question.raw.tallies.words]), profiles))
    z = weigh(question.reading(), Profiles(view, {}), numbers)[0]
    return map(float, z[:, fitted.place(name)])
