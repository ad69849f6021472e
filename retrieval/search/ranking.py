"""The three stages: a shortlist, the sparse scorers on it, the paper's three on the last few."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from index.errors import Error
from index.reading import clean_name
from index.style.pieces import spread
from retrieval.calibration.odds import LEADERS
from retrieval.search.fusion import beyond_length, fuse
from retrieval.search.methods import PAPER, SCORERS, Scores
from retrieval.search.options import Options
from retrieval.search.question import Question
from retrieval.search.view import Numbers, View

SHORTLIST = 1024  # the most that the default scores
_FIRST_ROUND = 48
_OUT_OF_REACH = 0.5  # in units of a stranger's usual lead
FINALISTS = 10
_PAPER_SHARE = 0.08  # the weight of the paper's three together, beside 1 for the sparse scorers
_PUBLISHED_SHORTLIST = 128
_CROWD = 64  # candidates who stand for all in the z-scores of a shortlist
_AT_ONCE = 16  # profiles scored together: more would fall out of the processor's cache


class Ranking(NamedTuple):
    """Those who were scored, best first, with each scorer's own values (NaN where it did not run).

    Only the `named` may be in an answer; the others are rivals. Under the default, `evidence` is
    the part of the score that was calibrated, and `scores` adds the finalists' small share.
    """

    numbers: Numbers
    scores: Scores
    parts: dict[str, Scores]
    named: NDArray[np.bool_]
    evidence: Scores | None

    def sorted(self, view: View) -> "Ranking":
        order = np.argsort(-self.scores, kind="stable")
        if (np.diff(self.scores[order]) == 0).any():  # a tie goes by name, not by age
            names = [view.catalogue.candidate(number).name for number in self.numbers]
            order = np.lexsort((np.array(names), -self.scores))
        return Ranking(
            self.numbers[order],
            self.scores[order],
            {name: values[order] for name, values in self.parts.items()},
            self.named[order],
            None if self.evidence is None else self.evidence[order],
        )


class Field(NamedTuple):
    """Who is in the running. `listed` are those to be named if they are few, and None if not."""

    listed: Numbers | None
    without: int | None
    named: int
    authors: int

    @classmethod
    def of(cls, view: View, options: Options, without: int | None = None) -> "Field":
        listed = None
        named = view.totals.candidates
        if options.among:
            listed = np.unique([candidate(view, name) for name in options.among])
        elif options.exhaustive or (view.totals.background and named <= SHORTLIST):
            listed = view.candidates
        if listed is not None:
            listed = listed[listed != without]
            named = len(listed)
        elif without is not None:
            named -= 1
        if not named:
            raise Error("there is no candidate to compare with. Add some with `kakite add`.")
        everyone = view.totals.candidates + view.totals.background
        return cls(listed, without, named, everyone - (without is not None))

    def shortlist(self, view: View, question: Question, size: int) -> Numbers:
        nearest = view.nearest(question.vector, size + 1)
        return nearest.compress(nearest != self.without)[:size]

    def may_name(self, view: View, numbers: Numbers) -> NDArray[np.bool_]:
        if self.named == self.authors:
            return np.ones(len(numbers), bool)
        return np.isin(numbers, view.candidates if self.listed is None else self.listed)


def candidate(view: View, name: str) -> int:
    """The number of the candidate whom a user names."""
    found = view.catalogue.named(clean_name(name))
    if found.background:
        raise Error(f"{found.name!r} is a background author, and those are never named.")
    return found.number


def rank(view: View, question: Question, options: Options, field: Field) -> Ranking:
    if (weights := options.fusion) is None:
        return _default(view, question, options, field)
    return _published(view, question, options, field, weights)


def score(view: View, question: Question, name: str, numbers: Sequence[int] | Numbers) -> Scores:
    """One scorer's own values."""
    known = {} if question.remembered is None else question.remembered.setdefault(name, {})
    wanted = np.asarray(numbers, np.int64).tolist()
    for chunk in _chunks(np.array([n for n in wanted if n not in known], np.int64)):
        known.update(zip(chunk, SCORERS[name].score(view, question, chunk).tolist(), strict=True))
    return np.array([known[number] for number in wanted], float)


