"""Which other authors stand out for a candidate's own text."""

import faiss
import numpy as np

from kakite.index.language.text import BREAK
from kakite.index.style.matrix import TermMatrix
from kakite.index.style.model import Description
from kakite.index.style.pieces import PIECE, spread
from kakite.retrieval.calibration.look_alikes import LEAST
from kakite.retrieval.calibration.odds import FIELD, Reals, lead
from kakite.retrieval.fitting.profiler import Profiler
from kakite.retrieval.search.candidate_set import CandidateSet
from kakite.retrieval.search.evidence import Profiles, gather, weigh
from kakite.retrieval.search.options import Options
from kakite.retrieval.search.question import QueryFeatures, Question
from kakite.retrieval.search.reasons import SHORTEST
from kakite.retrieval.search.view import View

_PIECES = 20  # of a candidate's text that are asked with
_FEWEST = SHORTEST // 2  # characters that count: the score of fewer is noise
_SHORTLIST = 128  # fixed, so that a lead means the same in every index
_NEIGHBOURS = 8  # the most other accounts that one person is taken to have
_APART = 8.0  # the lead from which a neighbour is no runner-up
_QUOTING = 0.02  # the share of a text from which the profile that holds it is made anew
_MOSTLY_SHARED = 0.5  # and from which even the fit has taken the two styles for one
_PROMISING = 7.5  # a lead between shortlist vectors


def leads(view: View, number: int) -> dict[int, float]:
    """The leads of a candidate's nearest neighbours, falling."""
    others = view.totals.candidates + view.totals.background - 1
    if number not in view.catalogue or not others:  # removed meanwhile
        return {}
    question = _question(view, number)
    if question.characters < SHORTEST or not question.speaks:
        return {}
    field = CandidateSet(None, number, others, others)
    evidence = gather(view, question, Options(shortlist=_SHORTLIST), field)
    if evidence.reading.counts.characters < _FEWEST:
        return {}
    rows = zip(evidence.numbers.tolist(), evidence.scores.tolist(), strict=True)
    scores = {other: score for other, score in rows if view.profile(other).counted >= _FEWEST}
    found = _leads(scores)
    quoting = [n for n, ahead in found.items() if ahead >= LEAST and question.share(n) >= _QUOTING]
    for other in quoting:
        del scores[other]
        if (score := _without_shared(view, evidence.reading, number, other)) is not None:
            scores[other] = score
    return _leads(scores) if quoting else found


def likeness(view: View, pair: tuple[int, int]) -> float:
    """How like each other two candidates' halves are, where 1 is as like as their own halves.

    Two people stand out for each other if only they write in some genre, but stay well below 1.
    """
    if not all(number in view.catalogue for number in pair):  # removed meanwhile
        return 0
    questions = [_compared(view, *ends) for ends in (pair, pair[::-1])]
    parts = [next(each.aside(list(each.quoted))) for each in questions]
    half = min(np.count_nonzero(~aside) for _, aside in parts) // 2
    halves = []
    for number, question, (analysis, aside) in zip(pair, questions, parts, strict=True):
        for counted in (np.cumsum(~aside), np.cumsum(~aside[::-1])[::-1]):
            counts = view.fitted.model.vocabulary.count(analysis, aside | (counted > half))
            halves.append(Description(counts, view.profile(number).shingles, question.raw))
    guests, readings = (
        _guests(view, halves),
        (QueryFeatures(view.fitted, each.counts, ()) for each in halves),
    )
    scores = np.array([weigh(each, guests, list(guests))[1].min(axis=1) for each in readings])
    between = (scores[:2, 2:].mean() + scores[2:, :2].mean()) / 2
    return float(between / max(scores[[0, 1, 2, 3], [1, 0, 3, 2]].mean(), 1e-6))


def promising(view: View) -> set[tuple[int, int]]:
    """The pairs of candidates whose shortlist vectors stand out for each other. No text is read."""
    vectors = view.vectors(view.candidates.tolist())
    near, places = (
        each[:, 1:] for each in faiss.knn(vectors, vectors, FIELD + 1, faiss.METRIC_INNER_PRODUCT)
    )
    rest, near, places = near[:, _NEIGHBOURS:], near[:, :_NEIGHBOURS], places[:, :_NEIGHBOURS]
    mean, deviation = rest.mean(axis=1), rest.std(axis=1) + 1e-6
    ahead = (near - mean[:, None]) / deviation[:, None] + (near - mean[places]) / deviation[places]
    rows, columns = np.nonzero(ahead / 2 >= _PROMISING)
    ends = view.candidates[np.sort([rows, places[rows, columns]], axis=0)]
    return set(zip(*ends.tolist(), strict=True))


def _question(view: View, number: int) -> Question:
    text = view.text(number)
    if len(starts := range(0, len(text), PIECE)) > _PIECES + 1:
        text = BREAK.join(text[at : at + PIECE] for at in spread(starts, _PIECES))
    return Question(view.fitted, text, known=True)


def _leads(scores: dict[int, float]) -> dict[int, float]:
    if len(scores) < 2:
        return {}
    order = sorted(scores, key=scores.__getitem__, reverse=True)[:FIELD]
    field = np.array([scores[number] for number in order])
    return dict(zip(order, lead(field[:_NEIGHBOURS], unmasked(field)).tolist(), strict=False))


def unmasked(field: Reals) -> Reals:
    """The falling `field` from the last who stands clearly apart from all behind.

    Among the runners-up, a person's other accounts would hide each other (Rosner 1983).
    """
    for last in range(min(_NEIGHBOURS, len(field) // 4) - 1, 0, -1):
        if lead(field[[last]], field[last:])[0] >= _APART:
            return field[last:]
    return field


def _without_shared(view: View, reading: QueryFeatures, number: int, other: int) -> float | None:
    """The score of `other`, profiled without what they share with `number`, if enough is left.

    To set a passage aside in the question is not enough: it brings its writer's style to a profile.
    """
    question = _compared(view, other, number)
    counts = question.reading([number]).counts
    if counts.characters < _FEWEST or question.share(number) >= _MOSTLY_SHARED:
        return None
    guests = _guests(view, [Description(counts, view.profile(other).shingles, question.raw)])
    return float(weigh(reading, guests, list(guests))[1].min())


def _compared(view: View, number: int, other: int) -> Question:
    question = _question(view, number)
    question.compare(Profiles(view, {}).sources([other]))
    return question


def _guests(view: View, described: list[Description]) -> Profiles:
    if (profiler := view.cache.get(Profiler)) is None:
        profiler = view.cache[Profiler] = Profiler(view.fitted, view.cohort())
    made = profiler.profiles(described, TermMatrix.of([each.counts for each in described]))
    return Profiles(view, {-1 - place: profile for place, profile in enumerate(made)})
