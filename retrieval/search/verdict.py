"""From the default method's ranking to probabilities and a verdict."""

from typing import Literal, NamedTuple

import numpy as np

from kakite.retrieval.calibration.calibration import against_outsiders
from kakite.retrieval.calibration.fusion import MOST_LEFT
from kakite.retrieval.calibration.odds import Reals, lead
from kakite.retrieval.calibration.trials import FEWEST_AUTHORS
from kakite.retrieval.search.candidate_set import CandidateSet
from kakite.retrieval.search.evidence import Evidence
from kakite.retrieval.search.options import Options
from kakite.retrieval.search.question import Question
from kakite.retrieval.search.ranking import NEAR_TIE, Ranking
from kakite.retrieval.search.reasons import SHORTEST, ReasonCode

Verdict = Literal["match", "no_match", "inconclusive"]

NO_EVIDENCE = ("copy", "language", "nothing_known")
_LIKELY = 0.2  # the probability from which a lead that falls short is called that
_ONE_HABIT = 1.0  # how much of a score the partial views must deny


class Judgement(NamedTuple):
    """`probabilities` are the named candidates', in order, and `if_present` the same if one of
    them wrote it. `odds` are theirs against an outsider at even prior odds, and `chance` is how
    often an outsider's text gives one of them such a lead.
    """

    verdict: Verdict
    reason_code: ReasonCode
    probabilities: Reals
    if_present: Reals
    none: float
    odds: Reals | None = None
    chance: float | None = None


def judge(question: Question, ranking: Ranking, field: CandidateSet, options: Options) -> Judgement:
    evidence, absent = ranking.evidence, options.prior_absent
    assert evidence is not None
    calibration, size = question.fitted.calibration, evidence.reading.size
    found = calibration.odds(ranking.scores, evidence.field(evidence.scores), size, field.authors)
    each, rest = against_outsiders(found, ranking.named, field.named, field.authors)
    total = np.logaddexp.reduce(each, initial=rest)
    if_present = np.exp(each - total) if len(each) else each
    if code := _inconclusive(question, ranking, evidence, field):
        shares = np.full(len(each), 1 / field.named) if code in NO_EVIDENCE else if_present
        return Judgement("inconclusive", code, (1 - absent) * shares, if_present, absent)
    assert found.chance is not None
    present = 1 / (1 + absent / (1 - absent) * np.exp(-max(total, -200)))
    probabilities, odds = present * if_present, np.exp(each)
    chance = found.chance * (field.named / field.authors) if ranking.named[0] else 1.0
    code = "lead"
    if not ranking.named[0]:
        code = "rival"
    elif chance > options.false_match_rate:
        code = "short_lead" if probabilities[0] >= _LIKELY else "no_lead"
    elif field.named < field.authors and odds[0] <= 1:
        code = "outsider"
    low = ranking.scores[0] <= MOST_LEFT + NEAR_TIE  # marks alone can give so much
    doubted = code in ("no_lead", "short_lead") or (code == "lead" and low)
    if doubted and _rests_on_one_habit(evidence, field, options):
        code = "one_habit"
    verdict: Verdict = "match" if code == "lead" else "no_match"
    return Judgement(verdict, code, probabilities, if_present, float(1 - present), odds, chance)


def _rests_on_one_habit(evidence: Evidence, field: CandidateSet, options: Options) -> bool:
    """Whether the plain sum would have given a match that a partial view denies."""
    whole, reading = evidence.views[:, 0], evidence.reading
    first = whole.argmax()
    if whole[first] - evidence.scores[first] < _ONE_HABIT:
        return False
    ahead = float(lead(whole[[first]], evidence.field(whole))[0])
    chance = reading.fitted.calibration.chance(ahead, reading.size, field.authors)
    return chance <= options.false_match_rate


def _inconclusive(
    question: Question, ranking: Ranking, evidence: Evidence, field: CandidateSet
) -> ReasonCode | None:
    if evidence.copied is not None:
        return "copy"
    if not question.speaks:
        return "language"
    if ranking.named.any() and evidence.counted[ranking.rows[ranking.named]].max() < SHORTEST / 2:
        return "nothing_known"
    if question.characters < SHORTEST:
        return "short"
    if evidence.reading.counts.characters < SHORTEST / 2:
        return "little_left"
    if question.fitted.calibration.knows_strangers(field.authors):
        return None
    return "few_authors" if field.authors < FEWEST_AUTHORS else "small_fit"