def _default(view: View, question: Question, options: Options, field: Field) -> Ranking:
    weights = view.fitted.calibration.weights
    numbers, parts = _sparse_stage(view, question, options, field)
    evidence = np.sum([weight * parts[name] for name, weight in weights.items()], axis=0)
    named = field.may_name(view, numbers)
    order = np.argsort(-evidence, kind="stable")
    last = order[named[order]][:FINALISTS]
    for name in PAPER:
        parts[name] = np.full(len(numbers), np.nan)
        parts[name][last] = score(view, question, name, numbers[last])
    scores = evidence.copy()
    if len(last):
        lengths = np.array([view.raw(number).characters for number in numbers[last].tolist()])
        fair = {name: beyond_length(parts[name][last], lengths) for name in PAPER}
        scores[last] += _PAPER_SHARE / sum(PAPER.values()) * fuse(fair, PAPER, fair)
    return Ranking(numbers, scores, parts, named, evidence).sorted(view)


def _sparse_stage(
    view: View, question: Question, options: Options, field: Field
) -> tuple[Numbers, dict[str, Scores]]:
    """Go down the shortlist in ever longer rounds, until one holds nobody who matters."""
    wanted = max(options.k, LEADERS)
    size = field.authors if options.exhaustive else options.shortlist or SHORTLIST
    listed = np.empty(0, np.int64) if field.listed is None else field.listed
    waiting = np.empty(0, np.int64)
    if len(listed) < field.authors:
        waiting = field.shortlist(view, question, max(size, wanted))
        waiting = waiting[~np.isin(waiting, listed)] if len(listed) else waiting
    adaptive = not options.exhaustive and options.shortlist is None
    done = max(_FIRST_ROUND, wanted) if adaptive else len(waiting)
    numbers = np.concatenate([listed, waiting[:done]])
    rows = _sparse_scores(view, question, numbers)
    weights = np.array(list(view.fitted.calibration.weights.values()))
    while done < len(waiting) and _promising(
        weights @ rows, done // 2, _OUT_OF_REACH * question.unit
    ):
        more = waiting[done : 2 * done]
        numbers = np.concatenate([numbers, more])
        rows = np.hstack([rows, _sparse_scores(view, question, more)])
        done *= 2
    return numbers, dict(zip(view.fitted.calibration.weights, rows, strict=True))


def _promising(scores: Scores, latest: int, margin: float) -> bool:
    """Whether the `latest` scored hold anyone near enough to the leader to go on looking."""
    return bool(scores[-latest:].max() > scores.max() - 3 * margin)


def _sparse_scores(view: View, question: Question, numbers: Numbers) -> Scores:
    found = (question.sparse_scores([view.profile(n) for n in each]) for each in _chunks(numbers))
    return np.hstack([list(scores.values()) for scores in found], dtype=float)


def _published(
    view: View, question: Question, options: Options, field: Field, weights: Mapping[str, float]
) -> Ranking:
    """Raw scores, as in print. Nobody is a rival here, and background authors play no part."""
    size = max(options.shortlist or _PUBLISHED_SHORTLIST, options.k)
    everyone = view.candidates[view.candidates != field.without]
    numbers = everyone
    if options.among and field.listed is not None:
        numbers = field.listed
    elif not options.exhaustive and size < len(everyone):
        numbers = field.shortlist(view, question, size + view.totals.background)
        numbers = numbers[field.may_name(view, numbers)][:size]
    parts = {name: score(view, question, name, numbers) for name in weights}
    if options.weights is None and len(weights) == 1:
        scores = SCORERS[options.method].sign * parts[options.method]
    elif len(numbers) == len(everyone):
        scores = fuse(parts, weights, parts)
    else:
        crowd = spread(everyone.tolist(), _CROWD)
        scores = fuse(parts, weights, {n: score(view, question, n, crowd) for n in weights})
    return Ranking(numbers, scores, parts, np.ones(len(numbers), bool), None).sorted(view)


def _chunks(numbers: Numbers) -> list[list[int]]:
    return [numbers[at : at + _AT_ONCE].tolist() for at in range(0, len(numbers), _AT_ONCE)]
