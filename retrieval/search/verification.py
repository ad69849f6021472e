"""Did one claimed author write it? Did one person write both of these?"""

from dataclasses import dataclass, field, replace

import numpy as np

from kakite.index.style.matrix import TermMatrix
from kakite.index.style.pieces import PIECE
from kakite.retrieval.calibration.calibration import SUREST
from kakite.retrieval.calibration.odds import Reals, nearest
from kakite.retrieval.fitting.profiler import Profiler
from kakite.retrieval.search.answers import search
from kakite.retrieval.search.candidate_set import CandidateSet
from kakite.retrieval.search.copies import Copy, Passage, locate_copy, set_aside
from kakite.retrieval.search.evidence import gather
from kakite.retrieval.search.options import Options
from kakite.retrieval.search.question import Question
from kakite.retrieval.search.ranking import ranking_of
from kakite.retrieval.search.reasons import SHORTEST, ReasonCode, reason
from kakite.retrieval.search.verdict import Judgement, Verdict, judge
from kakite.retrieval.search.view import View

# An author is no impostor if the known text gives them a lead of this chance, or if they are
# among its so many closest, and first for the other text.
_DOUBLE, _CLOSEST = 0.1, 3
_GUEST = -1  # the number of a profile that is made for one question


@dataclass(frozen=True)
class Verification:
    """`likelihood_ratio` is how many times likelier the text is from `author` than from somebody
    else; None where the index cannot say. `closer` counts the authors found to be closer.
    """

    query: str
    author: str
    characters: int
    verdict: Verdict
    reason: str
    likelihood_ratio: float | None
    probability: float
    closer: int
    copy: Copy | None
    reason_code: ReasonCode | None = None
    chance: float | None = None
    set_aside: list[Passage] = field(default_factory=list)


@dataclass(frozen=True)
class SameAuthor:
    """`likelihood_ratio` is how many times likelier the texts are from one person than from two;
    None where the index cannot say. `characters` and `set_aside` are those of the shorter text.
    """

    first: str
    second: str
    characters: int
    verdict: Verdict
    reason: str
    likelihood_ratio: float | None
    probability: float
    copy: Copy | None
    reason_code: ReasonCode
    chance: float | None
    set_aside: list[Passage]


def verify(view: View, question: Question, options: Options, name: str) -> Verification:
    """`options.among` names the claimed author. Everyone else in the index is an impostor."""
    finding = search(view, question, options)
    ranking, judged = finding.ranking, finding.judgement
    assert judged is not None and ranking.evidence is not None
    place, (verdict, code, ratio) = int(np.argmax(ranking.named)), _decide(judged)
    found = Verification(
        name,
        view.catalogue.candidate(ranking.numbers[place]).name,
        question.characters,
        verdict,
        "",
        ratio,
        float(judged.probabilities[0]),
        place,
        None if ranking.copied is None else locate_copy(view, question, ranking.copied),
        code,
        judged.chance,
        set_aside(view, question, ranking.evidence.reading),
    )
    return replace(found, reason=reason(found))


def same(
    view: View, first: Question, second: Question, options: Options, names: tuple[str, str]
) -> SameAuthor:
    """The longer text becomes a candidate for now, and the shorter is verified against it."""
    known, question = sorted((first, second), key=lambda each: (-each.characters, each.text))
    if (profiler := view.cache.get(Profiler)) is None:
        profiler = view.cache[Profiler] = Profiler(view.fitted, view.cohort())
    described = view.fitted.model.describe(known.text)
    (profile,) = profiler.profiles([described], TermMatrix.of([described.counts]))
    everyone, double = (
        view.totals.candidates + view.totals.background,
        _double(view, known, question),
    )
    field = CandidateSet(np.array([_GUEST]), double, 1, everyone + (double is None))
    evidence = gather(view, question, options, field, {_GUEST: profile})
    evidence.usual[evidence.numbers == _GUEST] = profile.counted > 0
    ranking = ranking_of(view, evidence, evidence.scores, evidence.numbers == _GUEST)
    judged = judge(question, ranking, field, options)
    (verdict, code, ratio), copy = _decide(judged), None
    if evidence.copied == _GUEST:
        code = "twice"
    elif evidence.copied is not None:
        copy = locate_copy(view, question, evidence.copied)
    elif not known.speaks:
        verdict, code, ratio = "inconclusive", "language", None
    probability = 1 - options.prior_absent if ratio is None else float(judged.probabilities[0])
    aside = set_aside(view, question, evidence.reading)
    found = SameAuthor(
        *names,
        question.characters,
        verdict,
        "",
        ratio,
        probability,
        copy,
        code,
        judged.chance,
        aside,
    )
    return replace(found, reason=reason(found))


def validation(view: View, characters: int) -> tuple[Reals, Reals]:
    """The likelihood ratios that the index's held-out texts of about this length got: claimed for
    their authors, and claimed for somebody else. Both are empty if it has no such trials.
    """
    trials = view.fitted.calibration.ratios
    near = nearest(trials[:, 0]) == nearest(max(characters, SHORTEST) / PIECE)
    ratios = np.clip(np.exp(trials[near, 1:]), 1 / SUREST, SUREST)
    return ratios[:, 0], ratios[:, 1:].ravel()


def _double(view: View, known: Question, question: Question) -> int | None:
    """An author in the index who seems to have written the known text, and so is no impostor."""
    everyone = view.totals.candidates + view.totals.background
    field = CandidateSet(None, None, everyone, everyone)
    evidence = gather(view, known, Options(), field)
    scores = evidence.scores
    found = view.fitted.calibration.odds(
        scores, evidence.field(scores), evidence.reading.size, everyone
    )
    if found.chance is None:
        return None
    closest = evidence.numbers[np.argsort(-scores)]
    if found.chance <= _DOUBLE:
        return int(closest[0])
    other = gather(view, question, Options(), field)
    first = other.numbers[other.scores.argmax()]
    return int(first) if first in closest[:_CLOSEST] else None


def _decide(judged: Judgement) -> tuple[Verdict, ReasonCode, float | None]:
    if judged.odds is None:
        return judged.verdict, judged.reason_code, None
    ratio = float(np.clip(judged.odds[0], 1 / SUREST, SUREST))
    if judged.verdict == "match":
        return "match", "lead", ratio
    if ratio > 1:
        return "inconclusive", "leans", ratio
    return "no_match", "unlikely", ratio
